package io.shardgate.sql.ast;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The syntax tree of one statement. Its settings map names to unquoted values. */
public sealed interface Statement {
    /** A SELECT. The format is empty if the statement has no FORMAT clause. */
    record Query(Select select, Map<String, String> settings, String format) implements Statement {}

    /**
     * An insert whose rows follow it. {@code VALUES} is the format {@code Values}. An empty column list means all
     * columns.
     */
    record InsertData(TableName table, List<InsertColumn> columns, Map<String, String> settings, String format)
            implements Statement {}

    /** An insert from a query. The settings include those written before the query and those written after it. */
    record InsertSelect(TableName table, List<InsertColumn> columns, Map<String, String> settings, Select select)
            implements Statement {}

    /** A statement that ends with a SETTINGS clause, and has no settings of its own to put them in. */
    record WithSettings(Statement statement, Map<String, String> settings) implements Statement {}

    record SetSettings(Map<String, String> settings) implements Statement {}

    record Use(String database) implements Statement {}

    record Describe(TableName table, Map<String, String> settings, String format) implements Statement, OnTable {}

    record Exists(TableName table, String format) implements Statement, OnTable {}

    record ShowCreate(TableName table, String format) implements Statement, OnTable {}

    /** The pattern {@code like} is {@code %} if the statement gives none. */
    record ShowDatabases(String like, String format) implements Statement {}

    record ShowTables(String database, boolean full, String like, String format) implements Statement {}

    /** A statement that may say {@code ON CLUSTER}. The cluster is empty if it does not. */
    sealed interface OnCluster extends Statement {
        String cluster();
    }

    /** A statement that is about one table. A few are about all tables if they name none. */
    sealed interface OnTable extends Statement {
        @Nullable
        TableName table();
    }

    /** A statement that changes the schema. */
    sealed interface Ddl extends OnCluster {}

    record CreateDatabase(String database, boolean ifNotExists, String cluster) implements Ddl {}

    record DropDatabase(String database, boolean ifExists, String cluster, boolean sync) implements Ddl {}

    record RenameDatabase(String database, boolean ifExists, String newName, String cluster) implements Ddl {}

    /** What a CREATE statement does about a table that already has its name. */
    enum CreateMode {
        /** It fails. */
        CREATE,
        IF_NOT_EXISTS,
        OR_REPLACE,
        /** It replaces the table, and fails if there is none. */
        REPLACE
    }

    /** @param like the table after {@code AS} */
    record CreateTable(
            TableName table,
            CreateMode mode,
            String cluster,
            List<ColumnDefinition> columns,
            List<TableElement> elements,
            @Nullable TableName like,
            @Nullable StorageDefinition storage,
            String comment)
            implements Ddl, OnTable {
        public CreateTable withColumns(List<ColumnDefinition> changed) {
            return new CreateTable(table, mode, cluster, changed, elements, like, storage, comment);
        }
    }

    /** {@code CREATE TABLE … AS SELECT}. If {@code empty}, the query gives only the columns, and no rows. */
    record CreateTableAsSelect(CreateTable create, Select select, boolean empty) implements OnCluster {
        @Override
        public String cluster() {
            return create.cluster();
        }
    }

    /** A materialized view, with either a {@code target} or its own {@code storage}. */
    record CreateView(
            TableName view,
            CreateMode mode,
            String cluster,
            @Nullable TableName target,
            List<ColumnDefinition> columns,
            List<TableElement> elements,
            @Nullable StorageDefinition storage,
            boolean populate,
            Select select,
            String comment)
            implements Ddl {}

    /** A view that is not materialized. */
    record CreateOrdinaryView(
            TableName view,
            CreateMode mode,
            String cluster,
            List<ColumnDefinition> columns,
            Select select,
            String comment)
            implements Ddl {}

    /**
     * {@code DROP TABLE} or {@code DROP VIEW}.
     *
     * @param onlyView whether the statement says DROP VIEW, which must not drop a table
     * @param sync whether it says SYNC or NO DELAY
     */
    record DropTable(List<TableName> tables, boolean ifExists, String cluster, boolean onlyView, boolean sync)
            implements Ddl {
        public DropTable(TableName table, boolean ifExists, String cluster, boolean onlyView, boolean sync) {
            this(List.of(table), ifExists, cluster, onlyView, sync);
        }

        public DropTable(TableName table, boolean ifExists, String cluster) {
            this(table, ifExists, cluster, false, false);
        }
    }

    record RenameTables(List<Renaming> renamings, String cluster) implements Ddl {}

    record Renaming(TableName from, TableName to, boolean ifExists) {}

    record ExchangeTables(List<Exchange> exchanges, String cluster) implements Ddl {}

    record Exchange(TableName first, TableName second) {}

    /** A table stays detached across restarts, with or without PERMANENTLY. */
    record DetachTable(TableName table, boolean ifExists, String cluster, boolean onlyView) implements Ddl, OnTable {}

    record AttachTable(TableName table, boolean ifNotExists, String cluster) implements Ddl, OnTable {}

    /** The UUID is empty if the statement gives none. */
    record UndropTable(TableName table, String uuid, String cluster) implements Ddl, OnTable {}

    /** {@code ALTER TABLE}, or one of its short forms: CREATE INDEX, DROP INDEX, DELETE FROM and UPDATE. */
    record AlterTable(TableName table, String cluster, List<Alteration> alterations) implements Ddl, OnTable {
        public List<MutationCommand> mutations() {
            return alterations.stream()
                    .filter(Alteration.Mutate.class::isInstance)
                    .map(alteration -> ((Alteration.Mutate) alteration).command())
                    .toList();
        }
    }

    /**
     * @param where a condition on the columns of {@code system.mutations}
     * @param test whether the statement says TEST, and so only lists the mutations
     */
    record KillMutation(String cluster, Expression where, boolean test, String format) implements OnCluster {}

    /** Whether a KILL waits for its queries to end, does not wait, or only lists them. */
    enum KillMode {
        SYNC,
        ASYNC,
        TEST
    }

    /** @param where a condition on the columns of {@code system.processes} */
    record KillQuery(String cluster, Expression where, KillMode mode, String format) implements OnCluster {}

    record Truncate(TableName table, boolean ifExists, String cluster) implements Ddl, OnTable {}

    record AlterPartitions(TableName table, String cluster, List<PartitionCommand> commands)
            implements OnCluster, OnTable {}

    record Optimize(TableName table, String cluster, PartitionSelector partition, boolean isFinal)
            implements OnCluster, OnTable {}

    /** {@code SYSTEM STOP} or {@code START [TTL] MERGES}, for all tables if none is named. */
    record SwitchMerges(@Nullable TableName table, String cluster, boolean stop, boolean onlyTtl)
            implements OnCluster, OnTable {}

    record FlushDistributed(TableName table, String cluster) implements OnCluster, OnTable {}

    /** {@code SYSTEM FLUSH LOGS} or {@code ASYNC INSERT QUEUE}, for any tables. */
    record FlushBuffers(String cluster) implements OnCluster {}

    /** {@code SYSTEM STOP} or {@code START DISTRIBUTED SENDS}, for all tables if none is named. */
    record SwitchSends(@Nullable TableName table, String cluster, boolean stop) implements OnCluster, OnTable {}

    record SyncReplica(TableName table, String cluster) implements OnCluster, OnTable {}

    record RestoreReplica(TableName table, String cluster) implements OnCluster, OnTable {}

    record DropReplica(String replica) implements Statement {}
}
