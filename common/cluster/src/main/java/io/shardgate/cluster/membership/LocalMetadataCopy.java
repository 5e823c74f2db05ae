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

/** The topology and schema in the process's own catalog, with which it starts while ZooKeeper is down. */
final class LocalMetadataCopy {
    private static final String TOPOLOGY = "topology";
    private static final String SCHEMA = "schema";
    private static final VersionedJsonCodec<Stored> FORMAT =
            new VersionedJsonCodec<>("The copy of the topology", 1, Stored.class);

    /** @param routing format 1 has only the definition */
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

    /** By shelf. Only one thread at a time writes. */
    private final Map<String, byte[]> unsaved = new TreeMap<>();

    private volatile @Nullable ShardgateException failure;

    record Contents(Topology topology, Schema schema) {}

    LocalMetadataCopy(Catalog catalog) {
        this.catalog = catalog;
    }

    /** Nothing if the process has never joined, or if the copy is damaged. */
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

    /** What the disk refuses waits for the next call. The process goes on, since DROP TABLE is how a disk is freed. */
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

    /** Why the copy is out of date, if it is. */
    Optional<ShardgateException> failure() {
        return Optional.ofNullable(failure);
    }
}
