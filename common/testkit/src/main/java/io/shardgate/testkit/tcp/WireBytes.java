package io.shardgate.testkit.tcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;

/** Builds the bytes of packets. */
public final class WireBytes {
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

    public WireBytes numbers(long... values) {
        for (long value : values) {
            long rest = value;
            for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
                bytes.write((int) rest | 0x80);
            }
            bytes.write((int) rest);
        }
        return this;
    }

    public WireBytes strings(String... texts) {
        for (String text : texts) {
            byte[] encoded = text.getBytes(UTF_8);
            numbers(encoded.length).raw(encoded);
        }
        return this;
    }

    /** A little-endian number. */
    public WireBytes fixed(long value, int width) {
        for (int i = 0; i < width; i++) {
            bytes.write((int) (value >> (Byte.SIZE * i)));
        }
        return this;
    }

    public WireBytes raw(byte[] more) {
        bytes.writeBytes(more);
        return this;
    }

    public byte[] toBytes() {
        return bytes.toByteArray();
    }
}
