package io.shardgate.gateway.clickhouse.standin;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.shardgate.gateway.clickhouse.catalog.ClusterHost;
import io.shardgate.gateway.clickhouse.catalog.ServerCatalog;
import io.shardgate.gateway.clickhouse.catalog.ServerTable;
import io.shardgate.gateway.clickhouse.catalog.WritePath;
import io.shardgate.sql.ast.TableName;
import java.time.ZoneId;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What decides whether a table can take inserts, besides its own declaration.
 *
 * @param cluster the configured cluster's name, or an empty string if the URLs are the replicas of one shard
 * @param hosts that cluster's rows in {@code system.clusters}
 * @param servers the catalogs of all servers that have ever answered, the live ones first
 * @param shards for each shard, those of the servers that are its replicas
 * @param liveReplicas those of the replicas that answer now
 */
public record ClusterFacts(
        String cluster,
        List<ClusterHost> hosts,
        ZoneId zone,
        List<ServerCatalog> servers,
        List<List<ServerCatalog>> shards,
        List<ServerCatalog> liveReplicas) {

    List<ServerCatalog> replicas() {
        return shards.stream().flatMap(List::stream).toList();
    }

    /** Whether two replicas of one shard have the table under different paths, and so do not replicate each other. */
    boolean hasUnrelatedReplicas(TableName table) {
        return shards.stream()
                .anyMatch(shard -> shard.stream()
                                .flatMap(server -> server.table(table).stream())
                                .map(ServerTable::zooKeeperPath)
                                .filter(path -> !path.isEmpty())
                                .distinct()
                                .count()
                        > 1);
    }

    boolean hasSeveralShards() {
        return hosts.stream().anyMatch(host -> host.shard() > 1);
    }

    /** A replica that is down may have missed an ALTER, so it counts only if no live one has the table. */
    List<WritePath> writePathsOf(TableName table) {
        List<WritePath> live = writePaths(table, liveReplicas);
        return live.isEmpty() ? writePaths(table, replicas()) : live;
    }

    /** The table and its views' targets, as each replica has them. */
    Stream<ServerTable> storesOf(TableName table) {
        return replicas().stream()
                .flatMap(server -> server.writePathOf(table).stream()
                        .flatMap(path -> path.stores().stream())
                        .flatMap(store -> server.table(store.name()).stream()));
    }

    /** The hosts of one shard for each shard that has several. */
    Stream<List<ClusterHost>> replicatedShards() {
        return hosts.stream().collect(groupingBy(ClusterHost::shard)).values().stream()
                .filter(shard -> shard.size() > 1);
    }

    /** Whether a Distributed table over the named cluster puts each row where the gateway's cluster would. */
    boolean hasSameShards(String other) {
        if (!cluster.isEmpty()) {
            return other.equals(cluster) || placesOf(hostsOf(other)).equals(placesOf(hosts));
        }
        return replicas().stream()
                .map(server -> server.clusters().getOrDefault(other, List.of()))
                .allMatch(rows -> rows.stream().allMatch(host -> host.shard() == 1)
                        && rows.stream().anyMatch(ClusterHost::isLocal)
                        && rows.size() == hosts.size());
    }

    List<ClusterHost> hostsOf(String name) {
        return servers.stream()
                .flatMap(server -> Stream.ofNullable(server.clusters().get(name)))
                .findFirst()
                .orElse(List.of());
    }

    private static Set<String> placesOf(List<ClusterHost> hosts) {
        return hosts.stream()
                .map(host -> host.shard() + " " + host.weight() + " " + host.address())
                .collect(toSet());
    }

    private static List<WritePath> writePaths(TableName table, List<ServerCatalog> servers) {
        return servers.stream()
                .flatMap(server -> server.writePathOf(table).stream())
                .toList();
    }
}
