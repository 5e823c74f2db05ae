package io.shardgate.format.parquet.file;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.CRC32;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.jspecify.annotations.Nullable;

/** The pages of one leaf in one row group. Only the dictionary and the current page are in memory. */
final class ChunkPages {
    private final FileRange in;
    private final CompressionCodec codec;
    private final FileColumn.Leaf leaf;
    private final ReadBudget budget;
    private final ReadBudget.Holding dictionaryMemory;
    private final ReadBudget.Holding pageMemory;
    private @Nullable Column dictionary;
    private long slotsLeft;

    ChunkPages(FileRange in, ColumnMetaData chunk, FileColumn.Leaf leaf, ReadBudget budget) {
        this.in = in;
        this.leaf = leaf;
        this.budget = budget;
        codec = chunk.getCodec();
        slotsLeft = chunk.getNum_values();
        dictionaryMemory = budget.newHolding();
        pageMemory = budget.newHolding();
    }

    boolean isAtEnd() {
        return slotsLeft == 0;
    }

    void release() {
        dictionaryMemory.release();
        pageMemory.release();
    }

    /** Returns the next data page, or null after the last. */
    @Nullable
    DataPage next() throws IOException {
        while (slotsLeft > 0) {
            pageMemory.release();
            long before = in.remaining();
            PageHeader header = BoundedThrift.read(new PageHeader(), "a page's header", in, pageMemory);
            budget.countPage(before
                    - in.remaining()
                    + Math.max(header.getCompressed_page_size(), header.getUncompressed_page_size()));
            ReadBudget.Holding storedMemory = budget.newHolding();
            DataPage page = decode(header, storedBytes(header, storedMemory));
            storedMemory.release();
            if (page != null) {
                FileErrors.require(page.slots() >= 0 && page.slots() <= slotsLeft, "a column has too many values");
                slotsLeft -= page.slots();
                return page;
            }
        }
        return null;
    }

    private byte[] storedBytes(PageHeader header, ReadBudget.Holding memory) {
        int size = header.getCompressed_page_size();
        FileErrors.require(size <= in.remaining(), "a page goes past the end of its column");
        memory.add(size);
        pageMemory.add(header.getUncompressed_page_size());
        byte[] stored = in.take(size);
        if (header.isSetCrc()) {
            CRC32 crc = new CRC32();
            crc.update(stored);
            FileErrors.require((int) crc.getValue() == header.getCrc(), "a page does not match its checksum");
        }
        return stored;
    }

    private @Nullable DataPage decode(PageHeader header, byte[] stored) throws IOException {
        int size = header.getUncompressed_page_size();
        return switch (header.getType()) {
            case DATA_PAGE -> version1(header.getData_page_header(), PageCodecs.decompress(codec, stored, 0, size));
            case DATA_PAGE_V2 -> version2(header.getData_page_header_v2(), stored, size);
            case DICTIONARY_PAGE -> {
                readDictionary(header.getDictionary_page_header(), PageCodecs.decompress(codec, stored, 0, size));
                yield null;
            }
            case INDEX_PAGE -> null;
        };
    }

    private void readDictionary(DictionaryPageHeader header, byte[] bytes) throws IOException {
        int count = header.getNum_values();
        FileErrors.require(dictionary == null, "a column has two dictionaries");
        FileErrors.require(
                header.getEncoding() == Encoding.PLAIN || header.getEncoding() == Encoding.PLAIN_DICTIONARY,
                "a dictionary is not plain");
        FileErrors.require(count >= 0 && count <= (long) Byte.SIZE * bytes.length, "a dictionary is too short");
        // The column is sized at once, since growing it would take as much memory again.
        dictionaryMemory.add(
                leaf.holdsBytes() ? bytes.length + (long) Integer.BYTES * count : (long) Long.BYTES * count);
        Column entries = leaf.holdsBytes()
                ? new BytesColumn(leaf.fixedLength(), new byte[bytes.length], new int[count + 1])
                : new LongColumn(new long[count]);
        entries.truncate(0);
        ValueCursor entry =
                new ValueDecoders(leaf, ByteBuffer.wrap(bytes), count, pageMemory).open(Encoding.PLAIN, null);
        while (entries.size() < count) {
            entry.advance();
            entry.appendTo(entries);
        }
        dictionary = entries;
    }

    /** The levels are compressed with the values, and each kind begins with its length. */
    private DataPage version1(DataPageHeader header, byte[] bytes) throws IOException {
        ByteBuffer rest = ByteBuffer.wrap(bytes);
        RunDecoder repetitions = levels(rest, leaf.levels().lists(), header.getRepetition_level_encoding());
        RunDecoder definitions = levels(rest, leaf.levels().defined(), header.getDefinition_level_encoding());
        return page(header.getNum_values(), repetitions, definitions, header.getEncoding(), rest);
    }

    private RunDecoder levels(ByteBuffer rest, int highest, Encoding encoding) {
        if (highest > 0 && encoding != Encoding.RLE) {
            throw FileErrors.unsupported("levels in the encoding " + encoding, "Write the file with a newer library");
        }
        return new RunDecoder(highest == 0 ? rest : RunDecoder.takeWithLength(rest), highest, pageMemory);
    }

    /** The levels come first and uncompressed, and the header has their lengths. */
    private DataPage version2(DataPageHeaderV2 header, byte[] stored, int size) throws IOException {
        int definitionsStart = header.getRepetition_levels_byte_length();
        int valuesStart = Math.addExact(definitionsStart, header.getDefinition_levels_byte_length());
        FileErrors.require(
                definitionsStart >= 0
                        && definitionsStart <= valuesStart
                        && valuesStart <= Math.min(size, stored.length),
                "a page is shorter than its levels");
        ByteBuffer repetitions = ByteBuffer.wrap(Arrays.copyOfRange(stored, 0, definitionsStart));
        ByteBuffer definitions = ByteBuffer.wrap(Arrays.copyOfRange(stored, definitionsStart, valuesStart));
        byte[] values = PageCodecs.decompress(
                header.isIs_compressed() ? codec : CompressionCodec.UNCOMPRESSED,
                stored,
                valuesStart,
                size - valuesStart);
        return page(
                header.getNum_values(),
                new RunDecoder(repetitions, leaf.levels().lists(), pageMemory),
                new RunDecoder(definitions, leaf.levels().defined(), pageMemory),
                header.getEncoding(),
                ByteBuffer.wrap(values));
    }

    private DataPage page(
            int slots, RunDecoder repetitions, RunDecoder definitions, Encoding encoding, ByteBuffer values)
            throws IOException {
        // A page of only NULLs may lack even the header of its encoding.
        ValueCursor cursor = values.hasRemaining()
                ? new ValueDecoders(leaf, values, slots, pageMemory).open(encoding, dictionary)
                : ValueCursor.ofNumbers(() -> {
                    throw FileErrors.damaged("a page has too few values");
                });
        return new DataPage(slots, repetitions, definitions, cursor);
    }
}
