package io.shardgate.parquet;

import static java.util.Objects.requireNonNull;

import com.github.luben.zstd.Zstd;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.ColumnDictionary;
import io.shardgate.column.ListColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.column.NullableColumn;
import io.shardgate.column.TupleColumn;
import io.shardgate.type.DataType;
import io.shardgate.type.TupleType;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;

/**
 * A column chunk that was read back from a part: its non-NULL values, and its repetition and definition levels. It
 * understands only what {@link ColumnChunkWriter} writes.
 */
record DecodedChunk(LeafColumn leaf, Column values, IntList repetitions, IntList definitions) {

    static DecodedChunk read(LeafColumn leaf, CompressionCodec codec, InputStream in) throws IOException {
        ParquetType type = leaf.stored();
        PageHeader header = Util.readPageHeader(in);
        Column dictionary = null;
        if (header.isSetDictionary_page_header()) {
            dictionary = pageOf(header, codec, in)
                    .plain(type, header.getDictionary_page_header().getNum_values());
            header = Util.readPageHeader(in);
        }
        PageDecoder page = pageOf(header, codec, in);
        int slots = header.getData_page_header().getNum_values();
        IntList repetitions = levels(page, leaf.maxRepetition(), slots);
        IntList definitions = levels(page, leaf.maxDefinition(), slots);
        int count = slots
                - (int) definitions
                        .intStream()
                        .filter(level -> level < leaf.maxDefinition())
                        .count();
        Encoding encoding = header.getData_page_header().getEncoding();
        Column values = switch (encoding) {
            case PLAIN -> page.plain(type, count);
            case DELTA_BINARY_PACKED -> new LongColumn(page.deltas(type.physical()));
            case DELTA_LENGTH_BYTE_ARRAY -> page.deltaLengthByteArray();
            case RLE_DICTIONARY ->
                valuesOf(requireNonNull(dictionary), page.rleHybrid((int) page.readLittleEndian(1), count));
            default -> throw new IOException("No part has the encoding " + encoding);
        };
        return new DecodedChunk(leaf, type.fromStored().apply(values), repetitions, definitions);
    }

    /**
     * Rebuilds a column, and removes the chunks of its leaves from the head of the queue. This reverses
     * {@link LeafColumn#shred}.
     *
     * @param depth how many arrays and maps enclose the column
     */
    static Column assemble(DataType type, Deque<DecodedChunk> chunks, int depth) {
        DecodedChunk first = chunks.getFirst();
        if (type.children().isEmpty()) {
            chunks.removeFirst();
            return type.isNullable() ? first.withNulls() : first.values;
        }
        boolean isTuple = type instanceof TupleType;
        List<Column> children = new ArrayList<>();
        for (DataType child : type.children()) {
            children.add(assemble(child, chunks, isTuple ? depth : depth + 1));
        }
        return isTuple ? new TupleColumn(children) : new ListColumn(children, first.offsetsAt(depth));
    }

    /** Strings keep their dictionary, so a merge moves only their codes. */
    private static Column valuesOf(Column entries, int[] codes) {
        return entries instanceof BytesColumn
                ? new BytesColumn(new ColumnDictionary(entries, codes))
                : entries.gather(codes, 0, codes.length);
    }

    private int[] offsetsAt(int depth) {
        IntList offsets = new IntArrayList();
        int elements = 0;
        for (int slot = 0; slot < definitions.size(); slot++) {
            if (beginsValue(slot, depth)) {
                offsets.add(elements);
            }
            elements += beginsValue(slot, depth + 1) ? 1 : 0;
        }
        offsets.add(elements);
        return offsets.toIntArray();
    }

    private boolean beginsValue(int slot, int depth) {
        return repetitions.getInt(slot) <= depth && definitions.getInt(slot) >= depth;
    }

    private Column withNulls() {
        NullableColumn column = (NullableColumn) leaf.type().newColumn();
        int taken = 0;
        for (int slot = 0; slot < definitions.size(); slot++) {
            if (definitions.getInt(slot) == leaf.maxDefinition()) {
                column.values().appendRange(values, taken, taken + 1);
                taken++;
            } else if (definitions.getInt(slot) == leaf.maxRepetition()) {
                column.appendZero();
            }
        }
        return column;
    }

    private static IntList levels(PageDecoder page, int maxLevel, int slots) {
        if (maxLevel == 0) {
            return IntList.of();
        }
        // Skip the levels' length in bytes. Their count is known, so it is not needed.
        page.readLittleEndian(Integer.BYTES);
        return IntArrayList.wrap(page.rleHybrid(PageEncoder.bitWidth(maxLevel), slots));
    }

    private static PageDecoder pageOf(PageHeader header, CompressionCodec codec, InputStream in) throws IOException {
        byte[] plain = new byte[header.getUncompressed_page_size() + PageDecoder.PADDING];
        if (codec == CompressionCodec.ZSTD) {
            byte[] compressed = new byte[header.getCompressed_page_size()];
            in.readNBytes(compressed, 0, compressed.length);
            Zstd.decompressByteArray(plain, 0, plain.length, compressed, 0, compressed.length);
        } else {
            in.readNBytes(plain, 0, header.getUncompressed_page_size());
        }
        return new PageDecoder(plain);
    }
}
