package io.shardgate.insert;

import io.shardgate.block.Block;
import io.shardgate.block.ColumnInterleaver;
import io.shardgate.block.InputBlock;
import io.shardgate.column.Column;
import io.shardgate.column.NullableColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.cast.InsertCast;
import io.shardgate.schema.Table;
import io.shardgate.schema.column.DefaultValueFiller;
import io.shardgate.schema.column.TableColumns;
import io.shardgate.settings.InsertSettings;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * Casts rows to a table's column types, and refuses a value that would not be exact. A NULL for a column that is not
 * Nullable counts as an omitted value, unless {@code insert_null_as_default} is off.
 */
public final class BlockConverter {
    private BlockConverter() {}

    /** Matches the block's columns to the table's by name, and refuses a column that the table lacks. */
    public static InputBlock byName(Block block, Table table) {
        TableColumns columns = table.columns();
        if (block.fields().equals(columns.fields())) {
            return InputBlock.complete(block);
        }
        columns.checkHasAll(block.fields(), table.name());
        List<Field> targets = block.fields().stream()
                .map(field -> columns.inputFields().get(columns.inputPositionOf(field.name())))
                .toList();
        return byPosition(block, targets, 0, /* nullIsOmitted= */ true);
    }

    /**
     * Casts each column to the target at its position.
     *
     * @param rowsBefore how many rows of the insert came before this block, for the row numbers in errors
     */
    static InputBlock byPosition(Block block, List<Field> targets, long rowsBefore, boolean nullIsOmitted) {
        List<Column> columns = new ArrayList<>();
        List<BitSet> omitted = new ArrayList<>();
        for (int i = 0; i < targets.size(); i++) {
            Field target = targets.get(i);
            DataType from = block.fields().get(i).type();
            BitSet nulls = block.column(i) instanceof NullableColumn nullable
                            && !target.type().isNullable()
                    ? nullable.nulls()
                    : new BitSet(0);
            if (!nullIsOmitted && !nulls.isEmpty()) {
                throw withLocation(nullRefused(target, nulls.nextSetBit(0)), target, new BitSet(0), rowsBefore);
            }
            try {
                columns.add(convert(block.column(i), from, target.type(), nulls));
            } catch (ShardgateException failure) {
                throw withLocation(failure, target, nulls, rowsBefore);
            }
            omitted.add(nulls);
        }
        return new InputBlock(new Block(targets, columns, block.rows()), omitted);
    }

    private static Column convert(Column column, DataType from, DataType to, BitSet omitted) {
        if (!(column instanceof NullableColumn nullable) || to.isNullable()) {
            return InsertCast.cast(column, from, to);
        }
        int[] present = ColumnInterleaver.complement(omitted, column.size());
        Column zeros = DefaultValueFiller.ofType(to, column.size() - present.length);
        return present.length == 0
                ? zeros
                : ColumnInterleaver.interleave(
                        to,
                        omitted,
                        zeros,
                        InsertCast.cast(nullable.values().gather(present, 0, present.length), from.baseType(), to));
    }

    private static ShardgateException nullRefused(Field target, int row) {
        return ErrorCode.CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN
                .exception("NULL does not fit " + target.type() + ". Make it Nullable, or set "
                        + InsertSettings.NULL_AS_DEFAULT.name() + "=1")
                .withDetail("row", row + 1)
                .withDetail("value", "NULL");
    }

    private static ShardgateException withLocation(
            ShardgateException failure, Field target, BitSet omitted, long rowsBefore) {
        ShardgateException located = failure.withDetail("column", target.name());
        String place = "Column " + target.name();
        if (failure.details().get("row") instanceof Number amongPresent) {
            int row = -1;
            for (int left = amongPresent.intValue(); left > 0; left--) {
                row = omitted.nextClearBit(row + 1);
            }
            located = located.withDetail("row", rowsBefore + row + 1);
            place = "Row " + (rowsBefore + row + 1) + ", column " + target.name();
        }
        return located.withMessage(place + ": " + failure.message());
    }
}
