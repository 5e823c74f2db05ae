package io.shardgate.gateway.clickhouse.mirror;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.shardgate.cluster.Replica;
import io.shardgate.cluster.Topology;
import io.shardgate.gateway.clickhouse.catalog.ClusterHost;
import io.shardgate.gateway.clickhouse.catalog.ServerCatalog;
import io.shardgate.gateway.clickhouse.standin.ClusterFacts;
import io.shardgate.gateway.clickhouse.standin.StandInSchema;
import io.shardgate.schema.Schema;
import java.net.URI;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;

/**
 * The topology and schema that follow from one {@link MirrorState} and from which servers answer.
 *
 * @param catalogs the catalog of each replica that has been reached, by its {@link Replica#folder}
 * @param live the replicas that answer, by the same
 */
record MirrorSnapshot(
        Topology topology, Schema schema, ZoneId zone, Map<UUID, ServerCatalog> catalogs, Set<UUID> live) {

    static MirrorSnapshot of(MirrorState state, ServerAddresses addresses, Set<URI> answering, StandInSchema standIns) {
        List<Replica> replicas = new ArrayList<>();
        Map<UUID, ServerCatalog> catalogs = new LinkedHashMap<>();
        Map<Integer, List<ServerCatalog>> shards = new TreeMap<>();
        Set<UUID> live = new LinkedHashSet<>();
        for (ClusterHost host : state.hosts()) {
            Optional<URI> url = addresses.urlOf(host, state.hosts(), state.servers());
            Replica replica = new Replica(
                    host.shard(),
                    host.address(),
                    url.map(URI::toString).orElse(""),
                    idOf(host.shard() + " " + host.address()));
            replicas.add(replica);
            ServerCatalog catalog = state.servers().get(replica.url());
            if (catalog != null) {
                catalogs.put(replica.folder(), catalog);
                shards.computeIfAbsent(host.shard(), shard -> new ArrayList<>()).add(catalog);
                url.filter(answering::contains).ifPresent(each -> live.add(replica.folder()));
            }
        }
        replicas.sort(Comparator.comparingInt(Replica::shard).thenComparing(Replica::name));
        ZoneId zone = ServerCatalog.zoneNamed(state.timeZone());
        ClusterFacts facts = new ClusterFacts(
                addresses.cluster(),
                state.hosts(),
                zone,
                liveFirst(state, answering),
                List.copyOf(shards.values()),
                live.stream().map(id -> requireNonNull(catalogs.get(id))).toList());
        return new MirrorSnapshot(
                new Topology(idOf(addresses.cluster()), state.routing(), List.copyOf(replicas)),
                standIns.build(state.version(), state.tables(), facts),
                zone,
                catalogs,
                live);
    }

    /** The catalogs of all servers, those that answer first. */
    private static List<ServerCatalog> liveFirst(MirrorState state, Set<URI> answering) {
        return state.servers().entrySet().stream()
                .sorted(Comparator.comparing(each -> !answering.contains(URI.create(each.getKey()))))
                .map(Map.Entry::getValue)
                .toList();
    }

    private static UUID idOf(String name) {
        return UUID.nameUUIDFromBytes(name.getBytes(UTF_8));
    }
}
