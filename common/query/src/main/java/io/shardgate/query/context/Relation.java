package io.shardgate.query.context;

import io.shardgate.block.Block;
import io.shardgate.block.BlockSource;
import io.shardgate.collapse.CollapseRule;
import io.shardgate.schema.OrdinaryView;
import io.shardgate.schema.Table;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Select;
import io.shardgate.sql.ast.TableName;
import io.shardgate.type.Field;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** The rows that a table's name stands for in one query: a block in memory, local parts, shards, or a query. */
public sealed interface Relation {

    /** Returns the relation for a table's name, given the way to read its stored columns. */
    static Relation of(Table table, Supplier<Relation> stored) {
        if (table instanceof OrdinaryView view) {
            return new View(
                    view.select(),
                    view.definition().columns().stream()
                            .map(ColumnDefinition::field)
                            .toList());
        }
        Map<String, Expression> aliases = table.columns().aliases();
        return aliases.isEmpty() ? stored.get() : new WithAliases(stored.get(), aliases);
    }
    /**
     * Rows in memory, such as those of a system table or a materialized view's input.
     *
     * @param hidden the columns that {@code *} leaves out
     */
    record InMemory(Block block, Set<String> hidden) implements Relation {
        public InMemory(Block block) {
            this(block, Set.of());
        }
    }

    /**
     * Stored rows with the ALIAS columns of their table.
     *
     * @param aliases the expression of each, over the stored columns
     */
    record WithAliases(Relation stored, Map<String, Expression> aliases) implements Relation {}

    /**
     * An ordinary view.
     *
     * @param columns the columns that it was created with, which are found in the query's result by their names
     */
    record View(Select select, List<Field> columns) implements Relation {}

    /**
     * Parquet parts on this node's disk.
     *
     * @param files ordered from the oldest to the newest
     * @param shard the value of {@code _shard_num}
     */
    record Parts(List<ColumnDefinition> columns, List<PartFile> files, int shard, MergeRule mergeRule)
            implements Relation {
        public Parts(List<ColumnDefinition> columns, List<PartFile> files, int shard) {
            this(columns, files, shard, new MergeRule(List.of(), CollapseRule.NONE));
        }
    }

    /** How the table's engine collapses rows with equal sorting keys in a merge, which FINAL reproduces. */
    record MergeRule(List<Expression> sortKey, CollapseRule collapse) {}

    /**
     * One part's file.
     *
     * @param columns the table's current name for each column of the file, in the file's order, or an empty string if
     *     the table no longer has the column. A column of the table that is not listed reads as its default.
     * @param stored the columns as the file has them
     */
    record PartFile(Path path, long rows, List<String> columns, List<Field> stored) {}

    /** A table whose rows are in {@code localTable} on each of {@code shards}, numbered from 1. */
    record Sharded(List<ColumnDefinition> columns, TableName localTable, List<Integer> shards, ShardReader reader)
            implements Relation {}

    /** Runs a query on one replica of a shard. */
    @FunctionalInterface
    interface ShardReader {
        /** Returns the shard's result, or nothing if the shard is down and the settings allow skipping it. */
        Optional<BlockSource> read(int shard, Select select);
    }
}
