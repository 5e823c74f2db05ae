package io.shardgate.cluster.membership;

import io.shardgate.binary.VersionedJsonCodec;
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
 * Says which cluster a data folder belongs to, even after its catalog is lost. The folder would otherwise take another
 * cluster's schema for its own, and drop every table that is not in it.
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

    Optional<UUID> id() {
        return Optional.ofNullable(id);
    }

    void keep(UUID joined) {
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
