package io.shardgate.block;

import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.column.NullableColumn;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import io.shardgate.type.NullableType;
import io.shardgate.type.SimpleType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/**
 * Carries a block's omitted values in extra columns, so that they stay with their rows when the block is split, queued
 * and joined. A mask is a UInt8 column that is 1 in the rows which omit the value. Its name is its column's after a NUL,
 * which is stored with pieces and must not change.
 */
public final class OmissionMasks {
    private static final String PREFIX = "\0";

    private OmissionMasks() {}

    /** Adds a mask for each column that some row omits. */
    public static Block attach(InputBlock input) {
        Block block = input.block();
        List<Field> fields = new ArrayList<>(block.fields());
        List<Column> columns = new ArrayList<>(block.columns());
        for (int i = 0; i < block.fields().size(); i++) {
            BitSet omitted = input.omitted().get(i);
            if (!omitted.isEmpty()) {
                long[] mask = new long[block.rows()];
                Arrays.setAll(mask, row -> omitted.get(row) ? 1 : 0);
                fields.add(new Field(PREFIX + block.fields().get(i).name(), SimpleType.UINT8));
                columns.add(new LongColumn(mask));
            }
        }
        return new Block(fields, columns, block.rows());
    }

    /** Takes the masks off, and makes each omitted value NULL where a type that is Nullable can stand for the column's. */
    public static Block toNulls(Block masked) {
        InputBlock input = split(masked);
        List<Field> fields = new ArrayList<>(input.block().fields());
        List<Column> columns = new ArrayList<>(input.block().columns());
        for (int i = 0; i < fields.size(); i++) {
            DataType type = fields.get(i).type();
            if (!input.omitted().get(i).isEmpty()
                    && !type.isNullable()
                    && type.baseType().canBeNullable()) {
                fields.set(i, fields.get(i).withType(new NullableType(type.baseType())));
                columns.set(
                        i, new NullableColumn(columns.get(i), input.omitted().get(i)));
            }
        }
        return new Block(fields, columns, masked.rows());
    }

    /** Takes the masks off again. */
    public static InputBlock split(Block masked) {
        Block block = masked.withoutColumns(name -> name.startsWith(PREFIX));
        if (block.fields().size() == masked.fields().size()) {
            return InputBlock.complete(block);
        }
        List<BitSet> omitted = new ArrayList<>();
        for (Field field : block.fields()) {
            BitSet rows = new BitSet(0);
            int position = masked.indexOf(PREFIX + field.name());
            for (int row = 0; position >= 0 && row < block.rows(); row++) {
                rows.set(row, ((LongColumn) masked.column(position)).get(row) != 0);
            }
            omitted.add(rows);
        }
        return new InputBlock(block, omitted);
    }
}
