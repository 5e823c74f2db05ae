package io.shardgate.compression;

import io.shardgate.io.BulkInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.CRC32;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;

/** Joined zlib streams. The JDK's readers take whatever they cannot read after the first for the end. */
class Inflating extends BulkInputStream {
    private static final int BUFFER_BYTES = 16 << 10;

    final Inflater inflater;

    private final InputStream source;
    private final byte[] buffer = new byte[BUFFER_BYTES];
    private int position;
    private int limit;
    private boolean inMember;

    Inflating(InputStream source, Inflater inflater) {
        this.source = source;
        this.inflater = inflater;
    }

    void readHeader() throws IOException {}

    void inflated(byte[] bytes, int offset, int length) {}

    void readTrailer() throws IOException {}

    @Override
    public final int read(byte[] into, int offset, int length) throws IOException {
        int count = 0;
        while (count == 0 && length > 0) {
            if (!inMember) {
                if (!fill()) {
                    return -1;
                }
                inMember = true;
                inflater.reset();
                readHeader();
            }
            count = inflate(into, offset, length);
            inflated(into, offset, count);
            if (inflater.finished()) {
                readTrailer();
                inMember = false;
            }
        }
        return count;
    }

    @Override
    public final void close() throws IOException {
        inflater.end();
        source.close();
    }

    /** A little-endian number outside the compressed data. */
    final int readNumber(int width) throws IOException {
        int number = 0;
        for (int i = 0; i < width; i++) {
            requireMore();
            number |= (buffer[position++] & 0xFF) << (Byte.SIZE * i);
        }
        return number;
    }

    /** A member ends in a checksum, so there is always input left while there is output to come. */
    private int inflate(byte[] into, int offset, int length) throws IOException {
        requireMore();
        inflater.setInput(buffer, position, limit - position);
        try {
            int count = inflater.inflate(into, offset, length);
            position = limit - inflater.getRemaining();
            if (inflater.needsDictionary()) {
                throw new IOException("it needs a dictionary");
            }
            return count;
        } catch (DataFormatException damage) {
            throw new IOException(damage.getMessage(), damage);
        }
    }

    private void requireMore() throws IOException {
        if (!fill()) {
            throw new EOFException("it ends too early");
        }
    }

    private boolean fill() throws IOException {
        if (position == limit) {
            position = 0;
            limit = source.readNBytes(buffer, 0, buffer.length);
        }
        return position < limit;
    }

    /** RFC 1952. */
    static final class Gzip extends Inflating {
        private static final int MAGIC_AND_METHOD = 0x088B1F;
        private static final int HAS_HEADER_CRC = 2;
        private static final int HAS_EXTRA = 4;
        private static final int HAS_NAME = 8;
        private static final int HAS_COMMENT = 16;
        private static final int TIME_AND_SYSTEM_BYTES = 6;

        private final CRC32 crc = new CRC32();

        Gzip(InputStream source) {
            super(source, new Inflater(/* nowrap= */ true));
        }

        @Override
        void readHeader() throws IOException {
            if (readNumber(3) != MAGIC_AND_METHOD) {
                throw new IOException("a header is missing");
            }
            int flags = readNumber(1);
            pass(TIME_AND_SYSTEM_BYTES);
            pass((flags & HAS_EXTRA) == 0 ? 0 : readNumber(2));
            for (int texts = Integer.bitCount(flags & (HAS_NAME | HAS_COMMENT)); texts > 0; ) {
                texts -= readNumber(1) == 0 ? 1 : 0;
            }
            pass((flags & HAS_HEADER_CRC) == 0 ? 0 : 2);
            crc.reset();
        }

        @Override
        void inflated(byte[] bytes, int offset, int length) {
            crc.update(bytes, offset, length);
        }

        @Override
        void readTrailer() throws IOException {
            if (readNumber(4) != (int) crc.getValue() || readNumber(4) != (int) inflater.getBytesWritten()) {
                throw new IOException("its checksum is wrong");
            }
        }

        private void pass(int bytes) throws IOException {
            for (int i = 0; i < bytes; i++) {
                readNumber(1);
            }
        }
    }
}
