package io.shardgate.query.context;

import io.shardgate.block.Block;
import io.shardgate.block.BlockSource;
import io.shardgate.collapse.CollapseRule;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Select;
import io.shardgate.sql.ast.TableName;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** What a table's name stands for in one query. */
public sealed interface Relation {
    /** Rows in memory, as of a system table. */
    record InMemory(Block block) implements Relation {}

    /**
     * Parquet parts on this disk.
     *
     * @param files the older before the newer
     * @param shard the value of {@code _shard_num}
     */
    record Parts(List<ColumnDefinition> columns, List<PartFile> files, int shard, MergeRule mergeRule)
            implements Relation {
        public Parts(List<ColumnDefinition> columns, List<PartFile> files, int shard) {
            this(columns, files, shard, new MergeRule(List.of(), CollapseRule.NONE));
        }
    }

    /** What a table's merges make of rows with equal keys, and so what FINAL shows. */
    record MergeRule(List<Expression> sortKey, CollapseRule collapse) {}

    /**
     * One part's file.
     *
     * @param columns the table's current name for each column of the file, in the file's order, or an empty string if
     *     the table no longer has the column. A column of the table that is not listed reads as its default.
     */
    record PartFile(Path path, long rows, List<String> columns) {}

    /** A table whose rows are in {@code localTable} on each of {@code shards}, numbered from 1. */
    record Sharded(List<ColumnDefinition> columns, TableName localTable, List<Integer> shards, ShardReader reader)
            implements Relation {}

    /** Runs a query on one replica of a shard. */
    @FunctionalInterface
    interface ShardReader {
        /** The answer, or nothing if the shard is down and the settings allow leaving it out. */
        Optional<BlockSource> read(int shard, Select select);
    }
}
