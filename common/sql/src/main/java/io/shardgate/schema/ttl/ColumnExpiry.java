package io.shardgate.schema.ttl;

import io.shardgate.block.Block;
import io.shardgate.block.ColumnInterleaver;
import io.shardgate.column.Column;
import io.shardgate.schema.column.DefaultValueFiller;
import io.shardgate.schema.column.TableColumns;
import io.shardgate.type.Field;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Set;

/**
 * The columns that have the same TTL. They go back to their defaults together, which keeps the arrays of a Nested
 * column at one size.
 */
record ColumnExpiry(ExpiryTime time, Set<String> names, TableColumns columns) {
    Block resetExpired(Block rows, Instant now) {
        long[] seconds = time.secondsOf(rows);
        BitSet expired = new BitSet(seconds.length);
        for (int row = 0; row < seconds.length; row++) {
            expired.set(row, seconds[row] <= now.getEpochSecond());
        }
        if (expired.isEmpty()) {
            return rows;
        }
        // A mutation's rows may also have columns that the table has lost.
        int stored = columns.fields().size();
        Block rest = new Block(columns.fields(), rows.columns().subList(0, stored), rows.rows())
                .withoutColumns(names::contains)
                .gather(expired.stream().toArray(), 0, expired.cardinality());
        int[] kept = ColumnInterleaver.complement(expired, rows.rows());
        List<Column> result = new ArrayList<>(rows.columns());
        for (int i = 0; i < stored; i++) {
            Field field = rows.fields().get(i);
            if (names.contains(field.name())) {
                Column defaults = new TolerantEvaluator(
                                field.type(),
                                some -> DefaultValueFiller.addColumns(columns, some, now)
                                        .column(field.name()))
                        .evaluate(rest);
                result.set(
                        i,
                        ColumnInterleaver.interleave(
                                field.type(), expired, defaults, rows.column(i).gather(kept, 0, kept.length)));
            }
        }
        return new Block(rows.fields(), result, rows.rows());
    }
}
