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
 * The rows of some blocks, on their way into one part. A column of strings that repeat is held as a dictionary, so that
 * sorting moves only its codes and the part's writer need not look at each string again.
 */
public final class ConcatenatedRows {
    /** Fewer rows stay in the processor's cache as they are. Dictionaries are also judged after each so many. */
    private static final int STRETCH_ROWS = 1024;

    /** Where more of the strings so far are new, the rest are not expected to repeat enough. */
    private static final double HOPELESS_SHARE = 0.8;

    private final List<Field> fields;
    private final int rows;
    private final long byteSize;
    private final Map<Integer, ColumnDictionary> coded = new HashMap<>();
    private final Map<Integer, Column> plain = new HashMap<>();

    /** @param blocks one or more, with the same fields */
    public ConcatenatedRows(List<Block> blocks) {
        fields = blocks.get(0).fields();
        rows = blocks.stream().mapToInt(Block::rows).sum();
        // Tiny blocks lie far apart in memory, so they are visited once and not for each column.
        List<Block> sources = rows / blocks.size() < STRETCH_ROWS / 8 ? List.of(Block.concat(blocks)) : blocks;
        byteSize = sources.stream().mapToLong(Block::byteSize).sum();
        for (int position = 0; position < fields.size(); position++) {
            join(position, sources);
        }
    }

    private ConcatenatedRows(ConcatenatedRows source, int[] order, int from, int to) {
        fields = source.fields;
        rows = to - from;
        source.coded.forEach((position, strings) -> coded.put(position, strings.gather(order, from, to)));
        source.plain.forEach((position, column) -> plain.put(position, column.gather(order, from, to)));
        byteSize = coded.values().stream()
                        .mapToLong(ConcatenatedRows::decodedBytes)
                        .sum()
                + plain.values().stream().mapToLong(Column::byteSize).sum();
    }

    /** A copy of the rows {@code order[from]} to {@code order[to - 1]}. */
    public ConcatenatedRows gather(int[] order, int from, int to) {
        return new ConcatenatedRows(this, order, from, to);
    }

    public List<Field> fields() {
        return fields;
    }

    public int rows() {
        return rows;
    }

    /** The memory that the rows would take as a block. */
    public long byteSize() {
        return byteSize;
    }

    /** Null unless the column is held so. Only a String that is not Nullable may be. */
    public @Nullable ColumnDictionary dictionary(int position) {
        return coded.get(position);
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

    private void join(int position, List<Block> sources) {
        List<Column> pieces =
                sources.stream().map(block -> block.column(position)).toList();
        DataType type = fields.get(position).type();
        ColumnDictionary dictionary = rows >= STRETCH_ROWS && type.baseType() == SimpleType.STRING && !type.isNullable()
                ? dictionaryOf(pieces)
                : null;
        if (dictionary != null) {
            coded.put(position, dictionary);
        } else if (pieces.size() == 1) {
            plain.put(position, pieces.get(0));
        } else {
            Column joined = type.newColumn();
            joined.reserveFor(pieces);
            pieces.forEach(piece -> joined.appendRange(piece, 0, piece.size()));
            plain.put(position, joined);
        }
    }

    /** Null if over half of the strings differ, and early if nearly all do. */
    private @Nullable ColumnDictionary dictionaryOf(List<Column> pieces) {
        ColumnDictionaryBuilder builder = new ColumnDictionaryBuilder(pieces.get(0), rows, rows / 2);
        for (Column piece : pieces) {
            for (int from = 0; from < piece.size(); from += STRETCH_ROWS) {
                if (!builder.add(piece, from, Math.min(piece.size(), from + STRETCH_ROWS))
                        || builder.entries() > STRETCH_ROWS + builder.rows() * HOPELESS_SHARE) {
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
