package io.shardgate.cluster.membership;

import io.shardgate.binary.VersionedJsonCodec;
import io.shardgate.cluster.zookeeper.ZnodeStore;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.zookeeper.Watcher;

/**
 * Stores each open {@link DrainRequest} in ZooKeeper, at {@code /drains/ID}. The znode is ephemeral and holds the
 * answers too, so nothing stays behind when the process that asked dies.
 */
public final class DrainRequests {
    private static final String DRAINS = "/drains";
    private static final VersionedJsonCodec<DrainRequest> FORMAT =
            new VersionedJsonCodec<>("A request to drain the gateways", 1, DrainRequest.class);

    private final ZnodeStore znodes;

    public DrainRequests(ZnodeStore znodes) {
        this.znodes = znodes;
    }

    /** Reads the open requests. The watcher hears when one is opened or closed. */
    public List<DrainRequest> all(Watcher watcher) {
        if (!znodes.exists(DRAINS, watcher)) {
            return List.of();
        }
        return znodes.children(DRAINS, watcher).stream()
                .sorted()
                .flatMap(id -> znodes.read(DRAINS + "/" + id).stream())
                .map(node -> FORMAT.read(node.data()))
                .toList();
    }

    /** Adds a gateway's answer, unless the request has one from it or has been closed. */
    public void answer(UUID id, DrainRequest.Answer answer) {
        while (true) {
            Optional<ZnodeStore.Znode> stored = znodes.read(pathOf(id));
            Optional<DrainRequest> unanswered = stored.map(node -> FORMAT.read(node.data()))
                    .filter(request -> request.answerOf(answer.gateway()).isEmpty());
            if (unanswered.isEmpty()
                    || znodes.put(pathOf(id), FORMAT.write(unanswered.get().with(answer)), stored)) {
                return;
            }
        }
    }

    void open(DrainRequest request) {
        znodes.ensurePath(DRAINS);
        znodes.putEphemeral(pathOf(request.id()), FORMAT.write(request));
    }

    Optional<DrainRequest> watch(UUID id, Watcher watcher) {
        return znodes.watch(pathOf(id), watcher).map(node -> FORMAT.read(node.data()));
    }

    void close(UUID id) {
        znodes.commit(znodes.delete(pathOf(id)));
    }

    private static String pathOf(UUID id) {
        return DRAINS + "/" + id;
    }
}
