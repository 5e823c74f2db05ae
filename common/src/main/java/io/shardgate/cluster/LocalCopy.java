package io.shardgate.cluster;

import io.shardgate.binary.JsonDocument;
import io.shardgate.disk.Catalog;
import io.shardgate.schema.Schema;
import io.shardgate.schema.SchemaCodec;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The topology and schema in the process's own catalog, with which it starts while ZooKeeper is down. */
final class LocalCopy {
    private static final String TOPOLOGY = "topology";
    private static final String SCHEMA = "schema";
    private static final JsonDocument<Stored> FORMAT = new JsonDocument<>("The copy of the topology", 1, Stored.class);

    /** @param routing format 1 has only the definition */
    record Stored(
            UUID id,
            @Nullable ClusterDefinition definition,
            @Nullable Routing routing,
            List<Replica> replicas) {
        Topology topology() {
            return new Topology(id, routing == null && definition != null ? Routing.of(definition) : routing, replicas);
        }
    }

    private final Catalog catalog;

    LocalCopy(Catalog catalog) {
        this.catalog = catalog;
    }

    Optional<Topology> topology() {
        return catalog.get(TOPOLOGY, 0).map(FORMAT::read).map(Stored::topology);
    }

    Schema schema() {
        return catalog.get(SCHEMA, 0)
                .map(bytes -> SchemaCodec.decode(bytes, Schema.INITIAL))
                .orElse(Schema.INITIAL);
    }

    void save(Topology topology) {
        Routing routing = topology.routing();
        ClusterDefinition definition = routing == null ? null : routing.definition();
        catalog.put(TOPOLOGY, 0, FORMAT.write(new Stored(topology.id(), definition, routing, topology.replicas())));
        catalog.sync();
    }

    void saveSchema(byte[] encoded) {
        catalog.put(SCHEMA, 0, encoded);
        catalog.sync();
    }
}
