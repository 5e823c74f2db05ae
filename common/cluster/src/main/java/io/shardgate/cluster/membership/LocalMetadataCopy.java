package io.shardgate.cluster.membership;

import io.shardgate.binary.VersionedJsonCodec;
import io.shardgate.cluster.ClusterDefinition;
import io.shardgate.cluster.Replica;
import io.shardgate.cluster.ShardRouting;
import io.shardgate.cluster.Topology;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.schema.Schema;
import io.shardgate.schema.SchemaCodec;
import io.shardgate.store.Catalog;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The copy of the topology and schema in the process's own catalog, which lets it start while ZooKeeper is down. */
final class LocalMetadataCopy {
    private static final String TOPOLOGY = "topology";
    private static final String SCHEMA = "schema";
    private static final VersionedJsonCodec<Stored> FORMAT =
            new VersionedJsonCodec<>("The copy of the topology", 1, Stored.class);

    /** The stored form of the topology. Format 1 wrote only {@code definition}, and no {@code routing}. */
    record Stored(
            UUID id,
            @Nullable ClusterDefinition definition,
            @Nullable ShardRouting routing,
            List<Replica> replicas) {
        Topology topology() {
            return new Topology(
                    id, routing == null && definition != null ? ShardRouting.of(definition) : routing, replicas);
        }
    }

    private final Catalog catalog;

    /** The values that the catalog has not taken yet, by their keys. Only one thread at a time writes. */
    private final Map<String, byte[]> unsaved = new TreeMap<>();

    private volatile @Nullable ShardgateException failure;

    record Contents(Topology topology, Schema schema) {}

    LocalMetadataCopy(Catalog catalog) {
        this.catalog = catalog;
    }

    /** Reads the copy. It is empty if the process has never joined, or if the copy is damaged. */
    Optional<Contents> read() {
        Optional<byte[]> topology = catalog.get(TOPOLOGY, 0);
        Optional<byte[]> schema = catalog.get(SCHEMA, 0);
        try {
            return topology.map(stored -> new Contents(
                    FORMAT.read(stored).topology(),
                    schema.map(bytes -> SchemaCodec.decode(bytes, Schema.INITIAL))
                            .orElse(Schema.INITIAL)));
        } catch (ShardgateException unreadable) {
            if (unreadable.code() == ErrorCode.UNKNOWN_FORMAT_VERSION) {
                throw unreadable;
            }
            catalog.reportDamage(unreadable.message());
            return Optional.empty();
        }
    }

    void save(Topology topology) {
        ShardRouting routing = topology.routing();
        ClusterDefinition definition = routing == null ? null : routing.definition();
        unsaved.put(TOPOLOGY, FORMAT.write(new Stored(topology.id(), definition, routing, topology.replicas())));
        flush();
    }

    void saveSchema(byte[] encoded) {
        unsaved.put(SCHEMA, encoded);
        flush();
    }

    /**
     * Writes the unsaved values. If the disk refuses them, they wait for the next call and the process goes on, because
     * a node with a full disk must still be able to apply the DROP TABLE that frees it.
     */
    void flush() {
        if (unsaved.isEmpty()) {
            return;
        }
        try {
            catalog.putSynced(unsaved.entrySet().stream()
                    .map(each -> new Catalog.Item(each.getKey(), 0, each.getValue()))
                    .toList());
            unsaved.clear();
            failure = null;
        } catch (ShardgateException unwritten) {
            failure = unwritten;
        }
    }

    /** The failure that keeps the copy out of date, if there is one. */
    Optional<ShardgateException> failure() {
        return Optional.ofNullable(failure);
    }
}
