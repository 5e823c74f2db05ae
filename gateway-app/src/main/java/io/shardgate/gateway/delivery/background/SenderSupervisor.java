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
import io.shardgate.gateway.delivery.transport.ReplicaFailover;
import io.shardgate.gateway.queue.Outbox;
import io.shardgate.gateway.queue.QueueStore;
import io.shardgate.gateway.queue.ShardQueue;
import io.shardgate.gateway.routing.EpochTracker;
import io.shardgate.schema.DistributedTable;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.sql.ast.TableName;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Keeps a sender running for every destination of every queue, as the schema and the replicas change. */
public final class SenderSupervisor implements AutoCloseable {
    private static final Duration TIDY_PERIOD = Duration.ofSeconds(5);
    private static final Duration TRIAL_WAIT = Duration.ofMillis(100);

    private final QueueStore queues;
    private final ClusterView cluster;
    private final EpochTracker epochs;
    private final BatchSender.Dependencies dependencies;
    private final Scheduler scheduler;
    private final SendSwitches switches = new SendSwitches();
    private final Map<Outbox, QueueSender> senders = new ConcurrentHashMap<>();
    private final Set<Integer> shardsOnTrial = ConcurrentHashMap.newKeySet();
    private final BackgroundJob arranging;
    private boolean isArranging;

    private final QueueSender.Context rules = new QueueSender.Context() {
        @Override
        public boolean isStopped(Outbox outbox) {
            return areStopped(outbox.queue().key().table());
        }

        @Override
        public boolean isCurrent(Outbox outbox) {
            return destinationsOf(outbox.queue()).contains(outbox.replica());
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
            epochs.awaitSettled(outbox.queue().key().epoch());
        }

        @Override
        public void madeProgress() {
            queues.onBacklogReduced();
        }

        @Override
        public Duration tryAlone(int shard, BackgroundJob.Step attempt) throws IOException {
            if (!shardsOnTrial.add(shard)) {
                return TRIAL_WAIT;
            }
            try {
                return attempt.run();
            } finally {
                shardsOnTrial.remove(shard);
            }
        }
    };

    public SenderSupervisor(
            QueueStore queues,
            ReplicaFailover failover,
            ClusterView cluster,
            EpochTracker epochs,
            ReceiptStore receipts,
            MemoryBudget memory,
            Clock clock,
            Scheduler scheduler) {
        this.queues = queues;
        this.cluster = cluster;
        this.epochs = epochs;
        this.scheduler = scheduler;
        dependencies = new BatchSender.Dependencies(failover, cluster, receipts, memory, clock);
        arranging = new BackgroundJob("Arranging the queues' senders", scheduler, () -> {
            arrange();
            for (ShardQueue queue : queues.all()) {
                queue.freeIfQuiet();
            }
            return TIDY_PERIOD;
        });
    }

    public void start() {
        queues.onRecords(this::hearOfRecords);
        cluster.onChange(() -> {
            switches.forgetDropped(cluster.schema());
            arranging.wake();
            wakeAll();
        });
        arranging.wake();
    }

    @Override
    public void close() {
        arranging.close();
        senders.values().forEach(QueueSender::cancel);
        senders.values().forEach(QueueSender::close);
    }

    public boolean areStopped(TableName table) {
        return switches.areStopped(table);
    }

    /** @param table null for all */
    public void switchSends(@Nullable TableName table, boolean stopped) {
        if (table == null) {
            switches.setAll(stopped);
        } else {
            switches.set(table, stopped, cluster.schema());
        }
        wakeAll();
    }

    public void wakeAll() {
        running().forEach(QueueSender::wake);
    }

    /** Every sender, in the order of their queues, including those of queues that were only just made. */
    public List<QueueSender> all() {
        if (queues.all().stream().anyMatch(queue -> !isArranged(queue))) {
            try {
                arrange();
            } catch (IOException failure) {
                throw ShardgateException.of(failure);
            }
        }
        return running();
    }

    private List<QueueSender> running() {
        return queues.all().stream()
                .flatMap(queue -> queue.outboxes().stream())
                .map(senders::get)
                .filter(Objects::nonNull)
                .toList();
    }

    private void hearOfRecords(ShardQueue queue) {
        if (queue.outboxes().isEmpty()) {
            arranging.wake();
        }
        for (Outbox outbox : queue.outboxes()) {
            QueueSender sender = senders.get(outbox);
            if (sender != null) {
                sender.onNewRecords();
            }
        }
    }

    /** One caller at a time. It may wait for a send to end, so the others wait through a deadline, as the simulation needs. */
    private void arrange() throws IOException {
        synchronized (this) {
            Deadline.NEVER.await(this, () -> !isArranging);
            isArranging = true;
        }
        try {
            arrangeAlone();
        } finally {
            synchronized (this) {
                isArranging = false;
                notifyAll();
            }
        }
    }

    private void arrangeAlone() throws IOException {
        for (ShardQueue queue : queues.all()) {
            if (isOrphaned(queue) && queues.isRemovable(queue)) {
                queue.outboxes().forEach(this::stop);
                if (queues.removeIfRemovable(queue)) {
                    continue;
                }
            }
            if (!isArranged(queue)) {
                Set<String> wanted = destinationsOf(queue);
                queue.outboxes().stream()
                        .filter(outbox -> !wanted.contains(outbox.replica()))
                        .forEach(this::stop);
                queue.setDestinations(wanted);
                queue.outboxes()
                        .forEach(outbox -> senders.computeIfAbsent(
                                        outbox, own -> new QueueSender(own, dependencies, rules, scheduler))
                                .wake());
            }
        }
    }

    private boolean isArranged(ShardQueue queue) {
        return senders.keySet().containsAll(queue.outboxes())
                && replicasOf(queue).equals(destinationsOf(queue));
    }

    /** Whether no insert will add to it any more. */
    private boolean isOrphaned(ShardQueue queue) {
        return !(cluster.schema().tables().get(queue.key().table()) instanceof DistributedTable table
                        && table.localTable().equals(queue.key().localTable()))
                || queue.key().epoch() < epochs.oldestInUse();
    }

    private void stop(Outbox outbox) {
        QueueSender sender = senders.remove(outbox);
        if (sender != null) {
            sender.close();
        }
    }

    /** As the local table's engine asks. While there is no such table, the queue keeps the destinations that it has. */
    private Set<String> destinationsOf(ShardQueue queue) {
        Topology topology = cluster.topology();
        Schema schema = cluster.schema();
        LocalTable table = schema.findLocal(queue.key().localTable()).orElse(null);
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
