package io.shardgate.query.context;

import io.shardgate.block.Block;
import io.shardgate.block.BlockSource;
import io.shardgate.collapse.CollapseRule;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.OrdinaryView;
import io.shardgate.schema.Table;
import io.shardgate.schema.column.PartLayout;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Select;
import io.shardgate.sql.ast.TableName;
import io.shardgate.type.Field;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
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
     * Rows that are too many for memory, such as those of the query log.
     *
     * @param scan returns at least the rows that meet all the conditions
     */
    record Streamed(List<Field> fields, Function<List<Expression>, Iterator<Block>> scan) implements Relation {}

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
     * @param shard the value of {@code _shard_num}
     */
    record Parts(List<ColumnDefinition> columns, PartSelector files, int shard, MergeRule mergeRule)
            implements Relation {}

    /** Chooses the parts that a scan reads. */
    @FunctionalInterface
    interface PartSelector {
        /** Returns at least the parts with a row that meets all the conditions, each partition's from its oldest. */
        List<PartFile> select(List<Expression> conditions);
    }

    /** How the table's engine collapses rows with equal sorting keys in a merge, which FINAL reproduces. */
    record MergeRule(List<Expression> sortKey, CollapseRule collapse) {
        public static MergeRule of(LocalTable table) {
            return new MergeRule(table.engine().sortKey(table.definition().storage()), table.collapse());
        }
    }

    /**
     * One part's file.
     *
     * @param epoch the epoch of the shard weights in which its rows were stored
     * @param committedAt the value of {@code now()} in the default of a column that the part lacks
     */
    record PartFile(Path path, long rows, PartLayout layout, String partitionId, int epoch, Instant committedAt) {}

    /**
     * A table whose rows are in {@code localTable} on each of {@code shards}, numbered from 1.
     *
     * @param movedKeys present if FINAL must collapse the rows of all shards together
     */
    record Sharded(
            List<ColumnDefinition> columns,
            TableName localTable,
            List<Integer> shards,
            ShardReader reader,
            Optional<MovedKeys> movedKeys)
            implements Relation {
        public Sharded(List<ColumnDefinition> columns, TableName localTable, List<Integer> shards, ShardReader reader) {
            this(columns, localTable, shards, reader, Optional.empty());
        }
    }

    /**
     * How to collapse a table whose keys may each be on several shards, because the shard weights have changed.
     *
     * @param columns the columns of the local table
     * @param isAtOwner decides between a key's rows of one epoch on several shards. Those for which it is 1 are newer.
     */
    record MovedKeys(List<ColumnDefinition> columns, MergeRule mergeRule, Expression isAtOwner) {}

    /** Runs a query on one replica of a shard. */
    @FunctionalInterface
    interface ShardReader {
        /** Returns the shard's result, or nothing if the shard is down and the settings allow skipping it. */
        Optional<BlockSource> read(int shard, Select select);
    }
}
