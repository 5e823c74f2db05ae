package io.shardgate.node.replication;

import static java.util.stream.Collectors.toMap;

import io.shardgate.cluster.Replica;
import io.shardgate.concurrent.BackgroundJob;
import io.shardgate.concurrent.Deadline;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.node.log.ZooKeeperLog;
import io.shardgate.node.state.AdaptivePollInterval;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.StoreState;
import io.shardgate.node.store.TableStore;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.zookeeper.Watcher;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the jobs that follow the shard's log and fetch missing parts and block IDs. It also restores the log if
 * ZooKeeper has lost it.
 */
public final class ReplicationService implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicationService.class);
    /** How often a growing log is polled. Reads and commits catch up by themselves, so this job need not hurry. */
    private static final Duration POLL_INTERVAL = Duration.ofMillis(500);

    private static final Duration RETRY = Duration.ofSeconds(1);

    /** How long a part may be in transit before the replica counts as incomplete. */
    private static final Duration IN_TRANSIT = Duration.ofMillis(500);

    private final TableStore store;
    private final ZooKeeperLog log;
    private final ShardPeers peers;
    private final Runnable enterElection;
    private final PartFetcher fetcher;
    private final BlockIdFetcher idFetcher;
    private final BackgroundJob following;
    private final BackgroundJob fetching;
    private final BackgroundJob fetchingIds;
    private final Watcher watcher;
    private final AdaptivePollInterval leaderPollInterval;
    private long followedTo = -1;
    private String lastFault = "";

    /** Whether the last poll reached the log's end. Until one does, the replica does not know what it lacks. */
    private volatile boolean isFollowing;

    /** Whether the windows have been checked for missing IDs since the replica reached the log's end. */
    private volatile boolean areIdsChecked;

    public ReplicationService(
            TableStore store,
            ZooKeeperLog log,
            ShardPeers peers,
            ReplicationClient replicationClient,
            Runnable standForElection,
            Scheduler scheduler) {
        this.store = store;
        this.log = log;
        this.peers = peers;
        this.enterElection = standForElection;
        fetcher = new PartFetcher(store.files(), peers, replicationClient);
        following = new BackgroundJob("Following the shard's log", scheduler, this::follow);
        fetching = new BackgroundJob("Fetching parts", scheduler, fetcher::step);
        idFetcher = new BlockIdFetcher(store, peers, replicationClient);
        fetchingIds = new BackgroundJob("Fetching block IDs", scheduler, this::fetchIds);
        watcher = event -> following.wake();
        leaderPollInterval = new AdaptivePollInterval(store.stateMachine(), POLL_INTERVAL);
    }

    public void start() {
        store.localParts().onMissing(fetching::wake);
        store.stateMachine().indexer().onGap(fetchingIds::wake);
        store.cluster().onChange(() -> {
            following.wake();
            fetching.wake();
        });
        store.cluster().onChangeExceptNewTables(fetchingIds::wake);
    }

    public List<String> problems() {
        return Stream.of(store.whyReadOnly().map(ShardgateException::message), fetcher.problem(), idFetcher.problem())
                .flatMap(Optional::stream)
                .toList();
    }

    /** Returns the reason, if this replica could not serve its shard alone now. */
    public Optional<String> whyIncomplete() {
        Optional<ShardgateException> readOnly = store.whyReadOnly();
        if (readOnly.isPresent()) {
            return readOnly.map(ShardgateException::message);
        }
        if (!isFollowing || !areIdsChecked) {
            return Optional.of("This replica has not caught up with its shard's log yet");
        }
        List<Part> missing = store.localParts().missing();
        if (!store.localParts().awaitFetched(missing, Deadline.after(IN_TRANSIT))) {
            return fetcher.problem().or(() -> Optional.of("This replica is fetching " + missing.size() + " parts"));
        }
        return idFetcher.problem();
    }

    /**
     * If ZooKeeper has lost the log, recreates it from the state of the replica that had applied the most entries.
     *
     * @param askToRestore forwards the command to a peer that is further than this replica
     */
    public void restoreLog(Consumer<Replica> askToRestore) {
        if (!isLogLost()) {
            return;
        }
        long own = store.stateMachine().read(StoreState::position);
        Map<Replica, Long> positions = peers.all().stream()
                .collect(toMap(peer -> peer, peer -> peers.inventoryOf(peer).position()));
        Optional<Replica> furthest = positions.entrySet().stream()
                .filter(peer -> peer.getValue() > own)
                .max(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey);
        if (furthest.isPresent()) {
            askToRestore.accept(furthest.get());
        } else {
            log.restore(store.stateMachine().snapshot());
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
            enterElection.run();
            lastFault = "";
            long before = followedTo;
            followedTo = store.stateMachine().read(StoreState::position);
            if (followedTo == before && !log.watch(followedTo, watcher)) {
                return BackgroundJob.UNTIL_WOKEN;
            }
            // The leader polls more often under load, because it can merge only the parts that it knows of.
            return peers.isLeader() ? leaderPollInterval.next() : POLL_INTERVAL;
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
