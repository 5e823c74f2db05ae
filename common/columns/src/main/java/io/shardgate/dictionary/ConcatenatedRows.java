package io.shardgate.dictionary;

import static java.util.Objects.requireNonNull;

import io.shardgate.block.Block;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The rows of several blocks, concatenated to be sorted and written as one part. A String column with many repeated
 * values is dictionary-encoded, so that sorting moves only its codes and the Parquet writer need not hash the strings
 * again.
 */
public final class ConcatenatedRows {
    /**
     * Fewer rows than this fit in the processor's cache, and are not encoded. Encoding also checks after each run of
     * this many rows whether it is worth going on.
     */
    private static final int CHUNK_ROWS = 1024;

    /** Encoding stops early if more than this share of the strings so far are distinct. */
    private static final double MAX_DISTINCT_RATIO = 0.8;

    private final List<Field> fields;
    private final int rows;
    private final long byteSize;
    private final Map<Integer, ColumnDictionary> dictionaries = new HashMap<>();
    private final Map<Integer, Column> plain = new HashMap<>();

    /** @param blocks one or more, with the same fields */
    public ConcatenatedRows(List<Block> blocks) {
        fields = blocks.get(0).fields();
        rows = blocks.stream().mapToInt(Block::rows).sum();
        // Tiny blocks are concatenated first, because a pass over all of them for each column would keep missing the
        // cache.
        List<Block> sources = rows / blocks.size() < CHUNK_ROWS / 8 ? List.of(Block.concat(blocks)) : blocks;
        byteSize = sources.stream().mapToLong(Block::byteSize).sum();
        for (int position = 0; position < fields.size(); position++) {
            concatenate(position, sources);
        }
    }

    private ConcatenatedRows(ConcatenatedRows source, int[] order, int from, int to) {
        fields = source.fields;
        rows = to - from;
        source.dictionaries.forEach((position, strings) -> dictionaries.put(position, strings.gather(order, from, to)));
        source.plain.forEach((position, column) -> plain.put(position, column.gather(order, from, to)));
        byteSize = dictionaries.values().stream()
                        .mapToLong(ConcatenatedRows::decodedBytes)
                        .sum()
                + plain.values().stream().mapToLong(Column::byteSize).sum();
    }

    /** A copy of the rows {@code order[from]} to {@code order[to - 1]}. */
    public ConcatenatedRows gather(int[] order, int from, int to) {
        return new ConcatenatedRows(this, order, from, to);
    }

    public int rows() {
        return rows;
    }

    /** The memory that the rows would take as a block. */
    public long byteSize() {
        return byteSize;
    }

    /** The column's dictionary, or null if it is not encoded. Only a String that is not Nullable is ever encoded. */
    public @Nullable ColumnDictionary dictionary(int position) {
        return dictionaries.get(position);
    }

    public Column column(int position) {
        ColumnDictionary dictionary = dictionary(position);
        return dictionary == null ? requireNonNull(plain.get(position)) : dictionary.decode();
    }

    public int positionOf(String name) {
        return fields.stream().map(Field::name).toList().indexOf(name);
    }

    /** A block of only these columns. */
    public Block select(Collection<String> names) {
        List<Integer> positions = names.stream().map(this::positionOf).toList();
        return new Block(
                positions.stream().map(fields::get).toList(),
                positions.stream().map(this::column).toList(),
                rows);
    }

    private void concatenate(int position, List<Block> sources) {
        List<Column> chunks =
                sources.stream().map(block -> block.column(position)).toList();
        DataType type = fields.get(position).type();
        ColumnDictionary dictionary = rows >= CHUNK_ROWS && type.baseType() == SimpleType.STRING && !type.isNullable()
                ? dictionaryOf(chunks)
                : null;
        if (dictionary != null) {
            dictionaries.put(position, dictionary);
        } else if (chunks.size() == 1) {
            plain.put(position, chunks.get(0));
        } else {
            Column concatenated = type.newColumn();
            concatenated.reserveFor(chunks);
            chunks.forEach(chunk -> concatenated.appendRange(chunk, 0, chunk.size()));
            plain.put(position, concatenated);
        }
    }

    /** Returns null if over half of the strings are distinct, or as soon as nearly all of those so far are. */
    private @Nullable ColumnDictionary dictionaryOf(List<Column> chunks) {
        ColumnDictionaryBuilder builder = new ColumnDictionaryBuilder(chunks.get(0), rows, rows / 2);
        for (Column chunk : chunks) {
            for (int from = 0; from < chunk.size(); from += CHUNK_ROWS) {
                if (!builder.add(chunk, from, Math.min(chunk.size(), from + CHUNK_ROWS))
                        || builder.entries() > CHUNK_ROWS + builder.rows() * MAX_DISTINCT_RATIO) {
                    return null;
                }
            }
        }
        return builder.build();
    }

    private static long decodedBytes(ColumnDictionary strings) {
        BytesColumn entries = (BytesColumn) strings.entries();
        long bytes = 0;
        for (long code : strings.codes().values()) {
            bytes += Integer.BYTES + entries.length((int) code);
        }
        return bytes;
    }
}
