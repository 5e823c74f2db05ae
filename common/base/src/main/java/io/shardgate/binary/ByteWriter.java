package io.shardgate.binary;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A growing byte array to which values are appended, for {@link ByteReader} to read. Fixed-width numbers are
 * little-endian. Lengths and other unsigned numbers are LEB128, which ClickHouse calls VarUInt.
 */
public final class ByteWriter {
    private byte[] bytes;
    private int size;

    public ByteWriter() {
        this(128);
    }

    public ByteWriter(int capacity) {
        this(new byte[capacity]);
    }

    /** Writes into the given array from its start, and moves to a larger copy if it fills up. */
    public ByteWriter(byte[] array) {
        bytes = array;
    }

    public int size() {
        return size;
    }

    /** The backing array, which may be longer than {@link #size()} and is replaced when it grows. */
    public byte[] array() {
        return bytes;
    }

    public byte[] toBytes() {
        return Arrays.copyOf(bytes, size);
    }

    /**
     * Makes room for {@code length} bytes and returns the offset at which the caller may write them into
     * {@link #array()}. The caller then passes the number that it wrote to {@link #advance}.
     */
    public int reserve(int length) {
        if (length > bytes.length - size) {
            bytes = Arrays.copyOf(bytes, Math.max(Math.addExact(size, length), bytes.length + (bytes.length >> 1)));
        }
        return size;
    }

    /** Discards what was written, and keeps the array for reuse. */
    public void clear() {
        size = 0;
    }

    public void advance(int length) {
        size += length;
    }

    public void writeByte(int value) {
        reserve(1);
        bytes[size++] = (byte) value;
    }

    public void writeInt(int value) {
        reserve(Integer.BYTES);
        LittleEndian.writeInt(bytes, size, value);
        size += Integer.BYTES;
    }

    public void writeLong(long value) {
        reserve(Long.BYTES);
        LittleEndian.writeLong(bytes, size, value);
        size += Long.BYTES;
    }

    public void writeVarUInt(long count) {
        long rest = count;
        for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
            writeByte((int) rest | 0x80);
        }
        writeByte((int) rest);
    }

    public void writeUuid(UUID value) {
        writeLong(value.getMostSignificantBits());
        writeLong(value.getLeastSignificantBits());
    }

    public void writeRaw(byte[] source, int from, int to) {
        reserve(to - from);
        System.arraycopy(source, from, bytes, size, to - from);
        size += to - from;
    }

    public void writeBytes(byte[] value) {
        writeVarUInt(value.length);
        writeRaw(value, 0, value.length);
    }

    public void writeString(String value) {
        writeBytes(value.getBytes(UTF_8));
    }

    /**
     * Writes a CRC-32C, followed by the bytes that {@code writeRest} writes and the checksum covers. Nothing may be
     * written afterwards, because the reader verifies all the remaining bytes.
     */
    public void writeWithChecksum(Runnable writeRest) {
        writeInt(0);
        int start = size;
        writeRest.run();
        LittleEndian.writeInt(bytes, start - Integer.BYTES, Crc32c.of(bytes, start, size));
    }

    public <T> void writeOptional(@Nullable T value, Consumer<T> writeValue) {
        writeByte(value == null ? 0 : 1);
        if (value != null) {
            writeValue.accept(value);
        }
    }

    public <T> void writeList(Collection<T> items, Consumer<T> writeItem) {
        writeVarUInt(items.size());
        items.forEach(writeItem);
    }

    public <K, V> void writeMap(Map<K, V> map, Consumer<K> writeKey, Consumer<V> writeValue) {
        writeList(map.entrySet(), entry -> {
            writeKey.accept(entry.getKey());
            writeValue.accept(entry.getValue());
        });
    }
}
