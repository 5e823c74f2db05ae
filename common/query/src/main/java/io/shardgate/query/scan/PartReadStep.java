package io.shardgate.query.scan;

import io.shardgate.block.Block;
import io.shardgate.column.Column;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.parquet.PartReader;
import io.shardgate.query.context.Relation.PartFile;
import io.shardgate.query.plan.BlockCursor;
import io.shardgate.query.plan.PlanStep;
import io.shardgate.query.plan.QueryExecution;
import io.shardgate.query.plan.StepMemoryLimit;
import io.shardgate.type.Field;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;

/**
 * Reads parts in Java, in their order. It is for columns that must be computed or that DuckDB would round, and for parts
 * that differ too much for one statement.
 */
record PartReadStep(PartScan scan, List<PartFile> files) implements PlanStep {
    @Override
    public List<Field> fields() {
        return scan.fields();
    }

    @Override
    public BlockCursor open(QueryExecution execution) {
        return BlockCursor.chain(
                files.stream().map(file -> read(file, execution)).iterator());
    }

    private BlockCursor read(PartFile file, QueryExecution execution) {
        List<Field> wanted = scan.storedFields();
        List<Integer> positions = file.layout().positionsFor(wanted);
        return open(file.path(), positions, execution).map(stored -> {
            Block rows = file.layout()
                    .read(
                            wanted,
                            position -> stored.column(Collections.binarySearch(positions, position)),
                            stored.rows(),
                            file.committedAt(),
                            StepMemoryLimit::check);
            return new Block(
                    fields(),
                    fields().stream().map(field -> column(field, file, rows)).toList(),
                    rows.rows());
        });
    }

    private static BlockCursor open(Path file, List<Integer> positions, QueryExecution execution) {
        try {
            PartReader reader = new PartReader(file, position -> Collections.binarySearch(positions, position) >= 0);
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

    private Column column(Field field, PartFile file, Block rows) {
        PartVirtualColumn virtual = scan.virtual().get(field.name());
        return virtual == null
                ? rows.column(field.name())
                : ColumnLoops.repeat(virtual.valueIn(file, scan.shard()), rows.rows());
    }
}
