package io.shardgate.gateway.delivery.background;

import static java.util.stream.Collectors.toSet;

import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.Topology;
import io.shardgate.concurrent.BackgroundJob;
import io.shardgate.concurrent.Deadline;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.delivery.transport.Destination;
import io.shardgate.gateway.delivery.transport.ShardWriter;
import io.shardgate.gateway.queue.Outbox;
import io.shardgate.gateway.queue.QueueStore;
import io.shardgate.gateway.queue.ShardQueue;
import io.shardgate.gateway.routing.EpochTracker;
import io.shardgate.schema.DistributedTable;
import io.shardgate.schema.FormerNames;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.sql.ast.TableName;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a {@link QueueSender} running for every destination of every queue as the schema and the replicas change. It
 * also frees delivered segments, and removes empty queues that no insert can use any more.
 */
public final class SenderSupervisor implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SenderSupervisor.class);
    private static final Duration RECONCILE_PERIOD = Duration.ofSeconds(5);
    private static final Duration RETRY_TURN_WAIT = Duration.ofMillis(100);

    private final QueueStore queues;
    private final ClusterView cluster;
    private final EpochTracker epochs;
    private final BatchSender.Dependencies dependencies;
    private final Scheduler scheduler;
    private final SendSwitches switches;
    private final Map<Outbox, QueueSender> senders = new ConcurrentHashMap<>();
    private final Map<DestinationPool.Key, DestinationPool> pools = new ConcurrentHashMap<>();

    /** The outboxes whose senders have found that they are no longer wanted, and wait for the reconciler. */
    private final Set<Outbox> outdated = ConcurrentHashMap.newKeySet();

    private final Set<Integer> shardsBeingRetried = ConcurrentHashMap.newKeySet();
    private final AtomicLong wokenAtVersion = new AtomicLong(-1);
    private final BackgroundJob reconciler;
    private boolean isReconciling;

    private final QueueSender.Context senderContext = new QueueSender.Context() {
        @Override
        public boolean isStopped(Outbox outbox) {
            return areStopped(outbox.queue().key().table());
        }

        @Override
        public boolean isCurrent(Outbox outbox) {
            boolean isCurrent = destinationsOf(outbox.queue()).contains(outbox.replica());
            if (!isCurrent) {
                outdated.add(outbox);
                reconciler.wake();
            }
            return isCurrent;
        }

        @Override
        public boolean areInsertsUnderWay(Outbox outbox) {
            return queues.areInsertsUnderWay(outbox.queue().key().table());
        }

        @Override
        public boolean areInsertsUnderWay() {
            return queues.areInsertsUnderWay();
        }

        @Override
        public void awaitSettled(Outbox outbox) {
            poolOf(outbox).awaitReady();
        }

        @Override
        public void onProgress() {
            queues.onBacklogReduced();
        }

        @Override
        public Duration retryExclusively(int shard, BackgroundJob.Step attempt) throws IOException {
            if (!shardsBeingRetried.add(shard)) {
                return RETRY_TURN_WAIT;
            }
            try {
                return attempt.run();
            } finally {
                shardsBeingRetried.remove(shard);
            }
        }
    };

    public SenderSupervisor(
            QueueStore queues,
            ShardWriter writer,
            ClusterView cluster,
            EpochTracker epochs,
            ReceiptStore receipts,
            SendSwitches switches,
            MemoryBudget memory,
            Clock clock,
            Scheduler scheduler) {
        this.queues = queues;
        this.cluster = cluster;
        this.epochs = epochs;
        this.switches = switches;
        this.scheduler = scheduler;
        dependencies = new BatchSender.Dependencies(writer, cluster, receipts, memory, clock);
        reconciler = new BackgroundJob("Arranging the queues' senders", scheduler, () -> {
            Set<Outbox> waiting = Set.copyOf(outdated);
            reconcile();
            if (outdated.removeAll(waiting)) {
                // A sender that is still there is wanted again.
                running().stream()
                        .filter(sender -> waiting.contains(sender.outbox()))
                        .forEach(QueueSender::wake);
            }
            for (ShardQueue queue : queues.all()) {
                queue.freeIfQuiet();
            }
            receipts.expireLog();
            return RECONCILE_PERIOD;
        });
    }

    public void start() {
        queues.onRecords(this::onNewRecords);
        switches.onChange(() -> {
            startDropped();
            wakeAll();
        });
        cluster.onChange(() -> {
            startDropped();
            wakeBlockedIfSchemaIsNew();
        });
        cluster.onChangeExceptNewTables(() -> {
            reconciler.wake();
            wakeBlocked();
        });
        startDropped();
        reconciler.wake();
    }

    @Override
    public void close() {
        reconciler.close();
        senders.values().forEach(QueueSender::cancel);
        senders.values().forEach(QueueSender::close);
    }

    public boolean areStopped(TableName table) {
        return switches.areStopped(table);
    }

    /** @param table the table whose queues are meant, or null for all tables */
    public void switchSends(@Nullable TableName table, boolean stopped) {
        try {
            switches.set(table, stopped, dependencies.clock().millis());
        } catch (IOException unsaved) {
            throw ShardgateException.of(unsaved);
        }
    }

    public SendSwitches switches() {
        return switches;
    }

    public void wakeAll() {
        running().forEach(QueueSender::wake);
    }

    /** Returns every sender in the order of the queues. It first starts those that a new queue still lacks. */
    public List<QueueSender> all() {
        if (queues.all().stream().anyMatch(queue -> !isReconciled(queue))) {
            try {
                reconcile();
            } catch (IOException failure) {
                throw ShardgateException.of(failure);
            }
        }
        return running();
    }

    /**
     * Wakes the senders that a change of the cluster may help: those that back off, and those with parked pieces. They
     * are sorted so that the simulation can repeat a run.
     */
    private void wakeBlocked() {
        senders.values().stream()
                .filter(sender -> sender.outbox().parkedBytes() > 0
                        || sender.failureState().failures() > 0)
                .sorted(Comparator.comparing(QueueSender::toString))
                .forEach(QueueSender::wake);
    }

    private void wakeBlockedIfSchemaIsNew() {
        // A gateway without senders may not know a schema yet.
        if (!senders.isEmpty()) {
            long version = cluster.schema().version();
            if (wokenAtVersion.getAndSet(version) != version) {
                wakeBlocked();
            }
        }
    }

    private DestinationPool poolOf(Outbox outbox) {
        return pools.computeIfAbsent(
                DestinationPool.Key.of(outbox),
                key -> new DestinationPool(key, dependencies.writer(), epochs, scheduler));
    }

    private QueueSender newSender(Outbox outbox) {
        DestinationPool pool = poolOf(outbox);
        BatchSender.Dependencies throughPool = new BatchSender.Dependencies(
                pool, cluster, dependencies.receipts(), dependencies.memory(), dependencies.clock());
        return new QueueSender(outbox, throughPool, senderContext, pool.scheduler());
    }

    private void startDropped() {
        try {
            switches.startDropped(cluster.schema());
        } catch (IOException unsaved) {
            LOG.warn("A dropped table's sends may be stopped again after a restart: {}", unsaved.toString());
        } catch (ShardgateException unknown) {
            LOG.debug("The tables are not known yet", unknown);
        }
    }

    private List<QueueSender> running() {
        return queues.all().stream()
                .flatMap(queue -> queue.outboxes().stream())
                .map(senders::get)
                .filter(Objects::nonNull)
                .toList();
    }

    private void onNewRecords(ShardQueue queue) {
        if (queue.outboxes().isEmpty()) {
            reconciler.wake();
        }
        for (Outbox outbox : queue.outboxes()) {
            QueueSender sender = senders.get(outbox);
            if (sender != null) {
                sender.onNewRecords();
            }
        }
    }

    /**
     * Starts and stops senders until they match the queues' destinations. One caller runs at a time. It may wait for a
     * send to end, so the others wait through a {@link Deadline} and not for a lock, which the simulation cannot
     * schedule.
     */
    private void reconcile() throws IOException {
        synchronized (this) {
            Deadline.NEVER.await(this, () -> !isReconciling);
            isReconciling = true;
        }
        try {
            reconcileExclusively();
        } finally {
            synchronized (this) {
                isReconciling = false;
                notifyAll();
            }
        }
    }

    private void reconcileExclusively() throws IOException {
        for (ShardQueue queue : queues.all()) {
            if (isOrphaned(queue) && queues.isRemovable(queue)) {
                queue.outboxes().forEach(this::stop);
                if (queues.removeIfRemovable(queue)) {
                    continue;
                }
            }
            if (!isReconciled(queue)) {
                Set<String> wanted = destinationsOf(queue);
                queue.outboxes().stream()
                        .filter(outbox -> !wanted.contains(outbox.replica()))
                        .forEach(this::stop);
                queue.setDestinations(wanted);
                queue.outboxes()
                        .forEach(outbox ->
                                senders.computeIfAbsent(outbox, this::newSender).wake());
            }
        }
    }

    private boolean isReconciled(ShardQueue queue) {
        return senders.keySet().containsAll(queue.outboxes())
                && replicasOf(queue).equals(destinationsOf(queue));
    }

    /** Whether no insert will add to the queue any more, because its table or its weights have been replaced. */
    private boolean isOrphaned(ShardQueue queue) {
        return !(cluster.schema().tables().get(queue.key().table()) instanceof DistributedTable table
                        && table.localTable().equals(queue.key().localTable()))
                || cluster.schema().history().namesOf(queue.key().localTable()).since()
                        != queue.key().namedSince()
                || queue.key().epoch() < epochs.oldestInUse();
    }

    private void stop(Outbox outbox) {
        QueueSender sender = senders.remove(outbox);
        if (sender != null) {
            sender.close();
        }
    }

    /**
     * Returns the destinations that the local table's engine needs. While that table is missing, the queue keeps its
     * own.
     */
    private Set<String> destinationsOf(ShardQueue queue) {
        Topology topology = cluster.topology();
        Schema schema = cluster.schema();
        LocalTable table = new FormerNames(schema)
                                .holderSince(
                                        queue.key().localTable(), queue.key().namedSince())
                                .orElse(null)
                        instanceof LocalTable local
                ? local
                : null;
        if (table == null && !queue.outboxes().isEmpty()) {
            return replicasOf(queue);
        }
        return table != null
                        && topology.requireDefinition().internalReplication().sendsToEach(table, schema)
                ? Destination.eachReplicaOf(queue.key().shard(), topology).stream()
                        .map(Destination::replica)
                        .collect(toSet())
                : Set.of(Outbox.ANY_REPLICA);
    }

    private static Set<String> replicasOf(ShardQueue queue) {
        return queue.outboxes().stream().map(Outbox::replica).collect(toSet());
    }
}
