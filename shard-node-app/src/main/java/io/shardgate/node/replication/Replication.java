package io.shardgate.node.replication;

import static java.util.stream.Collectors.toMap;

import io.shardgate.cluster.Replica;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.node.log.KeeperLog;
import io.shardgate.node.state.Pace;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.State;
import io.shardgate.node.store.Store;
import io.shardgate.work.Deadline;
import io.shardgate.work.Job;
import io.shardgate.work.Scheduler;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.zookeeper.Watcher;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows the shard's log, fetches what it lists, and can put it back if ZooKeeper loses it. */
public final class Replication implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Replication.class);
    /** Reads and commits catch up by themselves, so the follower may take several entries at a time. */
    private static final Duration WHILE_BUSY = Duration.ofMillis(500);

    private static final Duration RETRY = Duration.ofSeconds(1);

    /** A replica that keeps up may lack a part for this long, while it is on its way. */
    private static final Duration IN_TRANSIT = Duration.ofMillis(500);

    private final Store store;
    private final KeeperLog log;
    private final ShardPeers peers;
    private final Runnable standForElection;
    private final Fetcher fetcher;
    private final IdFetcher idFetcher;
    private final Job following;
    private final Job fetching;
    private final Job fetchingIds;
    private final Watcher watcher;
    private final Pace leadersPace;
    private long followedTo = -1;
    private String lastFault = "";

    /** Whether the last try reached the log's end. Until then the replica does not know what it lacks. */
    private volatile boolean isFollowing;

    /** Whether the windows have been searched for missing IDs since then. */
    private volatile boolean areIdsChecked;

    public Replication(
            Store store,
            KeeperLog log,
            ShardPeers peers,
            PeerLink link,
            Runnable standForElection,
            Scheduler scheduler) {
        this.store = store;
        this.log = log;
        this.peers = peers;
        this.standForElection = standForElection;
        fetcher = new Fetcher(store.holdings(), peers, link);
        following = new Job("Following the shard's log", scheduler, this::follow);
        fetching = new Job("Fetching parts", scheduler, fetcher::step);
        idFetcher = new IdFetcher(store, peers, link);
        fetchingIds = new Job("Fetching block IDs", scheduler, this::fetchIds);
        watcher = event -> following.wake();
        leadersPace = new Pace(store.ledger(), WHILE_BUSY);
    }

    public void start() {
        store.holdings().onMissing(fetching::wake);
        store.ledger().indexer().onGap(fetchingIds::wake);
        store.cluster().onChange(() -> {
            following.wake();
            fetching.wake();
            fetchingIds.wake();
        });
    }

    public List<String> problems() {
        return Stream.of(store.whyReadOnly().map(ShardgateException::message), fetcher.trouble(), idFetcher.trouble())
                .flatMap(Optional::stream)
                .toList();
    }

    /** Why this replica could not stand in for all its peers now, if it could not. */
    public Optional<String> whyIncomplete() {
        Optional<ShardgateException> readOnly = store.whyReadOnly();
        if (readOnly.isPresent()) {
            return readOnly.map(ShardgateException::message);
        }
        if (!isFollowing || !areIdsChecked) {
            return Optional.of("This replica has not caught up with its shard's log yet");
        }
        List<Part> missing = store.holdings().missing();
        if (!store.holdings().await(missing, Deadline.after(IN_TRANSIT))) {
            return fetcher.trouble().or(() -> Optional.of("This replica is fetching " + missing.size() + " parts"));
        }
        return idFetcher.trouble();
    }

    /**
     * If ZooKeeper has lost the log, starts it again from the state of the replica that got furthest in it.
     *
     * @param askToRestore has a peer do it
     */
    public void restoreLog(Consumer<Replica> askToRestore) {
        if (!isLogLost()) {
            return;
        }
        long own = store.ledger().read(State::position);
        Map<Replica, Long> positions = peers.all().stream()
                .collect(toMap(peer -> peer, peer -> peers.inventoryOf(peer).position()));
        Optional<Replica> furthest = positions.entrySet().stream()
                .filter(peer -> peer.getValue() > own)
                .max(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey);
        if (furthest.isPresent()) {
            askToRestore.accept(furthest.get());
        } else {
            log.restore(store.ledger().snapshot());
        }
        store.catchUp();
    }

    @Override
    public void close() {
        following.close();
        fetching.close();
        fetchingIds.close();
    }

    public boolean isLogLost() {
        try {
            store.catchUp();
            return false;
        } catch (ShardgateException failure) {
            if (failure.code() != ErrorCode.TABLE_IS_READ_ONLY) {
                throw failure;
            }
            return true;
        }
    }

    private Duration fetchIds() {
        boolean knowsWindows = isFollowing;
        Duration pause = idFetcher.step();
        areIdsChecked = knowsWindows;
        return pause;
    }

    private Duration follow() {
        try {
            store.catchUp();
            if (!isFollowing) {
                areIdsChecked = false;
                isFollowing = true;
                fetchingIds.wake();
            }
            standForElection.run();
            lastFault = "";
            long before = followedTo;
            followedTo = store.ledger().read(State::position);
            if (followedTo == before && !log.watch(followedTo, watcher)) {
                return Job.UNTIL_WOKEN;
            }
            // The leader can merge only the parts that it has heard of.
            return peers.isLeader() ? leadersPace.next() : WHILE_BUSY;
        } catch (ShardgateException failure) {
            isFollowing = false;
            if (failure.code() == ErrorCode.TABLE_IS_READ_ONLY
                    && !failure.message().equals(lastFault)) {
                lastFault = failure.message();
                LOG.error("This replica is read-only. {}", lastFault);
            }
            return RETRY;
        }
    }
}
