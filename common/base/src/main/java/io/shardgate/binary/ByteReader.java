package io.shardgate.binary;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads the values that {@link ByteWriter} wrote. Every length is checked against the remaining bytes before anything
 * is allocated, so damaged input gives {@code CORRUPTED_DATA} and cannot exhaust the heap.
 */
public final class ByteReader {
    private final String subject;
    private byte[] bytes;
    private int length;
    private int position;

    /** @param subject names what the bytes are, such as "The batch". Error messages begin with it. */
    public ByteReader(String subject, byte[] bytes) {
        this(subject, bytes, bytes.length);
    }

    /** Reads only the first {@code length} bytes of the array. */
    public ByteReader(String subject, byte[] bytes, int length) {
        this.subject = subject;
        this.bytes = bytes;
        this.length = length;
    }

    /** Starts again on the range {@code [from, to)} of another array, so that one reader serves many values. */
    public ByteReader wrap(byte[] other, int from, int to) {
        bytes = other;
        position = from;
        length = to;
        return this;
    }

    /** Reads a format's version, and refuses one that is newer than {@code known}. */
    public int readVersion(int known) {
        int version = readByte();
        FormatVersion.check(subject, version, known);
        return version;
    }

    public byte[] array() {
        return bytes;
    }

    public int remaining() {
        return length - position;
    }

    /** Skips {@code length} bytes and returns their offset, so that the caller can read them from {@link #array()}. */
    public int consume(long length) {
        if (length < 0 || length > remaining()) {
            throw damaged("it ends early");
        }
        int start = position;
        position += (int) length;
        return start;
    }

    public int readByte() {
        return bytes[consume(1)] & 0xFF;
    }

    public int readInt() {
        return LittleEndian.readInt(bytes, consume(Integer.BYTES));
    }

    public long readLong() {
        return LittleEndian.readLong(bytes, consume(Long.BYTES));
    }

    public long readVarUInt() {
        long count = 0;
        for (int shift = 0; shift < Long.SIZE; shift += 7) {
            int next = readByte();
            count |= (long) (next & 0x7F) << shift;
            if (next < 0x80) {
                return count;
            }
        }
        throw damaged("a count is too long");
    }

    public int readVarUIntUpTo(int limit) {
        long count = readVarUInt();
        if (count < 0 || count > limit) {
            throw damaged("a count of " + count + " is out of range");
        }
        return (int) count;
    }

    public UUID readUuid() {
        return new UUID(readLong(), readLong());
    }

    public byte[] readBytes() {
        int start = consume(readVarUInt());
        return Arrays.copyOfRange(bytes, start, position);
    }

    public String readString() {
        int start = consume(readVarUInt());
        return new String(bytes, start, position - start, UTF_8);
    }

    /** Reads a CRC-32C, and throws unless it matches all the remaining bytes. */
    public void verifyChecksum() {
        if (readInt() != Crc32c.of(bytes, position, length)) {
            throw damaged("it fails its checksum");
        }
    }

    /** Reads an enum's constant, which is stored by name. */
    public <E extends Enum<E>> E readEnum(Class<E> type) {
        String name = readString();
        try {
            return Enum.valueOf(type, name);
        } catch (IllegalArgumentException unknown) {
            throw damaged("it has the unknown name " + name);
        }
    }

    public <T> @Nullable T readOptional(Supplier<T> readValue) {
        return readByte() == 0 ? null : readValue.get();
    }

    public <T> List<T> readList(Supplier<T> readItem) {
        List<T> items = new ArrayList<>();
        for (int left = readVarUIntUpTo(remaining()); left > 0; left--) {
            items.add(readItem.get());
        }
        return items;
    }

    public <K, V> Map<K, V> readMap(Supplier<K> readKey, Supplier<V> readValue) {
        Map<K, V> map = new LinkedHashMap<>();
        for (int left = readVarUIntUpTo(remaining()); left > 0; left--) {
            map.put(readKey.get(), readValue.get());
        }
        return map;
    }

    public ShardgateException damaged(String how) {
        return ErrorCode.CORRUPTED_DATA.exception(subject + " is damaged: " + how);
    }
}
