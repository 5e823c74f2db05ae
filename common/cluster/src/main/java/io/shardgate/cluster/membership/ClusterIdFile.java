package io.shardgate.cluster.membership;

import io.shardgate.binary.VersionedJsonCodec;
import io.shardgate.cluster.Topology;
import io.shardgate.error.ErrorCode;
import io.shardgate.io.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The file that says which cluster a data folder belongs to, even after the folder's catalog is lost. Without it, a
 * process could take another cluster's schema for its own and drop every table that is not in it.
 */
final class ClusterIdFile {
    private static final Logger LOG = LoggerFactory.getLogger(ClusterIdFile.class);
    private static final VersionedJsonCodec<UUID> FORMAT =
            new VersionedJsonCodec<>("The data folder's cluster.json", 1, UUID.class);

    private final Path file;
    private @Nullable UUID id;

    ClusterIdFile(Path dataFolder) throws IOException {
        file = dataFolder.resolve("cluster.json");
        id = Files.exists(file) ? FORMAT.read(Files.readAllBytes(file)) : null;
    }

    /**
     * Returns the ID of the cluster in ZooKeeper, which it creates if both ZooKeeper and the data folder are new. Throws
     * if the folder belongs to a cluster that ZooKeeper does not hold. Nothing may then be read from it or written to it.
     *
     * @param copied the topology that the process already has, if any
     */
    UUID verify(ClusterMetadataStore store, @Nullable Topology copied) {
        UUID known = copied == null ? id : copied.id();
        Optional<UUID> found = store.identity();
        if (known != null && !found.equals(Optional.of(known))) {
            throw ErrorCode.KEEPER_EXCEPTION.exception("This data folder belongs to the cluster " + known
                    + ", and ZooKeeper "
                    + found.map(other -> "holds the cluster " + other).orElse("is empty")
                    + ". Check shardgate.zookeeper.connect"
                    + (found.isEmpty() ? "; if its data is gone for good, run SYSTEM RESTORE REPLICA" : ""));
        }
        UUID joined = found.orElseGet(store::createCluster);
        save(joined);
        return joined;
    }

    private void save(UUID joined) {
        try {
            if (id == null) {
                DurableFiles.replace(file, FORMAT.write(joined));
                id = joined;
            }
        } catch (IOException unwritten) {
            LOG.debug("The cluster's ID is written at the next change", unwritten);
        }
    }
}
