package io.shardgate.testkit.tcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;

/** Reads what {@link WireBytes} writes. */
final class WireReader {
    private WireReader() {}

    static String string(InputStream in) throws IOException {
        return new String(in.readNBytes((int) number(in)), UTF_8);
    }

    static long number(InputStream in) throws IOException {
        long next = fixed(in, 1);
        return next < 0x80 ? next : (next & 0x7F) | number(in) << 7;
    }

    static long fixed(InputStream in, int width) throws IOException {
        long value = 0;
        for (int i = 0; i < width; i++) {
            long next = in.read();
            if (next < 0) {
                throw new EOFException("The server sent half a packet");
            }
            value |= next << (Byte.SIZE * i);
        }
        return value;
    }
}
