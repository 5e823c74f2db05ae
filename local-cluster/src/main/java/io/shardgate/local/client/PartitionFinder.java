package io.shardgate.local.client;

import io.shardgate.block.Block;
import io.shardgate.block.InputBlock;
import io.shardgate.block.RowGrouping;
import io.shardgate.insert.BlockConverter;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Table;
import io.shardgate.schema.column.DefaultValueFiller;
import io.shardgate.type.Field;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Tells which partition each row of a chunk will land in, with the server's own code.
 *
 * @param table the one that is inserted into, whose defaults are filled first
 */
record PartitionFinder(Table table, LocalTable storage) {
    /** The partitions are numbered as they first appear, so the same rows always get the same numbers. */
    RowGrouping of(InputBlock rows) {
        if (storage.definition().storage().partitionBy().isEmpty()) {
            return asOne(rows);
        }
        Block filled = DefaultValueFiller.preview(table.columns(), rows);
        List<Field> known = filled.fields().stream()
                .filter(field -> storage.columns().inputPositionOf(field.name()) >= 0)
                .toList();
        Block sent = new Block(
                known, known.stream().map(field -> filled.column(field.name())).toList(), filled.rows());
        Block stored = DefaultValueFiller.preview(storage.columns(), BlockConverter.byName(sent, storage));
        return storage.partitionKey().split(stored, Integer.MAX_VALUE).groups();
    }

    static RowGrouping asOne(InputBlock rows) {
        return new RowGrouping(new int[rows.block().rows()], 1);
    }

    /** The rows of the partitions from {@code from} up to {@code to}, in their order. */
    static InputBlock select(InputBlock rows, RowGrouping partitions, int from, int to) {
        int[] chosen = IntStream.range(0, rows.block().rows())
                .filter(row -> partitions.groupOf(row) >= from && partitions.groupOf(row) < to)
                .toArray();
        return new InputBlock(
                rows.block().gather(chosen, 0, chosen.length),
                rows.omitted().stream().map(omitted -> gather(omitted, chosen)).toList());
    }

    private static BitSet gather(BitSet rows, int[] chosen) {
        BitSet gathered = new BitSet();
        IntStream.range(0, chosen.length).filter(i -> rows.get(chosen[i])).forEach(gathered::set);
        return gathered;
    }
}
