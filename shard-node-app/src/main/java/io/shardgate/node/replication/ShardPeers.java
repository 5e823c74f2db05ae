package io.shardgate.node.replication;

import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.Replica;
import io.shardgate.dedup.IdChunk;
import io.shardgate.dedup.IdIndex;
import io.shardgate.dedup.WindowKey;
import io.shardgate.disk.DataFolder;
import io.shardgate.error.ShardgateException;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.Window;
import io.shardgate.node.store.Inventory;
import io.shardgate.node.store.Peers;
import io.shardgate.settings.Quorum;
import io.shardgate.work.Deadline;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The other replicas of this node's shard. */
public final class ShardPeers implements Peers {
    private static final Logger LOG = LoggerFactory.getLogger(ShardPeers.class);
    private static final Duration SHORT_WAIT = Duration.ofMillis(500);
    private static final long BYTES_PER_MILLISECOND = 20_000;
    /** How long commits do without a peer that was slow or failed. */
    private static final Duration REST = Duration.ofSeconds(2);

    private final ClusterView cluster;
    private final DataFolder.Owner self;
    private final PeerLink link;
    private final BooleanSupplier leadership;
    private final Executor executor;
    private final Map<Replica, Deadline> resting = new ConcurrentHashMap<>();

    public ShardPeers(
            ClusterView cluster, DataFolder.Owner self, PeerLink link, BooleanSupplier leadership, Executor executor) {
        this.cluster = cluster;
        this.self = self;
        this.link = link;
        this.leadership = leadership;
        this.executor = executor;
    }

    /** The living first. */
    public List<Replica> all() {
        return cluster.preferredReplicas(self.shard()).stream()
                .filter(replica -> !replica.name().equals(self.replica()))
                .toList();
    }

    @Override
    public Optional<ShardgateException> outage() {
        return cluster.outage();
    }

    @Override
    public boolean isLeader() {
        return leadership.getAsBoolean();
    }

    @Override
    public int copiesFor(Quorum quorum) {
        if (quorum.among(2) == 1) {
            return 1;
        }
        int registered = all().size() + 1;
        quorum.checkPossible(registered);
        return quorum.among(registered);
    }

    @Override
    public int alive() {
        return (int) all().stream().filter(cluster::isAlive).count();
    }

    @Override
    public IntSupplier startCopying(List<Part> parts, int wanted) {
        resting.values().removeIf(Deadline::hasPassed);
        Map<Replica, CompletableFuture<Boolean>> pushes = new HashMap<>();
        for (Replica peer : all()) {
            if (cluster.isAlive(peer) && (wanted > 0 || !resting.containsKey(peer))) {
                pushes.put(peer, CompletableFuture.supplyAsync(() -> push(peer, parts), executor));
            }
        }
        long bytes = parts.stream().mapToLong(Part::bytes).sum();
        Deadline soon = Deadline.after(SHORT_WAIT.plusMillis(bytes / BYTES_PER_MILLISECOND));
        return () -> await(pushes, soon, wanted);
    }

    private int await(Map<Replica, CompletableFuture<Boolean>> pushes, Deadline soon, int wanted) {
        pushes.forEach((peer, push) -> {
            if (!resting.containsKey(peer) && !soon.await(push).orElse(false)) {
                resting.put(peer, Deadline.after(REST));
            }
        });
        while (true) {
            CompletableFuture<?>[] open =
                    pushes.values().stream().filter(push -> !push.isDone()).toArray(CompletableFuture<?>[]::new);
            int holders = (int)
                    pushes.values().stream().filter(push -> push.getNow(false)).count();
            if (holders >= wanted || open.length == 0) {
                return holders;
            }
            Deadline.NEVER.await(CompletableFuture.anyOf(open));
        }
    }

    @Override
    public List<Part> inventories(String exceptReplica) {
        return all().stream()
                .filter(peer -> !peer.name().equals(exceptReplica))
                .flatMap(peer -> inventoryOf(peer).parts().stream())
                .toList();
    }

    @Override
    public void fetchIds(WindowKey key, Window window, IdIndex into, String exceptReplica) {
        for (Replica peer : all()) {
            long from = peer.name().equals(exceptReplica) ? window.next() : into.firstMissing(key, window.first());
            while (from < window.next()) {
                IdPage.Request request = new IdPage.Request(key, from, window.next());
                List<IdChunk> page = required(() -> link.ids(peer, request));
                page.forEach(chunk -> into.backfill(key, chunk));
                from = page.isEmpty()
                        ? window.next()
                        : page.get(page.size() - 1).end();
            }
        }
    }

    Inventory inventoryOf(Replica peer) {
        return required(() -> link.inventory(peer));
    }

    private static <T> T required(Supplier<T> answer) {
        try {
            return answer.get();
        } catch (ShardgateException failure) {
            throw failure.withMessage("Every replica must say what it holds. " + failure.message()
                    + ". If it is gone for good, run SYSTEM DROP REPLICA");
        }
    }

    private boolean push(Replica peer, List<Part> parts) {
        try {
            link.push(peer, parts);
            return true;
        } catch (ShardgateException failure) {
            LOG.debug("{} is left to fetch the new parts", peer, failure);
            return false;
        }
    }
}
