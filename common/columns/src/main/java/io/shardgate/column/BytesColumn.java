package io.shardgate.column;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.shardgate.binary.LittleEndian;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A column of byte strings, stored end to end in one array. Row {@code i} is the range from {@code offsets[i]} to
 * {@code offsets[i + 1]}.
 *
 * <p>Strings that repeat may be held as a {@link ColumnDictionary} instead. Gathering, concatenating, sorting and
 * storing then move only codes. Other code need not know: the first use of the arrays decodes the column for good.
 */
public final class BytesColumn implements Column {
    private static final int SHORT_BYTES = 2 * Long.BYTES;

    /**
     * Gathered rows are copied if their dictionary is this many times larger, in entries or in bytes. Memory is counted
     * by {@link #byteSize()}, which would not show the dictionary that they keep alive.
     */
    private static final int MAX_DICTIONARY_RATIO = 8;

    private final int fixedWidth;
    private int size;

    // Either both arrays are set, or the dictionary is.
    private byte @Nullable [] bytes;
    private int @Nullable [] offsets;
    private @Nullable ColumnDictionary dictionary;

    /** The total length of the encoded strings, or -1 until it is needed. */
    private long decodedLength = -1;

    /** @param fixedWidth the length of every value, or 0 if they vary */
    public BytesColumn(int fixedWidth) {
        this.fixedWidth = fixedWidth;
        bytes = new byte[64];
        offsets = new int[17];
    }

    /** Wraps the arrays without copying them. The first offset must be 0. */
    public BytesColumn(int fixedWidth, byte[] bytes, int[] offsets) {
        this.fixedWidth = fixedWidth;
        this.bytes = bytes;
        this.offsets = offsets;
        size = offsets.length - 1;
    }

    /** Wraps a dictionary of strings without decoding it. */
    public BytesColumn(ColumnDictionary dictionary) {
        this.dictionary = dictionary;
        fixedWidth = entriesOf(dictionary).fixedWidth;
        size = dictionary.codes().length;
    }

    public int fixedWidth() {
        return fixedWidth;
    }

    /** The column's encoding, which may have entries that no row uses, or null if the column holds plain arrays. */
    public @Nullable ColumnDictionary dictionary() {
        return dictionary;
    }

    /** The backing array, which an append may replace. */
    public byte[] bytes() {
        byte[] plain = bytes;
        return plain != null ? plain : requireNonNull(decoded().bytes);
    }

    /** The backing array of offsets. Only its first {@code size() + 1} entries are valid. */
    public int[] offsets() {
        int[] plain = offsets;
        return plain != null ? plain : requireNonNull(decoded().offsets);
    }

    public int start(int row) {
        return offsets()[row];
    }

    public int end(int row) {
        return offsets()[row + 1];
    }

    public int length(int row) {
        int[] plain = offsets();
        return plain[row + 1] - plain[row];
    }

    /** Decodes a value as UTF-8. This allocates, so the insert path must not call it for each row. */
    public String getString(int row) {
        return new String(bytes(), start(row), length(row), UTF_8);
    }

    /** Compares a value with one of another column as unsigned bytes, and leaves an encoded column encoded. */
    public int compare(int row, BytesColumn other, int otherRow) {
        ColumnDictionary own = dictionary;
        if (own != null) {
            return entriesOf(own).compare(own.codes()[row], other, otherRow);
        }
        ColumnDictionary others = other.dictionary;
        if (others != null) {
            return compare(row, entriesOf(others), others.codes()[otherRow]);
        }
        return Arrays.compareUnsigned(
                bytes(), start(row), end(row), other.bytes(), other.start(otherRow), other.end(otherRow));
    }

    public void append(byte[] source, int from, int to) {
        int start = beginValue(to - from);
        copy(source, from, bytes(), start, to - from);
        endValue(start + to - from);
    }

    public void append(String value) {
        byte[] encoded = value.getBytes(UTF_8);
        append(encoded, 0, encoded.length);
    }

    /** Makes room for a value that the caller writes into {@link #bytes()}, and returns where it starts. */
    public int beginValue(int maxLength) {
        int start = start(size);
        if (maxLength > bytes().length - start) {
            growBytes(Math.addExact(start, maxLength));
        }
        return start;
    }

    /** Ends the value that {@link #beginValue} started. {@code end} is the offset just after its last byte. */
    public void endValue(int end) {
        reserveRows(1)[++size] = end;
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public long byteSize() {
        ColumnDictionary encoded = dictionary;
        if (encoded != null && decodedLength < 0) {
            decodedLength = lengthOf(encoded, 0, size);
        }
        return (encoded == null ? start(size) : decodedLength) + (long) Integer.BYTES * size;
    }

    @Override
    public void reserveTimes(int times) {
        reserveRows(Math.multiplyExact(size, times));
        beginValue(Math.multiplyExact(start(size), times));
    }

    @Override
    public void appendZero() {
        int start = beginValue(fixedWidth);
        Arrays.fill(bytes(), start, start + fixedWidth, (byte) 0);
        endValue(start + fixedWidth);
    }

    @Override
    public void appendRange(Column source, int from, int to) {
        BytesColumn other = (BytesColumn) source;
        ColumnDictionary encoded = other.dictionary;
        if (encoded != null) {
            BytesColumn entries = entriesOf(encoded);
            for (int row = from; row < to; row++) {
                append(entries.bytes(), entries.start(encoded.codes()[row]), entries.end(encoded.codes()[row]));
            }
            return;
        }
        int[] sourceOffsets = other.offsets();
        int length = sourceOffsets[to] - sourceOffsets[from];
        int start = beginValue(length);
        System.arraycopy(other.bytes(), sourceOffsets[from], bytes(), start, length);
        int[] ownOffsets = reserveRows(to - from);
        int shift = start - sourceOffsets[from];
        for (int row = from; row < to; row++) {
            ownOffsets[++size] = sourceOffsets[row + 1] + shift;
        }
    }

    @Override
    public BytesColumn gather(int[] rows, int from, int to) {
        ColumnDictionary encoded = dictionary;
        if (encoded == null) {
            return gatherPlain(rows, from, to);
        }
        int[] all = encoded.codes();
        int[] codes = new int[to - from];
        for (int i = from; i < to; i++) {
            codes[i - from] = all[rows[i]];
        }
        return withCodes(entriesOf(encoded), codes);
    }

    @Override
    public BytesColumn concat(List<ColumnRange> ranges) {
        int rows = ColumnRange.rowsOf(ranges);
        long encodedRows = 0;
        for (ColumnRange range : ranges) {
            encodedRows += ((BytesColumn) range.column()).dictionary == null ? 0 : range.rows();
        }
        if (encodedRows <= rows / 2) {
            return concatPlain(ranges, rows);
        }
        ColumnRange first = ranges.get(0);
        ColumnDictionary only = ranges.size() == 1 ? ((BytesColumn) first.column()).dictionary : null;
        return only == null
                ? new BytesColumn(ColumnDictionary.of(ranges))
                : withCodes(entriesOf(only), Arrays.copyOfRange(only.codes(), first.from(), first.to()));
    }

    @Override
    public BytesColumn dictionaryEncoded() {
        ColumnDictionary encoded = dictionary == null && fixedWidth == 0 ? ColumnDictionary.ifWorthwhile(this) : null;
        return encoded == null ? this : new BytesColumn(encoded);
    }

    @Override
    public void truncate(int size) {
        offsets();
        this.size = size;
    }

    private static BytesColumn entriesOf(ColumnDictionary strings) {
        return (BytesColumn) strings.entries();
    }

    private static BytesColumn withCodes(BytesColumn entries, int[] codes) {
        BytesColumn shared = new BytesColumn(new ColumnDictionary(entries, codes));
        long leastBytes = entries.byteSize() / MAX_DICTIONARY_RATIO;
        // The offsets alone are often large enough, which saves adding up the lengths.
        boolean isLargeEnough = codes.length > entries.size / MAX_DICTIONARY_RATIO
                && ((long) Integer.BYTES * codes.length >= leastBytes || shared.byteSize() >= leastBytes);
        return isLargeEnough ? shared : entries.gatherPlain(codes, 0, codes.length);
    }

    private static long lengthOf(ColumnDictionary strings, int from, int to) {
        int[] entryOffsets = entriesOf(strings).offsets();
        int[] codes = strings.codes();
        long length = 0;
        for (int row = from; row < to; row++) {
            length += entryOffsets[codes[row] + 1] - entryOffsets[codes[row]];
        }
        return length;
    }

    /** Several threads may read one block. The fence keeps them from seeing an array before its contents. */
    private synchronized BytesColumn decoded() {
        if (dictionary != null) {
            BytesColumn plain = entriesOf(dictionary).gatherPlain(dictionary.codes(), 0, size);
            VarHandle.storeStoreFence();
            bytes = plain.bytes;
            offsets = plain.offsets;
            dictionary = null;
        }
        return this;
    }

    private BytesColumn gatherPlain(int[] rows, int from, int to) {
        byte[] source = bytes();
        int[] starts = offsets();
        int[] gatheredOffsets = new int[to - from + 1];
        for (int i = from; i < to; i++) {
            gatheredOffsets[i - from + 1] =
                    Math.addExact(gatheredOffsets[i - from], starts[rows[i] + 1] - starts[rows[i]]);
        }
        byte[] gathered = new byte[gatheredOffsets[to - from]];
        for (int i = from; i < to; i++) {
            int start = gatheredOffsets[i - from];
            copy(source, starts[rows[i]], gathered, start, gatheredOffsets[i - from + 1] - start);
        }
        return new BytesColumn(fixedWidth, gathered, gatheredOffsets);
    }

    private BytesColumn concatPlain(List<ColumnRange> ranges, int rows) {
        long length = 0;
        for (ColumnRange range : ranges) {
            BytesColumn strings = (BytesColumn) range.column();
            ColumnDictionary encoded = strings.dictionary;
            length += encoded == null
                    ? strings.start(range.to()) - strings.start(range.from())
                    : lengthOf(encoded, range.from(), range.to());
        }
        BytesColumn joined = new BytesColumn(fixedWidth, new byte[Math.toIntExact(length)], new int[rows + 1]);
        joined.size = 0;
        ranges.forEach(range -> joined.appendRange(range.column(), range.from(), range.to()));
        return joined;
    }

    private void growBytes(int needed) {
        bytes = Arrays.copyOf(bytes(), ArrayGrowth.grown(bytes().length, needed));
    }

    /** Returns the offsets, with room for this many more rows. */
    private int[] reserveRows(int more) {
        int[] plain = offsets();
        if (size + more >= plain.length) {
            plain = Arrays.copyOf(plain, ArrayGrowth.grown(plain.length, size + more + 1));
            offsets = plain;
        }
        return plain;
    }

    /**
     * Copies one value, and may overwrite up to 63 bytes after it in the target. Most values are so short that two word
     * copies cost less than a call to {@code System.arraycopy}.
     */
    private static void copy(byte[] source, int from, byte[] target, int to, int length) {
        if (length <= SHORT_BYTES && from <= source.length - SHORT_BYTES && to <= target.length - SHORT_BYTES) {
            long second = LittleEndian.readLong(source, from + Long.BYTES);
            LittleEndian.writeLong(target, to, LittleEndian.readLong(source, from));
            LittleEndian.writeLong(target, to + Long.BYTES, second);
        } else {
            // The length is rounded up to a multiple of 64, which makes the branches inside arraycopy predictable.
            int room = Math.min(source.length - from, target.length - to);
            System.arraycopy(source, from, target, to, Math.max(length, Math.min((length + 63) & -64, room)));
        }
    }
}
