package io.shardgate.interpreter;

import static java.util.stream.Collectors.joining;

import io.shardgate.auth.User;
import io.shardgate.block.Block;
import io.shardgate.cluster.ClusterDefinition;
import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.Replica;
import io.shardgate.cluster.ShardRouting;
import io.shardgate.schema.DedupWindowKind;
import io.shardgate.schema.DedupWindowLimits;
import io.shardgate.schema.DistributedTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import io.shardgate.schema.history.InactiveTable;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.sql.ast.StorageDefinition;
import io.shardgate.type.SimpleType;
import java.net.URI;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The system tables that describe the schema and the cluster. */
public final class SchemaSystemTables implements SystemTableProvider {
    private final ClusterView cluster;
    private final ClusterNames clusterNames;
    private final List<SystemTableProvider> others;

    private record TableColumn(ListedTable table, int position, ColumnDefinition column) {}

    private record DroppedTable(int index, InactiveTable table) {}

    private record ClusterMember(String cluster, Replica replica) {}

    /** @param others the providers of the process's other system tables, which are listed too */
    public SchemaSystemTables(ClusterView cluster, ClusterNames clusterNames, List<SystemTableProvider> others) {
        this.cluster = cluster;
        this.clusterNames = clusterNames;
        this.others = others;
    }

    /** The providers of every system table. */
    public List<SystemTableProvider> withOthers() {
        return Stream.concat(others.stream(), Stream.of(this)).toList();
    }

    @Override
    public List<SystemTable> tables() {
        return List.of(
                one(),
                databases(),
                tableList(),
                droppedTables(),
                detachedTables(),
                columns(),
                clusters(),
                macros(),
                CompletionsTable.of(this::databasesOf, this::tablesOf));
    }

    /** Returns the result of {@code DESCRIBE} for these columns. */
    static Block describe(List<ColumnDefinition> columns) {
        return SystemTable.of("describe", () -> columns)
                .text("name", ColumnDefinition::name)
                .text("type", ColumnDefinition::declaredType)
                .text("default_type", SchemaSystemTables::defaultKind)
                .text("default_expression", SchemaSystemTables::defaultExpression)
                .text("comment", ColumnDefinition::comment)
                .text("codec_expression", ColumnDefinition::codec)
                .text("ttl_expression", column -> column.ttl() == null ? "" : SqlPrinter.print(column.ttl()))
                .build()
                .rows()
                .apply(User.UNRESTRICTED);
    }

    private static SystemTable one() {
        return SystemTable.of("one", () -> List.of(false))
                .visibleToAll()
                .flag("dummy", dummy -> dummy)
                .build();
    }

    private SystemTable databases() {
        return SystemTable.perUser("databases", this::databasesOf)
                .text("name", name -> name)
                .build();
    }

    private List<String> databasesOf(User user) {
        return Stream.concat(cluster.schema().databases().stream(), Stream.of(Schema.SYSTEM_DATABASE))
                .filter(user::seesDatabase)
                .sorted()
                .toList();
    }

    private List<ListedTable> tablesOf(User user) {
        SystemDatabase system = new SystemDatabase(withOthers());
        return Stream.concat(
                        cluster.schema().all(Table.class).stream()
                                .filter(table -> user.sees(table.name()))
                                .map(ListedTable::of),
                        system.tables().stream().map(ListedTable::of))
                .toList();
    }

    private SystemTable tableList() {
        return SystemTable.perUser("tables", this::tablesOf)
                .table(ListedTable::name)
                .text("name", each -> each.name().table())
                .text("engine", ListedTable::engine)
                .text(
                        "create_table_query",
                        each -> each.text(table -> table.definition().createStatement()))
                .text("comment", each -> each.text(table -> table.definition().comment()))
                .number(
                        "deduplication_window",
                        each -> each.created().map(this::windowOf).orElse(0L))
                .text("partition_key", ofStorage(SchemaSystemTables::partitionKeyOf))
                .text("sorting_key", ofStorage(storage -> listed(storage.orderBy())))
                .text("primary_key", ofStorage(storage -> listed(storage.primaryKeyOrSortKey())))
                .build();
    }

    private static Function<ListedTable, String> ofStorage(Function<StorageDefinition, String> clause) {
        return each -> each.text(table -> clause.apply(table.definition().storage()));
    }

    private SystemTable droppedTables() {
        return SystemTable.of("dropped_tables", () -> {
                    List<InactiveTable> dropped = cluster.schema().history().dropped();
                    return IntStream.range(0, dropped.size())
                            .mapToObj(index -> new DroppedTable(index, dropped.get(index)))
                            .toList();
                })
                .number("index", SimpleType.UINT32, DroppedTable::index)
                .table(each -> each.table().name())
                .uuid("uuid", each -> each.table().id())
                .text("engine", each -> each.table().engine())
                .time(
                        "table_dropped_time",
                        each -> Instant.ofEpochMilli(each.table().droppedAtMillis()))
                .build();
    }

    private SystemTable detachedTables() {
        return SystemTable.of(
                        "detached_tables", () -> cluster.schema().history().detached())
                .table(InactiveTable::name)
                .uuid("uuid", InactiveTable::id)
                .flag("is_permanently", table -> true)
                .build();
    }

    private static String partitionKeyOf(StorageDefinition storage) {
        String elements = listed(storage.partitionBy());
        return storage.partitionBy().size() > 1 ? "(" + elements + ")" : elements;
    }

    private static String listed(@Nullable List<Expression> key) {
        return key == null ? "" : key.stream().map(SqlPrinter::print).collect(joining(", "));
    }

    /** Returns how many block IDs the table's deduplication window keeps, or 0 if it has none. */
    private long windowOf(Table table) {
        return cluster.schema()
                .findLocal(table instanceof DistributedTable distributed ? distributed.localTable() : table.name())
                .map(storage -> storage.limitsOf(DedupWindowKind.MAIN))
                .filter(window -> !window.isOff())
                .map(DedupWindowLimits::blocks)
                .orElse(0L);
    }

    private SystemTable columns() {
        return SystemTable.perUser("columns", this::columnsOf)
                .table(each -> each.table().name())
                .text("name", each -> each.column().name())
                .text("type", each -> each.column().declaredType())
                .number("position", TableColumn::position)
                .text("default_kind", each -> defaultKind(each.column()))
                .text("default_expression", each -> defaultExpression(each.column()))
                .text("comment", each -> each.column().comment())
                .build();
    }

    private List<TableColumn> columnsOf(User user) {
        List<TableColumn> all = new ArrayList<>();
        for (ListedTable table : tablesOf(user)) {
            List<ColumnDefinition> columns = table.columns();
            for (int i = 0; i < columns.size(); i++) {
                all.add(new TableColumn(table, i + 1, columns.get(i)));
            }
        }
        return all;
    }

    private SystemTable macros() {
        return SystemTable.of("macros", () -> List.of(clusterNames.name()))
                .visibleToAll()
                .text("macro", name -> "cluster")
                .text("substitution", name -> name)
                .build();
    }

    private SystemTable clusters() {
        return SystemTable.of("clusters", this::allMembers)
                .visibleToAll()
                .text("cluster", ClusterMember::cluster)
                .number("shard_num", SimpleType.UINT32, each -> each.replica().shard())
                .number("shard_weight", SimpleType.UINT32, each -> weightOf(each.replica()))
                .number("replica_num", SimpleType.UINT32, each -> numberOf(each.replica()))
                .text("replica", each -> each.replica().name())
                .text(
                        "host_name",
                        each -> String.valueOf(URI.create(each.replica().url()).getHost()))
                .number(
                        "port",
                        SimpleType.UINT16,
                        each -> Math.max(0, URI.create(each.replica().url()).getPort()))
                .flag("is_active", each -> cluster.isAlive(each.replica()))
                .build();
    }

    /** Lists every replica once under each of the cluster's names. */
    private List<ClusterMember> allMembers() {
        List<Replica> replicas = cluster.topology().replicas();
        return clusterNames.all().stream()
                .flatMap(name -> replicas.stream().map(replica -> new ClusterMember(name, replica)))
                .toList();
    }

    private long numberOf(Replica replica) {
        return cluster.topology().replicasOf(replica.shard()).indexOf(replica) + 1L;
    }

    private long weightOf(Replica replica) {
        ShardRouting routing = cluster.topology().routing();
        ClusterDefinition definition = routing == null ? null : routing.definition();
        return definition == null || replica.shard() > definition.weights().size()
                ? 0
                : definition.weights().get(replica.shard() - 1);
    }

    private static String defaultKind(ColumnDefinition column) {
        return column.keyword();
    }

    private static String defaultExpression(ColumnDefinition column) {
        return column.keyword().isEmpty() ? "" : SqlPrinter.print(column.expressionOrDefault());
    }
}
