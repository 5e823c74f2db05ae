package io.shardgate.query.plan;

import io.shardgate.block.Block;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.error.ShardgateException;
import io.shardgate.parquet.PartReader;
import io.shardgate.type.Field;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** Does the work of a {@link PartScanStep} in Java, where DuckDB would round a column or take too long to plan. */
record PartReadStep(List<Field> fields, List<String> fileColumns, List<Path> files, int shard) implements PlanStep {
    @Override
    public BlockCursor open(QueryExecution execution) {
        List<String> wanted = fileColumns.stream()
                .filter(name -> fields.stream().anyMatch(field -> field.name().equals(name)))
                .toList();
        return BlockCursor.chain(files.stream()
                        .map(file -> read(file, wanted, execution))
                        .iterator())
                .map(stored -> new Block(
                        fields,
                        fields.stream()
                                .map(field -> column(field, stored, wanted))
                                .toList(),
                        stored.rows()));
    }

    private BlockCursor read(Path file, List<String> wanted, QueryExecution execution) {
        try {
            PartReader reader = new PartReader(file, position -> wanted.contains(fileColumns.get(position)));
            execution.closeAtEnd(reader);
            return () -> {
                execution.checkDeadline();
                Block block = reader.next();
                if (block == null) {
                    reader.close();
                }
                return block;
            };
        } catch (IOException unreadable) {
            throw ShardgateException.of(unreadable);
        }
    }

    /** The only field that no part stores is the shard's number. */
    private Column column(Field field, Block stored, List<String> storedNames) {
        int position = storedNames.indexOf(field.name());
        if (position >= 0) {
            return stored.column(position);
        }
        long[] shards = new long[stored.rows()];
        Arrays.fill(shards, shard);
        return new LongColumn(shards);
    }
}
