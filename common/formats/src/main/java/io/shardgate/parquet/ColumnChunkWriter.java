package io.shardgate.parquet;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.ColumnDictionary;
import io.shardgate.column.LongColumn;
import io.shardgate.parquet.LeafColumn.Shredded;
import io.shardgate.text.Utf8;
import io.shardgate.type.LowCardinalityType;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.io.IOException;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;
import org.jspecify.annotations.Nullable;

/** Chooses an encoding for one column chunk and writes it: an optional dictionary page, and one data page. */
final class ColumnChunkWriter {
    /**
     * Fewer values than this are stored as PLAIN, and fewer bytes uncompressed, since the work would cost more than it
     * saves.
     */
    private static final int FEW_VALUES = 32;

    private static final int FEW_BYTES = 2048;
    private static final int MAX_DICTIONARY_ENTRIES = 1 << 15;
    private static final int STRING_REPEATS = 2;
    private static final int GROUPS_BETWEEN_TRIES = 7;

    private final PageBuffer dataPage = new PageBuffer();
    private final PageBuffer scratch = new PageBuffer();
    private final Set<List<Integer>> binaryLeaves = new HashSet<>();
    private final Map<List<Integer>, Integer> groupsToSkip = new HashMap<>();
    private final PageCompressor compressor;
    private final boolean usesDeltas;

    /** @param usesDeltas whether to use the delta encodings, which are compact but which some readers do not know */
    ColumnChunkWriter(PageCompressor compressor, boolean usesDeltas) {
        this.compressor = compressor;
        this.usesDeltas = usesDeltas;
    }

    /** The positions of the text leaves in which a chunk has had bytes that are not UTF-8. */
    Set<List<Integer>> binaryLeaves() {
        return binaryLeaves;
    }

    /**
     * Appends the chunk's pages to {@code out}, and returns its metadata for the footer.
     *
     * @param base the position in the file at which {@code out} begins
     */
    ColumnMetaData write(LeafColumn leaf, Shredded shredded, PageBuffer out, long base) throws IOException {
        Column values = shredded.values();
        dataPage.truncate(0);
        addLevels(shredded.repetitions(), leaf.maxRepetition());
        addLevels(shredded.definitions(), leaf.maxDefinition());
        Encoded encoded = addValues(values, leaf);
        return finish(leaf, encoded, values, shredded.slots(), shredded.slots() - values.size(), out, base);
    }

    private ColumnMetaData finish(
            LeafColumn leaf, Encoded encoded, Column values, int slots, int nulls, PageBuffer out, long base)
            throws IOException {
        ParquetType type = leaf.stored();
        ColumnDictionary dictionary = encoded.dictionary();
        Statistics statistics = new Statistics().setNull_count(nulls);
        Column distinct = dictionary == null ? values : dictionary.entries();
        MinMaxStatistics.addTo(statistics, distinct, type);
        if (type.isText() && !Utf8.areValid((BytesColumn) distinct, 0)) {
            binaryLeaves.add(leaf.positions());
        }
        ColumnMetaData chunk = new ColumnMetaData()
                .setType(type.physical())
                .setPath_in_schema(leaf.path())
                .setEncodings(List.copyOf(EnumSet.of(Encoding.PLAIN, Encoding.RLE, encoded.encoding())))
                .setCodec(
                        values.byteSize() + dataPage.size() < FEW_BYTES
                                ? CompressionCodec.UNCOMPRESSED
                                : compressor.codec())
                .setNum_values(slots)
                .setStatistics(statistics);
        if (dictionary != null) {
            scratch.truncate(0);
            PageEncoder.plain(dictionary.entries(), type.physical(), scratch);
            PageHeader header = new PageHeader()
                    .setType(PageType.DICTIONARY_PAGE)
                    .setDictionary_page_header(
                            new DictionaryPageHeader(dictionary.entries().size(), Encoding.PLAIN));
            chunk.setDictionary_page_offset(base + out.size());
            writePage(header, scratch, chunk, out);
        }
        PageHeader header = new PageHeader()
                .setType(PageType.DATA_PAGE)
                .setData_page_header(new DataPageHeader(slots, encoded.encoding(), Encoding.RLE, Encoding.RLE));
        chunk.setData_page_offset(base + out.size());
        writePage(header, dataPage, chunk, out);
        return chunk;
    }

    private record Encoded(Encoding encoding, @Nullable ColumnDictionary dictionary) {}

    private void addLevels(IntArrayList levels, int maxLevel) {
        if (maxLevel > 0) {
            scratch.truncate(0);
            PageEncoder.rleHybrid(levels.elements(), levels.size(), PageEncoder.bitWidth(maxLevel), scratch);
            dataPage.putInt(scratch.size());
            dataPage.put(scratch.array(), 0, scratch.size());
        }
    }

    private Encoded addValues(Column values, LeafColumn leaf) {
        Type physical = leaf.stored().physical();
        if (values.size() < FEW_VALUES || physical == Type.BOOLEAN) {
            return addPlain(values, physical);
        }
        if (usesDeltas && leaf.stored().isInteger()) {
            return addIntegers((LongColumn) values, leaf);
        }
        ColumnDictionary dictionary = dictionary(values, leaf, physical == Type.BYTE_ARRAY ? STRING_REPEATS : 4);
        if (dictionary != null) {
            return addCodes(dictionary);
        }
        return physical == Type.BYTE_ARRAY ? addStrings((BytesColumn) values) : addPlain(values, physical);
    }

    private Encoded addStrings(BytesColumn strings) {
        if (!usesDeltas) {
            return addPlain(strings, Type.BYTE_ARRAY);
        }
        PageEncoder.deltaLengthByteArray(strings, dataPage);
        return new Encoded(Encoding.DELTA_LENGTH_BYTE_ARRAY, null);
    }

    /** Tries delta encoding first, since it is the fastest, and the smallest for a part's sorted columns. */
    private Encoded addIntegers(LongColumn values, LeafColumn leaf) {
        Type physical = leaf.stored().physical();
        int start = dataPage.size();
        PageEncoder.deltas(values, physical, dataPage);
        int deltaSize = dataPage.size() - start;
        ColumnDictionary dictionary = deltaSize < values.size() / 4 ? null : dictionary(values, leaf, 16);
        if (dictionary != null && encodedSize(dictionary) < deltaSize) {
            dataPage.truncate(start);
            return addCodes(dictionary);
        }
        // Values spread over nearly the whole type gain nothing from deltas.
        if (deltaSize / values.size() >= (physical == Type.INT32 ? Integer.BYTES : Long.BYTES)) {
            dataPage.truncate(start);
            return addPlain(values, physical);
        }
        return new Encoded(Encoding.DELTA_BINARY_PACKED, null);
    }

    /** A column that had too many distinct values in one row group most likely has in the next, so those skip the try. */
    private @Nullable ColumnDictionary dictionary(Column values, LeafColumn leaf, int leastRepeats) {
        boolean isEncoded = values instanceof BytesColumn strings && strings.dictionary() != null;
        if (!isEncoded
                && groupsToSkip.computeIfPresent(leaf.positions(), (key, left) -> left > 0 ? left - 1 : null) != null) {
            return null;
        }
        ColumnDictionary dictionary = ColumnDictionary.of(values, mostEntries(values.size(), leaf, leastRepeats));
        if (dictionary == null) {
            groupsToSkip.put(leaf.positions(), GROUPS_BETWEEN_TRIES);
        }
        return dictionary;
    }

    /**
     * Returns the largest dictionary that is worth building.
     *
     * @param leastRepeats how often each value must occur on average. Short values need more repeats, as each saves
     *     less
     */
    private static int mostEntries(int values, LeafColumn leaf, int leastRepeats) {
        return Math.min(
                leaf.type() instanceof LowCardinalityType ? values : values / leastRepeats, MAX_DICTIONARY_ENTRIES);
    }

    private static int codeWidth(ColumnDictionary dictionary) {
        return Math.max(1, PageEncoder.bitWidth(dictionary.entries().size() - 1));
    }

    /** Estimates the size of a dictionary and its codes before compression, assuming that the codes have no runs. */
    private static long encodedSize(ColumnDictionary dictionary) {
        return dictionary.entries().byteSize() + (long) dictionary.codes().length * codeWidth(dictionary) / Byte.SIZE;
    }

    private Encoded addPlain(Column values, Type physical) {
        PageEncoder.plain(values, physical, dataPage);
        return new Encoded(Encoding.PLAIN, null);
    }

    private Encoded addCodes(ColumnDictionary dictionary) {
        dataPage.putLittleEndian(codeWidth(dictionary), 1);
        PageEncoder.rleHybrid(dictionary.codes(), dictionary.codes().length, codeWidth(dictionary), dataPage);
        return new Encoded(Encoding.RLE_DICTIONARY, dictionary);
    }

    private void writePage(PageHeader header, PageBuffer page, ColumnMetaData chunk, PageBuffer out)
            throws IOException {
        PageBuffer body = chunk.getCodec() == CompressionCodec.UNCOMPRESSED ? page : compressor.compress(page);
        int start = out.size();
        Util.writePageHeader(header.setUncompressed_page_size(page.size()).setCompressed_page_size(body.size()), out);
        int headerSize = out.size() - start;
        out.put(body.array(), 0, body.size());
        chunk.setTotal_uncompressed_size(chunk.getTotal_uncompressed_size() + headerSize + page.size());
        chunk.setTotal_compressed_size(chunk.getTotal_compressed_size() + headerSize + body.size());
    }
}
