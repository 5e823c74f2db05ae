package io.shardgate.gateway.clickhouse.mirror;

import static java.util.stream.Collectors.toMap;

import io.shardgate.cluster.ClusterDefinition;
import io.shardgate.cluster.InternalReplication;
import io.shardgate.cluster.ShardRouting;
import io.shardgate.gateway.clickhouse.catalog.ClusterHost;
import io.shardgate.gateway.clickhouse.catalog.ServerCatalog;
import io.shardgate.gateway.clickhouse.catalog.ServerTable;
import io.shardgate.gateway.clickhouse.standin.KnownTable;
import io.shardgate.gateway.clickhouse.standin.StandInSchema;
import io.shardgate.sql.ast.TableName;
import java.net.URI;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that the gateway knows of the servers, which is also what it stores.
 *
 * @param version the schema's version, which rises with every change of any server's catalog
 * @param servers the latest catalog of each, by its URL
 * @param hosts the cluster's replicas. They stay if every server loses the cluster, and are empty until one has it.
 * @param routing null while there are no hosts
 */
record MirrorState(
        long version,
        Map<String, ServerCatalog> servers,
        List<ClusterHost> hosts,
        @Nullable ShardRouting routing,
        String timeZone,
        List<KnownTable> tables) {

    static final MirrorState EMPTY = new MirrorState(0, Map.of(), List.of(), null, "", List.of());

    /** A server that only routes may have a Distributed table under the name that the shards' local table has. */
    private record TableKey(TableName name, boolean isDistributed) {
        static TableKey of(TableName name, ServerTable.Declaration declaration) {
            return new TableKey(name, declaration.engine().equals(StandInSchema.DISTRIBUTED));
        }

        Optional<ServerTable> in(ServerCatalog server) {
            return server.table(name).filter(table -> equals(of(name, table.declaration())));
        }
    }

    /** The state after one server has been read. */
    MirrorState with(URI server, ServerCatalog catalog, ServerAddresses addresses, Set<URI> live, Instant now) {
        Map<String, ServerCatalog> all = new TreeMap<>(servers);
        ServerCatalog before = all.put(server.toString(), catalog);
        List<ClusterHost> nextHosts = addresses
                .fixedHosts()
                .or(() ->
                        agreement(before, catalog, all, live).choose(Optional.of(hosts), addresses::hostsIn, each -> 0))
                .orElse(hosts);
        Set<URI> inUse = addresses.serversToAsk(nextHosts, all);
        all.keySet().removeIf(url -> !inUse.contains(URI.create(url)));
        Agreement agreement = agreement(before, catalog, all, live);
        return new MirrorState(
                version + 1,
                all,
                nextHosts,
                nextHosts.isEmpty() ? null : routingFor(nextHosts, now),
                agreement
                        .choose(Optional.of(timeZone), each -> Optional.of(each.timeZone()), each -> 0)
                        .orElse(catalog.timeZone()),
                tablesBy(agreement));
    }

    /** The state with the configured hosts, and without the weights that no retry can reach back to any more. */
    MirrorState updated(ServerAddresses addresses, Instant now) {
        return routing == null
                ? this
                : new MirrorState(
                        version, servers, addresses.fixedHosts().orElse(hosts), routing.pruned(now), timeZone, tables);
    }

    private static Agreement agreement(
            @Nullable ServerCatalog before, ServerCatalog after, Map<String, ServerCatalog> all, Set<URI> live) {
        return new Agreement(
                before,
                after,
                List.copyOf(all.values()),
                live.stream()
                        .flatMap(url -> Stream.ofNullable(all.get(url.toString())))
                        .toList());
    }

    private List<KnownTable> tablesBy(Agreement agreement) {
        Map<TableKey, KnownTable> known =
                tables.stream().collect(toMap(table -> TableKey.of(table.name(), table.declaration()), table -> table));
        return agreement.all().stream()
                .flatMap(ServerCatalog::allTables)
                .map(table -> TableKey.of(table.name(), table.declaration()))
                .distinct()
                .flatMap(key -> {
                    Optional<KnownTable> old = Optional.ofNullable(known.get(key));
                    long createdAt = old.map(KnownTable::createdAt).orElse(version + 1);
                    return agreement
                            .choose(
                                    old.map(KnownTable::declaration),
                                    server -> key.in(server).map(ServerTable::declaration),
                                    server -> key.in(server)
                                            .map(ServerTable::changedAt)
                                            .orElse(0L))
                            .map(declaration -> new KnownTable(key.name(), createdAt, declaration))
                            .stream();
                })
                .toList();
    }

    /** ClickHouse's weights take effect at once, so each change is a new epoch that is already settled. */
    private ShardRouting routingFor(List<ClusterHost> nextHosts, Instant now) {
        Map<Integer, Integer> byShard = new TreeMap<>();
        nextHosts.forEach(host -> byShard.put(host.shard(), host.weight()));
        List<Integer> weights = List.copyOf(byShard.values());
        if (routing != null && routing.definition().weights().equals(weights)) {
            return routing;
        }
        ClusterDefinition definition = new ClusterDefinition(
                routing == null ? 1 : routing.definition().revision() + 1, weights, InternalReplication.AUTO);
        return routing == null
                ? ShardRouting.of(definition)
                : new ShardRouting(routing.definition(), routing.epoch(), true, definition, routing.former(), List.of())
                        .advanced(now)
                        .advanced(now);
    }
}
