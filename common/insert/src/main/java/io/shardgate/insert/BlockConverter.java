package io.shardgate.insert;

import io.shardgate.block.Block;
import io.shardgate.block.ColumnInterleaver;
import io.shardgate.block.InputBlock;
import io.shardgate.column.Column;
import io.shardgate.column.NullableColumn;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.cast.InsertCast;
import io.shardgate.schema.Table;
import io.shardgate.schema.column.DefaultValueFiller;
import io.shardgate.schema.column.TableColumns;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** Gives rows a table's types, exactly or not at all. A NULL that its column cannot hold counts as omitted. */
public final class BlockConverter {
    private BlockConverter() {}

    /** Matches by name, and refuses a column that the table lacks. */
    public static InputBlock byName(Block block, Table table) {
        TableColumns columns = table.columns();
        if (block.fields().equals(columns.fields())) {
            return InputBlock.complete(block);
        }
        columns.checkHasAll(block.fields(), table.name());
        List<Field> targets = block.fields().stream()
                .map(field -> columns.fields().get(columns.positionOf(field.name())))
                .toList();
        return byPosition(block, targets, 0);
    }

    /** @param rowsBefore how many rows of the insert came before this block, for errors */
    static InputBlock byPosition(Block block, List<Field> targets, long rowsBefore) {
        List<Column> columns = new ArrayList<>();
        List<BitSet> omitted = new ArrayList<>();
        for (int i = 0; i < targets.size(); i++) {
            Field target = targets.get(i);
            DataType from = block.fields().get(i).type();
            BitSet nulls = block.column(i) instanceof NullableColumn nullable
                            && !target.type().isNullable()
                    ? nullable.nulls()
                    : new BitSet(0);
            try {
                columns.add(convert(block.column(i), from, target.type(), nulls));
            } catch (ShardgateException misfit) {
                throw locate(misfit, target, nulls, rowsBefore);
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

    private static ShardgateException locate(ShardgateException misfit, Field target, BitSet omitted, long rowsBefore) {
        ShardgateException located = misfit.withDetail("column", target.name());
        String place = "Column " + target.name();
        if (misfit.details().get("row") instanceof Number amongPresent) {
            int row = -1;
            for (int left = amongPresent.intValue(); left > 0; left--) {
                row = omitted.nextClearBit(row + 1);
            }
            located = located.withDetail("row", rowsBefore + row + 1);
            place = "Row " + (rowsBefore + row + 1) + ", column " + target.name();
        }
        return located.withMessage(place + ": " + misfit.message());
    }
}
