package io.shardgate.gateway.clickhouse.kafka;

import io.shardgate.cluster.ClusterDefinition;
import io.shardgate.cluster.InternalReplication;
import io.shardgate.cluster.Replica;
import io.shardgate.cluster.ShardRouting;
import io.shardgate.cluster.Topology;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.clickhouse.catalog.ClickHouseCatalog;
import io.shardgate.gateway.clickhouse.catalog.ServerCatalog;
import io.shardgate.gateway.clickhouse.catalog.ServerColumn;
import io.shardgate.gateway.clickhouse.catalog.ServerTable;
import io.shardgate.gateway.fixture.FixedCluster;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.SchemaChange;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.parser.SqlParser;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** One gateway's view of ClickHouse servers that have {@code events} over a plain {@code events_local}. */
final class FakeMirror implements ClickHouseCatalog {
    private static final String WINDOW = "non_replicated_deduplication_window";

    private final Schema schema;
    private final Topology topology;

    /** @param replicas a letter for each replica of a shard */
    FakeMirror(String columns, String replicas, List<Integer> weights) {
        Schema made = Schema.INITIAL.upgraded();
        for (String sql : List.of(
                "CREATE TABLE events_local (" + columns + ") ENGINE = MergeTree ORDER BY tuple()",
                "CREATE TABLE events AS events_local ENGINE = Distributed(my_cluster, default, events_local, id)")) {
            made = SchemaChange.apply(
                    made, (Statement.Ddl) SqlParser.statement(sql), "default", (query, known) -> List.of());
        }
        schema = made;
        ClusterDefinition definition = new ClusterDefinition(1, weights, InternalReplication.AUTO);
        List<Replica> all = definition.shards().stream()
                .flatMap(shard -> replicas.chars()
                        .mapToObj(letter ->
                                new Replica(shard, shard + Character.toString(letter), "", new UUID(letter, shard))))
                .toList();
        topology = new Topology(new UUID(0, 0), ShardRouting.of(definition), all);
    }

    @Override
    public Optional<ServerCatalog> serverOf(Replica replica) {
        LocalTable storage = schema.storageOf(FixedCluster.EVENTS);
        List<ServerColumn> columns = storage.columns().fields().stream()
                .map(field -> new ServerColumn(
                        field.name(), field.type().toString(), ColumnDefinition.Kind.DEFAULT, "", false))
                .toList();
        ServerTable table = new ServerTable(
                storage.name(),
                new UUID(0, 0),
                0,
                "",
                Map.of(WINDOW, Integer.toString(FakeServers.WINDOW)),
                Map.of(),
                new ServerTable.Declaration("MergeTree", List.of(), "", columns, Map.of(), null),
                List.of());
        return Optional.of(new ServerCatalog(
                "26.7.2", "UTC", Set.of(), Set.of(), Map.of(), Map.of("default", Map.of("events_local", table))));
    }

    @Override
    public Schema schema() {
        return schema;
    }

    @Override
    public Schema schemaAtLeast(long version) {
        throw new AssertionError("Another gateway's version means nothing here");
    }

    @Override
    public Topology topology() {
        return topology;
    }

    @Override
    public ShardRouting routingAtLeast(int epoch) {
        return topology.requireRouting();
    }

    @Override
    public boolean isAlive(UUID folder) {
        return true;
    }

    @Override
    public boolean hasJoined() {
        return true;
    }

    @Override
    public Optional<ShardgateException> outage() {
        return Optional.empty();
    }

    @Override
    public void onChange(Runnable listener) {}

    @Override
    public void refresh() {}

    @Override
    public ZoneId timeZone() {
        return ZoneOffset.UTC;
    }

    @Override
    public List<String> problems() {
        return List.of();
    }
}
