package io.shardgate.node.replication;

import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.Replica;
import io.shardgate.concurrent.Deadline;
import io.shardgate.dedup.BlockIdChunk;
import io.shardgate.dedup.BlockIdIndex;
import io.shardgate.dedup.DedupWindowKey;
import io.shardgate.error.ShardgateException;
import io.shardgate.io.DataFolder;
import io.shardgate.node.state.DedupWindowBounds;
import io.shardgate.node.state.Part;
import io.shardgate.node.store.PartInventory;
import io.shardgate.node.store.PeerReplicas;
import io.shardgate.settings.InsertQuorum;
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

/** The other replicas of this node's shard, to which it pushes new parts and from which it asks what they hold. */
public final class ShardPeers implements PeerReplicas {
    private static final Logger LOG = LoggerFactory.getLogger(ShardPeers.class);
    private static final Duration SHORT_WAIT = Duration.ofMillis(500);
    private static final long BYTES_PER_MILLISECOND = 20_000;
    /** How long commits skip a peer that was slow or failed, unless a quorum needs it. */
    private static final Duration SLOW_PEER_BACKOFF = Duration.ofSeconds(2);

    private final ClusterView cluster;
    private final DataFolder.Owner self;
    private final ReplicationClient replicationClient;
    private final BooleanSupplier leadership;
    private final Executor executor;
    private final Map<Replica, Deadline> backoffUntil = new ConcurrentHashMap<>();

    public ShardPeers(
            ClusterView cluster,
            DataFolder.Owner self,
            ReplicationClient replicationClient,
            BooleanSupplier leadership,
            Executor executor) {
        this.cluster = cluster;
        this.self = self;
        this.replicationClient = replicationClient;
        this.leadership = leadership;
        this.executor = executor;
    }

    /** Returns the peers, with the live ones first. */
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
    public int copiesFor(InsertQuorum quorum) {
        if (quorum.requiredCopies(2) == 1) {
            return 1;
        }
        int registered = all().size() + 1;
        quorum.checkPossible(registered);
        return quorum.requiredCopies(registered);
    }

    @Override
    public int count() {
        return all().size();
    }

    @Override
    public int countHolders(List<Part> parts) {
        return (int) all().stream()
                .filter(peer -> cluster.isAlive(peer) && holds(peer, parts))
                .count();
    }

    @Override
    public int liveCount() {
        return (int) all().stream().filter(cluster::isAlive).count();
    }

    @Override
    public IntSupplier startCopying(List<Part> parts, int wanted) {
        backoffUntil.values().removeIf(Deadline::hasPassed);
        Map<Replica, CompletableFuture<Boolean>> pushes = new HashMap<>();
        for (Replica peer : all()) {
            if (cluster.isAlive(peer) && (wanted > 0 || !backoffUntil.containsKey(peer))) {
                pushes.put(peer, CompletableFuture.supplyAsync(() -> push(peer, parts), executor));
            }
        }
        long bytes = parts.stream().mapToLong(Part::bytes).sum();
        Deadline soon = Deadline.after(SHORT_WAIT.plusMillis(bytes / BYTES_PER_MILLISECOND));
        return () -> await(pushes, soon, wanted);
    }

    private int await(Map<Replica, CompletableFuture<Boolean>> pushes, Deadline soon, int wanted) {
        pushes.forEach((peer, push) -> {
            if (!backoffUntil.containsKey(peer) && !soon.await(push).orElse(false)) {
                backoffUntil.put(peer, Deadline.after(SLOW_PEER_BACKOFF));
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
    public List<PartInventory> inventories(String exceptReplica) {
        return all().stream()
                .filter(peer -> !peer.name().equals(exceptReplica))
                .map(this::inventoryOf)
                .toList();
    }

    @Override
    public void fetchIds(DedupWindowKey key, DedupWindowBounds window, BlockIdIndex into, String exceptReplica) {
        for (Replica peer : all()) {
            long from = peer.name().equals(exceptReplica) ? window.next() : into.firstMissing(key, window.first());
            while (from < window.next()) {
                BlockIdPage.Request request = new BlockIdPage.Request(key, from, window.next());
                List<BlockIdChunk> page = required(() -> replicationClient.ids(peer, request));
                page.forEach(chunk -> into.backfill(key, chunk));
                from = page.isEmpty()
                        ? window.next()
                        : page.get(page.size() - 1).end();
            }
        }
    }

    PartInventory inventoryOf(Replica peer) {
        return required(() -> replicationClient.inventory(peer));
    }

    private static <T> T required(Supplier<T> answer) {
        try {
            return answer.get();
        } catch (ShardgateException failure) {
            throw failure.withMessage("Every replica must say what it holds. " + failure.message()
                    + ". If it is gone for good, run SYSTEM DROP REPLICA");
        }
    }

    private boolean holds(Replica peer, List<Part> parts) {
        try {
            return replicationClient.inventory(peer).listsAll(parts);
        } catch (ShardgateException failure) {
            LOG.debug("{} does not say what it holds", peer, failure);
            return false;
        }
    }

    private boolean push(Replica peer, List<Part> parts) {
        try {
            replicationClient.push(peer, parts);
            return true;
        } catch (ShardgateException failure) {
            LOG.debug("{} is left to fetch the new parts", peer, failure);
            return false;
        }
    }
}
