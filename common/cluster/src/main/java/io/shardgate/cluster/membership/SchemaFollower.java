package io.shardgate.cluster.membership;

import io.shardgate.cluster.zookeeper.ZnodeStore.Znode;
import io.shardgate.error.ErrorCode;
import io.shardgate.schema.EncodedSchema;
import io.shardgate.schema.Schema;
import java.util.Optional;
import org.apache.zookeeper.Watcher;

/** Holds the latest schema that this process has read from ZooKeeper. Its version never goes down. */
final class SchemaFollower {
    private final ClusterMetadataStore store;
    private final LocalMetadataCopy copy;
    private volatile EncodedSchema schema;

    /** The ZooKeeper transaction that wrote the znode which was decoded last. */
    private long decodedZxid;

    SchemaFollower(ClusterMetadataStore store, LocalMetadataCopy copy, Schema initial) {
        this.store = store;
        this.copy = copy;
        schema = EncodedSchema.of(initial);
    }

    Schema current() {
        return schema.schema();
    }

    EncodedSchema encoded() {
        return schema;
    }

    /** Reads and watches the schema's znode, and returns it. Only one thread at a time may call this. */
    Optional<Znode> refresh(Watcher watcher) {
        Optional<Znode> znode = store.schema(watcher);
        znode.filter(read -> read.stat().getMzxid() != decodedZxid).ifPresent(this::adopt);
        return znode;
    }

    private void adopt(Znode znode) {
        EncodedSchema stored = schema.decode(znode.data());
        long known = current().version();
        long version = stored.schema().version();
        if (version < known) {
            throw ErrorCode.KEEPER_EXCEPTION.exception(
                    "ZooKeeper has gone back from version " + known + " of the schema to version " + version);
        }
        if (version > known) {
            copy.saveSchema(znode.data());
            schema = stored;
        }
        decodedZxid = znode.stat().getMzxid();
    }
}
