package io.shardgate.compression;

import java.io.IOException;
import java.io.InputStream;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;

/**
 * Decompresses concatenated zlib streams. The JDK's reader, and that of Commons Compress, stop after the first stream
 * and silently drop whatever follows it.
 */
final class ZlibInputStream extends InflaterInputStream {
    private static final int BUFFER_BYTES = 16 << 10;

    private boolean inStream;

    ZlibInputStream(InputStream compressed) {
        super(compressed, new Inflater(), BUFFER_BYTES);
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        while (inStream || startStream()) {
            int count = super.read(into, offset, length);
            if (count >= 0) {
                return count;
            } else if (inf.needsDictionary()) {
                throw new IOException("it needs a dictionary");
            }
            inStream = false;
        }
        return -1;
    }

    @Override
    public void close() throws IOException {
        inf.end();
        super.close();
    }

    /** Restarts the inflater on the input that the previous stream left. Returns false at the end of the input. */
    private boolean startStream() throws IOException {
        int unread = inf.getRemaining();
        if (unread == 0) {
            len = in.readNBytes(buf, 0, buf.length);
            unread = len;
        }
        inf.reset();
        inf.setInput(buf, len - unread, unread);
        inStream = unread > 0;
        return inStream;
    }
}
