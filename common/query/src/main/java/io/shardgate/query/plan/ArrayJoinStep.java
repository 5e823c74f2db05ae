package io.shardgate.query.plan;

import io.shardgate.block.Block;
import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.TupleColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.query.expression.NamedExpression;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import io.shardgate.type.MapType;
import io.shardgate.type.TupleType;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * ARRAY JOIN and {@code arrayJoin}: gives one row for each array element. The input's columns from {@code firstArray}
 * on are arrays or maps of equal length, and each is replaced by its element.
 *
 * @param keepsEmpty whether an empty array gives one row with a default element, as in LEFT ARRAY JOIN
 */
public record ArrayJoinStep(PlanStep input, List<Field> fields, int firstArray, boolean keepsEmpty)
        implements PlanStep {
    private static final int BLOCK_ROWS = 8192;
    private static final long BLOCK_BYTES = 4 << 20;

    public static PlanStep of(
            PlanStep rows, List<NamedExpression> kept, List<NamedExpression> arrays, boolean keepsEmpty) {
        PlanStep input = ProjectStep.of(
                rows, Stream.concat(kept.stream(), arrays.stream()).toList());
        List<Field> fields = new ArrayList<>(input.fields());
        for (int i = kept.size(); i < fields.size(); i++) {
            fields.set(
                    i, new Field(fields.get(i).name(), elementOf(fields.get(i).type())));
        }
        return new ArrayJoinStep(input, fields, kept.size(), keepsEmpty);
    }

    public static DataType elementOf(DataType type) {
        if (type instanceof ArrayType array) {
            return array.element();
        }
        if (type instanceof MapType map) {
            return new TupleType(List.of(map.key(), map.value()), List.of("keys", "values"));
        }
        throw ErrorCode.TYPE_MISMATCH.exception("ARRAY JOIN and arrayJoin take arrays and maps, not " + type);
    }

    @Override
    public BlockCursor open(QueryExecution execution) {
        BlockCursor blocks = input.open(execution);
        return BlockCursor.chain(Stream.generate(blocks::next)
                .takeWhile(Objects::nonNull)
                .<BlockCursor>map(block -> new Expansion(this, block, execution))
                .iterator());
    }

    /**
     * Expands one input block into several bounded blocks, since its arrays may hold far more elements than it has
     * rows.
     */
    private static final class Expansion implements BlockCursor {
        private final ArrayJoinStep plan;
        private final Block block;
        private final QueryExecution execution;
        private final List<ListColumn> arrays;
        private final List<Column> elements;
        private int row;
        private int element;

        Expansion(ArrayJoinStep plan, Block block, QueryExecution execution) {
            this.plan = plan;
            this.block = block;
            this.execution = execution;
            arrays = block.columns().stream()
                    .skip(plan.firstArray())
                    .map(ListColumn.class::cast)
                    .toList();
            elements = arrays.stream()
                    .map(array -> array.children().size() == 1 ? array.child(0) : new TupleColumn(array.children()))
                    .toList();
        }

        @Override
        public @Nullable Block next() {
            execution.checkDeadline();
            List<Column> columns = Block.newColumns(plan.fields());
            int rows = 0;
            for (long bytes = 0; row < block.rows() && rows < BLOCK_ROWS && bytes < BLOCK_BYTES; ) {
                int length = length();
                if (length > 0 || plan.keepsEmpty()) {
                    bytes = append(columns, length);
                    rows++;
                }
                if (++element >= length) {
                    element = 0;
                    row++;
                }
            }
            return rows == 0 ? null : new Block(plan.fields(), columns, rows);
        }

        /** Appends the row of the current element, and returns the total size of the columns in bytes. */
        private long append(List<Column> columns, int length) {
            long bytes = 0;
            for (int i = 0; i < columns.size(); i++) {
                if (i < plan.firstArray()) {
                    columns.get(i).appendRange(block.column(i), row, row + 1);
                } else if (length == 0) {
                    plan.fields().get(i).type().appendDefault(columns.get(i));
                } else {
                    ListColumn array = arrays.get(i - plan.firstArray());
                    int at = array.start(row) + element;
                    columns.get(i).appendRange(elements.get(i - plan.firstArray()), at, at + 1);
                }
                bytes += columns.get(i).byteSize();
            }
            return bytes;
        }

        private int length() {
            int length = arrays.get(0).end(row) - arrays.get(0).start(row);
            for (int i = 1; i < arrays.size(); i++) {
                ListColumn array = arrays.get(i);
                if (array.end(row) - array.start(row) != length) {
                    throw ErrorCode.SIZES_OF_ARRAYS_DONT_MATCH.exception(
                            "The arrays of one ARRAY JOIN differ in length");
                }
            }
            return length;
        }
    }
}
