package io.shardgate.cluster.membership;

import io.shardgate.binary.VersionedJsonCodec;
import io.shardgate.cluster.GatewayReport;
import io.shardgate.cluster.zookeeper.ZnodeStore;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.zookeeper.Watcher;
import org.jspecify.annotations.Nullable;

/** Stores each gateway's {@link GatewayReport} in ZooKeeper, at {@code /gateways/FOLDER}. */
public final class GatewayRegistry {
    private static final String GATEWAYS = "/gateways";
    private static final VersionedJsonCodec<GatewayReport> FORMAT =
            new VersionedJsonCodec<>("A gateway's report", 1, GatewayReport.class);

    private final ZnodeStore znodes;

    public GatewayRegistry(ZnodeStore znodes) {
        this.znodes = znodes;
    }

    /** Reads the latest report of every gateway. */
    public List<GatewayReport> all() {
        return watchAll(null);
    }

    /** As {@link #all}, and watches for gateways that come or go. */
    public List<GatewayReport> watchAll(@Nullable Watcher watcher) {
        znodes.sync();
        if (!znodes.exists(GATEWAYS, watcher)) {
            return List.of();
        }
        return znodes.children(GATEWAYS, watcher).stream()
                .sorted()
                .flatMap(id -> znodes.read(GATEWAYS + "/" + id).stream())
                .map(node -> FORMAT.read(node.data()))
                .toList();
    }

    Optional<GatewayReport> find(UUID id) {
        return znodes.read(pathOf(id)).map(node -> FORMAT.read(node.data()));
    }

    public void publish(GatewayReport report) {
        String path = pathOf(report.id());
        Optional<ZnodeStore.Znode> stored;
        do {
            stored = znodes.read(path);
            if (stored.isEmpty()) {
                znodes.ensurePath(GATEWAYS);
            }
        } while (!znodes.put(path, FORMAT.write(report), stored));
    }

    /** Removes a gateway's report. Returns false if there was none. */
    public boolean remove(UUID id) {
        return znodes.commit(znodes.delete(pathOf(id)));
    }

    /**
     * Registers a gateway. The report of its previous run still holds and is kept, unless that run had another format.
     */
    void register(UUID id, String name, int format) {
        if (znodes.read(pathOf(id))
                .filter(node -> FORMAT.read(node.data()).format() == format)
                .isEmpty()) {
            publish(GatewayReport.first(id, name, format));
        }
    }

    private static String pathOf(UUID id) {
        return GATEWAYS + "/" + id;
    }
}
