package io.shardgate.gateway.clickhouse.standin;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.clickhouse.catalog.ClusterHost;
import io.shardgate.gateway.clickhouse.catalog.ServerCatalog;
import io.shardgate.gateway.clickhouse.catalog.ServerColumn;
import io.shardgate.gateway.clickhouse.catalog.ServerTable;
import io.shardgate.gateway.clickhouse.catalog.SqlText;
import io.shardgate.gateway.clickhouse.catalog.StoringTable;
import io.shardgate.gateway.clickhouse.catalog.WritePath;
import io.shardgate.gateway.clickhouse.standin.FrontStandIn.Refusal;
import io.shardgate.schema.DistributedTable;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import io.shardgate.schema.history.SchemaHistory;
import io.shardgate.settings.Setting;
import io.shardgate.settings.TableSettings;
import io.shardgate.sql.ast.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Makes schemas of stand-ins. It keeps those of its last schema, since most tables outlast a change. */
public final class StandInSchema {
    public static final String DISTRIBUTED = "Distributed";

    /** The engines, and the aggregates in a column's type, for which a later row counts more than an earlier one. */
    private static final Pattern ORDER_MATTERS = Pattern.compile(
            ".*(Replacing|Collapsing|Coalescing|Graphite)MergeTree|SimpleAggregateFunction\\(anyLast.*");

    private Map<LocalStandIn, LocalTable> locals = Map.of();
    private Map<FrontStandIn, DistributedTable> fronts = Map.of();

    public Schema build(long version, List<KnownTable> tables, ClusterFacts cluster) {
        Map<TableName, KnownTable> plain = new HashMap<>();
        Map<TableName, KnownTable> named = new HashMap<>();
        for (KnownTable table : tables) {
            if (isDistributed(table)) {
                named.put(table.name(), table);
            } else {
                plain.put(table.name(), table);
                named.putIfAbsent(table.name(), table);
            }
        }
        locals = reusing(locals, plain.values().stream().map(table -> local(table, cluster)), LocalStandIn::build);
        fronts = reusing(
                fronts, named.values().stream().map(table -> front(table, plain, cluster)), FrontStandIn::build);
        SortedSet<String> databases = new TreeSet<>();
        cluster.servers().forEach(server -> databases.addAll(server.tables().keySet()));
        tables.forEach(table -> databases.add(table.name().database()));
        return new Schema(
                version,
                1,
                databases,
                fronts.values().stream().collect(toMap(Table::name, table -> table)),
                locals.values().stream().collect(toMap(Table::name, table -> table)),
                SchemaHistory.NONE);
    }

    private static <R, T> Map<R, T> reusing(Map<R, T> before, Stream<R> recipes, Function<R, T> build) {
        return recipes.collect(toMap(
                recipe -> recipe, recipe -> before.containsKey(recipe) ? before.get(recipe) : build.apply(recipe)));
    }

    private static LocalStandIn local(KnownTable table, ClusterFacts cluster) {
        List<WritePath> paths = cluster.writePathsOf(table.name());
        boolean isReplicated = paths.isEmpty()
                ? table.declaration().engine().startsWith("Replicated")
                : paths.stream().allMatch(StandInSchema::reachesPeers);
        boolean lastRowWins = cluster.storesOf(table.name())
                .flatMap(store -> Stream.concat(
                        Stream.of(store.engine()), store.columns().stream().map(ServerColumn::type)))
                .anyMatch(ORDER_MATTERS.asMatchPredicate());
        return new LocalStandIn(
                facts(
                        table,
                        paths.isEmpty() ? Map.of() : windowSettings(paths.get(0).table()),
                        cluster),
                isReplicated,
                lastRowWins);
    }

    /** As on our nodes, a table that sets a window drops equal blocks, and a Replicated one does so in any case. */
    private static Map<String, String> windowSettings(ServerTable table) {
        return numbersAmong(
                table.replicates() ? table.settings() : table.effectiveSettings(),
                TableSettings.NON_REPLICATED_WINDOW,
                TableSettings.REPLICATED_WINDOW,
                TableSettings.REPLICATED_WINDOW_SECONDS,
                TableSettings.ASYNC_WINDOW,
                TableSettings.ASYNC_WINDOW_SECONDS);
    }

    /** Whether an insert on one replica is enough for its shard. */
    private static boolean reachesPeers(WritePath path) {
        return path.table().replicates() || (!path.stores().isEmpty() && path.isReplicated());
    }

    private static FrontStandIn front(KnownTable table, Map<TableName, KnownTable> plain, ClusterFacts cluster) {
        TableName localName = isDistributed(table) ? localNameOf(table, cluster) : table.name();
        KnownTable local = plain.get(localName);
        Map<String, String> settings = cluster.servers().stream()
                .flatMap(server -> server.table(table.name()).stream())
                .filter(each -> isDistributed(table) && each.declaration().equals(table.declaration()))
                .map(each -> numbersAmong(
                        each.settings(),
                        TableSettings.BYTES_TO_DELAY,
                        TableSettings.BYTES_TO_THROW,
                        TableSettings.MAX_DELAY))
                .findFirst()
                .orElse(Map.of());
        Optional<Refusal> refusal = isDistributed(table) ? refusalOfFront(table, localName, cluster) : Optional.empty();
        return new FrontStandIn(
                facts(table, settings, cluster),
                localName,
                local == null ? null : local.declaration(),
                cluster.storesOf(localName)
                        .flatMap(store -> SqlText.of(store.declaration().partitionKey()).names().stream())
                        .collect(toSet()),
                refusal.or(() -> refusalOfLocal(localName, local != null, cluster))
                        .orElse(null),
                cluster.hasSeveralShards(),
                cluster.replicas().stream().allMatch(ServerCatalog::fillsSomeRows));
    }

    /** An engine that names no database means each replica's {@code default_database}. */
    private static TableName localNameOf(KnownTable table, ClusterFacts cluster) {
        List<String> arguments = table.declaration().arguments();
        Set<String> defaults = cluster.hostsOf(arguments.get(0)).stream()
                .map(ClusterHost::defaultDatabase)
                .collect(toSet());
        return new TableName(arguments.get(1), arguments.get(2))
                .inDatabase(defaults.size() == 1 ? defaults.iterator().next() : "");
    }

    private static Optional<Refusal> refusalOfFront(KnownTable table, TableName local, ClusterFacts cluster) {
        String over = table.declaration().arguments().get(0);
        if (!cluster.hasSameShards(over)) {
            return refusal("Table " + table.name() + " is Distributed over the cluster " + over
                    + ", whose shards are not the gateway's. Insert through a gateway with shardgate.clickhouse.cluster="
                    + over);
        }
        if (local.database().isEmpty()) {
            return refusal("Table " + table.name() + " names no database for " + local
                    + ", and the replicas have no default_database in common. Name the database in the engine");
        }
        return cluster.servers().stream()
                .flatMap(server -> server.table(table.name()).stream())
                .filter(each -> each.engine().equals(DISTRIBUTED))
                .flatMap(each -> each.views().stream())
                .findFirst()
                .flatMap(view -> refusal("The view " + view + " reads " + table.name()
                        + ", and would miss the gateway's rows, which go straight to " + local
                        + ". Let the view read that table"));
    }

    private static Optional<Refusal> refusalOfLocal(TableName local, boolean isKnown, ClusterFacts cluster) {
        List<WritePath> paths = cluster.writePathsOf(local);
        Optional<ShardgateException> inexact =
                paths.stream().flatMap(path -> path.refusal().stream()).findFirst();
        if (inexact.isPresent()) {
            return Optional.of(new Refusal(inexact.get().code(), inexact.get().message()));
        }
        if (!isKnown || paths.isEmpty()) {
            return Optional.of(new Refusal(
                    ErrorCode.UNKNOWN_TABLE, "No replica that the gateway has reached has the table " + local));
        }
        if (cluster.hasUnrelatedReplicas(local)) {
            return refusal("The replicas of a shard have " + local + " under different ZooKeeper paths, so neither"
                    + " would get the other's rows or recognise a resend. Give them one path");
        }
        if (cluster.replicatedShards().findAny().isEmpty() || paths.stream().allMatch(StandInSchema::reachesPeers)) {
            return Optional.empty();
        }
        if (paths.stream().flatMap(path -> path.stores().stream()).anyMatch(StoringTable::isReplicated)) {
            return refusal("Each replica needs its own copy of an insert into " + local
                    + ", and a Replicated table that it feeds would store them all. Make all these tables Replicated");
        }
        if (paths.stream().anyMatch(path -> !path.stores().isEmpty())
                && cluster.replicatedShards().anyMatch(shard -> shard.get(0).internalReplication())) {
            return refusal("With internal_replication, rows go to one replica of a shard, and " + local
                    + " does not replicate. Give it a Replicated engine, or turn internal_replication off");
        }
        return Optional.empty();
    }

    private static Optional<Refusal> refusal(String message) {
        return Optional.of(new Refusal(ErrorCode.NOT_IMPLEMENTED, message));
    }

    private static TableFacts facts(KnownTable table, Map<String, String> settings, ClusterFacts cluster) {
        return new TableFacts(table.name(), table.createdAt(), table.declaration(), settings, cluster.zone());
    }

    private static Map<String, String> numbersAmong(Map<String, String> settings, Setting<?>... wanted) {
        Map<String, String> numbers = new TreeMap<>();
        for (Setting<?> setting : wanted) {
            String text = settings.getOrDefault(setting.name(), "");
            long most = setting.name().contains("window") ? 0xFFFF_FFFFL : Long.MAX_VALUE;
            if (text.matches("0*[1-9]\\d{0,17}")) {
                numbers.put(setting.name(), Long.toString(Math.min(most, Long.parseLong(text))));
            }
        }
        return numbers;
    }

    private static boolean isDistributed(KnownTable table) {
        return table.declaration().engine().equals(DISTRIBUTED);
    }
}
