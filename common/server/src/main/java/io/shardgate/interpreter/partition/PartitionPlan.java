package io.shardgate.interpreter.partition;

import io.shardgate.error.ErrorCode;
import io.shardgate.protocol.PartitionRequest;
import io.shardgate.protocol.PartitionRequest.Kind;
import io.shardgate.schema.DistributedTable;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.PartitionCompatibility;
import io.shardgate.schema.Schema;
import io.shardgate.schema.engine.TableEngine;
import io.shardgate.settings.PartitionSettings;
import io.shardgate.settings.Settings;
import io.shardgate.sql.ast.PartitionCommand;
import io.shardgate.sql.ast.PartitionSelector;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.ast.TableName;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One command on partitions, checked against the schema.
 *
 * @param table the table that gets the rows, or the only table that the command has
 * @param source the table that the rows come from, or else {@code table}
 * @param partition the partition's ID, or null for all partitions
 */
public record PartitionPlan(
        Kind kind,
        LocalTable table,
        LocalTable source,
        @Nullable String partition) {
    /** The engines whose rows are only right if all those with one key are on one shard. */
    private static final Set<TableEngine.Family> PLACED_BY_KEY = Set.of(
            TableEngine.Family.REPLACING, TableEngine.Family.COLLAPSING, TableEngine.Family.VERSIONED_COLLAPSING);

    /** Checks all the statement's commands, so that none runs if a later one is refused. It needs no cluster. */
    public static List<PartitionPlan> allOf(
            Statement.AlterPartitions alter, Schema schema, String database, Settings settings) {
        LocalTable named = partitioned(schema, alter.table().inDatabase(database));
        List<PartitionPlan> plans = alter.commands().stream()
                .map(command -> of(command, named, schema, database))
                .toList();
        plans.forEach(plan -> plan.check(schema, settings));
        return plans;
    }

    /** Throws if rows would end up on other shards than the table's sharding key picks, where that gives wrong results. */
    public void checkPlacement(Schema schema) {
        if (!PLACED_BY_KEY.contains(table.engine().family())) {
            return;
        }
        List<String> wanted = shardingKeys(table, schema)
                .filter(each ->
                        each.shardingKey().filter(key -> !key.usesRandomness()).isPresent())
                .map(DistributedTable::shardingKeyText)
                .toList();
        List<String> found = shardingKeys(source, schema)
                .map(DistributedTable::shardingKeyText)
                .toList();
        if (!wanted.isEmpty() && !found.isEmpty() && Collections.disjoint(wanted, found)) {
            throw ErrorCode.BAD_ARGUMENTS.exception(
                    "The rows of " + source.name() + " are sharded by " + found.get(0) + ", and those of "
                            + table.name() + " by " + wanted.get(0)
                            + ". Parts stay on their shard, so rows with one key would not meet there. Give both Distributed tables the same sharding key, or use INSERT … SELECT");
        }
    }

    PartitionRequest.Command command() {
        return new PartitionRequest.Command(kind, table.id(), source.id(), partition);
    }

    boolean hasSource() {
        return kind == Kind.ATTACH_FROM || kind == Kind.REPLACE || kind == Kind.MOVE;
    }

    private static Stream<DistributedTable> shardingKeys(LocalTable table, Schema schema) {
        return schema.all(DistributedTable.class).stream()
                .filter(each -> each.localTable().equals(table.name())
                        && each.shardingKey().isPresent());
    }

    private static PartitionPlan of(PartitionCommand command, LocalTable named, Schema schema, String database) {
        String partition = idOf(command.partition(), named);
        if (command instanceof PartitionCommand.AttachFrom attach) {
            return new PartitionPlan(
                    Kind.ATTACH_FROM, named, partitioned(schema, attach.source().inDatabase(database)), partition);
        }
        if (command instanceof PartitionCommand.Replace replace) {
            return new PartitionPlan(
                    Kind.REPLACE, named, partitioned(schema, replace.source().inDatabase(database)), partition);
        }
        if (command instanceof PartitionCommand.Move move) {
            return new PartitionPlan(
                    Kind.MOVE, partitioned(schema, move.target().inDatabase(database)), named, partition);
        }
        Kind kind;
        if (command instanceof PartitionCommand.Drop) {
            kind = Kind.DROP;
        } else if (command instanceof PartitionCommand.Detach) {
            kind = Kind.DETACH;
        } else {
            kind = command instanceof PartitionCommand.Attach ? Kind.ATTACH : Kind.DROP_DETACHED;
        }
        return new PartitionPlan(kind, named, named, partition);
    }

    /** Returns the ID of the partition that a statement names, or null for all of them. */
    public static @Nullable String idOf(PartitionSelector selector, LocalTable table) {
        if (selector instanceof PartitionSelector.ByValue byValue) {
            return table.partitionKey().idOf(byValue.value());
        }
        if (selector instanceof PartitionSelector.ById byId && !byId.id().matches("[0-9A-Za-z-]{1,160}")) {
            throw ErrorCode.INVALID_PARTITION_VALUE.exception("No partition can have the ID "
                    + SqlPrinter.quoteString(byId.id()) + ". system.parts lists the IDs in partition_id");
        }
        return selector instanceof PartitionSelector.ById byId ? byId.id() : null;
    }

    private static LocalTable partitioned(Schema schema, TableName name) {
        if (schema.table(name) instanceof DistributedTable table) {
            throw ErrorCode.NOT_IMPLEMENTED.exception(
                    "Table " + name + " is Distributed and has no parts. Name " + table.localTable());
        }
        return schema.storageOf(name);
    }

    private void check(Schema schema, Settings settings) {
        if (kind == Kind.DROP && partition != null) {
            return;
        }
        if (!schema.isFormat2()) {
            throw ErrorCode.SUPPORT_IS_DISABLED.exception(
                    "Only DROP of one partition works until every process has been upgraded."
                            + " Finish the upgrade first: /actuator/health names the processes that the cluster waits for");
        }
        checkEngine(table);
        checkEngine(source);
        if (partition == null && (kind == Kind.REPLACE || kind == Kind.MOVE)) {
            throw ErrorCode.SUPPORT_IS_DISABLED.exception(
                    kind + " takes one partition. PARTITION ALL is for DROP, DETACH and ATTACH");
        }
        if (kind == Kind.DROP_DETACHED && !settings.get(PartitionSettings.ALLOW_DROP_DETACHED)) {
            throw ErrorCode.SUPPORT_IS_DISABLED.exception("DROP DETACHED PARTITION deletes rows for good, and needs "
                    + PartitionSettings.ALLOW_DROP_DETACHED.name() + " = 1");
        }
        if (kind == Kind.MOVE && source.engine().replicated() != table.engine().replicated()) {
            throw ErrorCode.NOT_IMPLEMENTED.exception(
                    "Only one of " + source.name() + " and " + table.name()
                            + " is Replicated, so a move between them could not be atomic. Use ATTACH PARTITION … FROM, and then DROP PARTITION");
        }
        PartitionCompatibility.check(source, table);
    }

    private static void checkEngine(LocalTable table) {
        TableEngine.Family family = table.engine().family();
        if (family == TableEngine.Family.NULL || family == TableEngine.Family.UNSORTED) {
            throw ErrorCode.NOT_IMPLEMENTED.exception("Table " + table.name() + " has the engine "
                    + table.definition().storage().engine() + ", which has no partitions");
        }
    }
}
