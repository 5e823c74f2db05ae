package io.shardgate.gateway.kafka;

import static java.util.Objects.requireNonNull;

import io.shardgate.work.Deadline;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Takes one assigned partition to the shards, a range at a time. It runs on its source's thread, and hands what blocks
 * to a worker: resume, then again and again pack a range, commit it, send, commit its end. Its invariants:
 *
 * <ul>
 *   <li>Nothing is sent until Kafka has taken the commit that describes its range. Kafka refuses a former owner's
 *       commits, so one that wakes up can only send what the next owner sends too, and the marks drop the second copy.
 *   <li>A range is replaced only once every shard has it. So no mark moves past a row that its shard lacks.
 *   <li>No record is sent under a source whose mark may stand for another record at its offset. The partition {@linkplain
 *       Lineage forks} first.
 * </ul>
 *
 * After any failure it forgets all but its checkpoint and starts over, as a new owner would.
 */
final class PartitionReader implements AutoCloseable {
    private static final Duration FIRST_PAUSE = Duration.ofMillis(250);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(5);

    private final KafkaSource source;
    private final Pipeline pipeline;
    private final TopicPartition partition;
    private final Tally tally;
    private final Consumer<OffsetAndMetadata> seek;
    private final Lineage lineage;
    private final Trouble trouble;
    private final Backlog backlog = new Backlog();
    /** The offsets that are in the dead-letter topic, so that a retry does not copy them again. */
    private final SortedSet<Long> buried = new TreeSet<>();

    private @Nullable Checkpoint checkpoint;
    /** A worker's task, which yields what this thread is to do next. */
    private @Nullable CompletableFuture<Runnable> work;
    /** What follows the commit of the checkpoint, while one is needed. */
    private @Nullable Runnable afterCommit;

    private @Nullable Shipment shipment;
    private boolean isOpen;
    /** Set once the log is found to differ from what was read: to the offset from which it does. */
    private OptionalLong divergence = OptionalLong.empty();
    /** Whether this owner has seen that the shards' marks reach no further than its checkpoint. */
    private boolean isMarkConfirmed;

    private Duration pause = FIRST_PAUSE;
    private Deadline retry = Deadline.after(Duration.ZERO);

    PartitionReader(
            KafkaSource source,
            Pipeline pipeline,
            TopicPartition partition,
            Tally tally,
            Consumer<OffsetAndMetadata> seek) {
        this.source = source;
        this.pipeline = pipeline;
        this.partition = partition;
        this.tally = tally;
        this.seek = seek;
        lineage = new Lineage(source, pipeline, partition);
        trouble = new Trouble(tally.subject());
    }

    Backlog backlog() {
        return backlog;
    }

    boolean isOpen() {
        return isOpen;
    }

    boolean wantsRecords() {
        return isOpen && divergence.isEmpty() && !backlog.isFull();
    }

    /** Whether it has work under way, or records that will soon make some. */
    boolean isBusy() {
        return work != null || afterCommit != null || shipment != null || !backlog.isEmpty();
    }

    /**
     * Kafka's log no longer goes on from a position. What was fetched before is stored first.
     *
     * @param divergent where the log has been truncated, or {@link Resumption#SOMEWHERE}
     */
    void noteOutOfRange(long position, long divergent) {
        // The client may report a position that a seek has replaced since.
        if (isOpen && position == backlog.end()) {
            divergence = OptionalLong.of(divergent);
        }
    }

    void retryNow() {
        retry = Deadline.after(Duration.ZERO);
    }

    /**
     * Takes the next step, if there is one.
     *
     * @param readableEnd how far the partition is known to go
     * @param isShortOfMemory whether even a few records should be packed at once
     */
    void advance(long readableEnd, boolean isShortOfMemory) {
        try {
            if (work != null && work.isDone()) {
                CompletableFuture<Runnable> done = work;
                work = null;
                done.join().run();
            }
            if (work == null && afterCommit == null) {
                beginNext(backlog.isDue(readableEnd), backlog.hasPortion() || (isShortOfMemory && !backlog.isEmpty()));
            }
        } catch (RuntimeException failure) {
            trouble.set(pipeline.brokers().explain(failure));
            close();
            retry = Deadline.after(pause);
            pause = Collections.min(List.of(pause.multipliedBy(2), LONGEST_PAUSE));
        }
    }

    Optional<OffsetAndMetadata> pendingCommit() {
        return afterCommit == null
                ? Optional.empty()
                : Optional.of(requireNonNull(checkpoint).toCommit());
    }

    void committed() {
        Runnable next = requireNonNull(afterCommit);
        afterCommit = null;
        next.run();
    }

    /** @param end how far Kafka last said that the partition can be read */
    PartitionStatus status(long end, Optional<String> sourceTrouble) {
        long offset = checkpoint == null ? PartitionStatus.NONE : checkpoint.offset();
        return new PartitionStatus(
                source,
                partition.topic(),
                partition.partition(),
                offset,
                checkpoint == null ? 0 : Math.max(0, Math.max(end, backlog.end()) - offset),
                sourceTrouble.or(trouble::reason).orElse(""),
                tally.counts(),
                tally.warning());
    }

    /** A send that is under way may finish: its range has been committed. */
    @Override
    public void close() {
        Shipment dropped = shipment;
        if (dropped != null) {
            CompletableFuture<?> running = work == null ? CompletableFuture.completedFuture(null) : work;
            var unused = running.whenComplete((result, failure) -> dropped.close());
        }
        shipment = null;
        isOpen = false;
        backlog.reset(0);
    }

    private void beginNext(boolean isRangeDue, boolean isPortionDue) {
        Checkpoint from = checkpoint;
        if (!isOpen || from == null) {
            if (retry.hasPassed()) {
                OptionalLong found = divergence;
                inBackground(() -> Resumption.find(lineage, pipeline.brokers(), partition, from, found), this::resume);
            }
        } else if (lineage.isRegistryCheckDue(from)) {
            inBackground(() -> lineage.keepRegistered(from), isRegistered -> {});
        } else if (from.range() != null) {
            repeat(from, from.range(), isPortionDue);
        } else if (shipment == null && lineage.mustFork(from)) {
            close();
        } else if (shipment != null && !shipment.takesMore()) {
            pack(from, shipment.range().end(), true);
        } else if (isMarkInDoubt(from) && backlog.endOf(from.leaderEpoch()) < backlog.end()) {
            finishLeaderEpoch(from, backlog.endOf(from.leaderEpoch()));
        } else if (shipment != null || !backlog.isEmpty()) {
            if (isRangeDue || isPortionDue) {
                pack(from, backlog.end(), isRangeDue);
            }
        } else if (divergence.isPresent()) {
            close();
        } else if (backlog.end() > from.offset()) {
            // Only aborted records and transaction markers were there.
            commit(from.movedTo(backlog.end(), backlog.leaderEpochBelow(backlog.end())), this::recover);
        }
    }

    /** A range that was announced is sent whole, however long its records take to come. */
    private void repeat(Checkpoint from, Range range, boolean isPortionDue) {
        if (backlog.hasLaterEpochBelow(range.end(), range.leaderEpoch())) {
            divergence = OptionalLong.of(backlog.endOf(range.leaderEpoch()));
            close();
        } else if (backlog.end() >= range.end()) {
            pack(from, range.end(), true);
        } else if (isPortionDue) {
            pack(from, backlog.end(), false);
        } else if (divergence.isPresent()) {
            close();
        }
    }

    /** A broker that lost the end of the log may have lost the last commits too. Then no seek shows the truncation. */
    private boolean isMarkInDoubt(Checkpoint from) {
        return !isMarkConfirmed && !from.mayBeRewound() && lineage.canFork();
    }

    /** Records that replace lost ones have a later leader epoch. A fork before them is harmless if none were lost. */
    private void finishLeaderEpoch(Checkpoint from, long end) {
        if (end > from.offset()) {
            pack(from, end, true);
        } else {
            checkpoint = from.retiringAt(end);
            close();
        }
    }

    private void resume(Resumption resumption) {
        if (checkpoint != null
                && !checkpoint.source().equals(resumption.checkpoint().source())) {
            buried.clear();
            isMarkConfirmed = true;
        }
        checkpoint = resumption.checkpoint();
        divergence = OptionalLong.empty();
        tally.add(Count.LOST_OFFSETS, resumption.lostOffsets());
        resumption.warnings().forEach(tally::warn);
        pipeline.cluster().schema().storageOf(source.table());
        seek.accept(resumption.checkpoint().toCommit());
        backlog.reset(resumption.checkpoint().offset());
        isOpen = true;
        commit(resumption.checkpoint(), resumption.isIdle() ? this::recover : () -> {});
    }

    private void pack(Checkpoint from, long end, boolean isLast) {
        Shipment open = shipment != null ? shipment : new Shipment(source, pipeline, lineage, from);
        shipment = open;
        List<HeldRecord> records = backlog.copyBelow(end);
        Supplier<Range> packing = () -> {
            open.add(records, end, isLast, buried, tally);
            return open.range();
        };
        inBackground(packing, range -> {
            backlog.dropBelow(range.end());
            if (open.isSealed()) {
                backlog.startNextRange();
                Range announced = range.withLeaderEpoch(backlog.leaderEpochBelow(range.end()));
                commit(
                        from.announcing(announced),
                        () -> inBackground(open::send, knownRows -> confirm(open, knownRows)));
            }
        });
    }

    private void confirm(Shipment sent, long knownRows) {
        shipment = null;
        sent.close();
        backlog.noteSent();
        Checkpoint before = requireNonNull(checkpoint);
        long end = sent.range().end();
        Checkpoint after = before.movedTo(end, backlog.leaderEpochBelow(end));
        Packed packed = sent.packed();
        // In a repeat, or after a failover, it is no surprise that the shards know the rows.
        long rewound = before.mayBeRewound() && sent.isFirstTry() ? knownRows : 0;
        buried.headSet(after.offset()).clear();
        boolean isNew = packed.rows() > 0 && knownRows == 0;
        isMarkConfirmed |= isNew;
        commit(isNew ? after.notRewound() : after, () -> {
            tally.add(Count.RECORDS, packed.records());
            tally.add(Count.ROWS, packed.rows() - rewound);
            tally.add(Count.TOMBSTONES, packed.tombstones());
            tally.add(Count.EMPTY_RECORDS, packed.emptyRecords());
            if (rewound > 0) {
                tally.add(Count.REWOUND_ROWS, rewound);
                tally.warn("The offsets have gone back to records that were stored before. " + rewound
                        + " rows of offsets " + before.offset() + " to " + (after.offset() - 1)
                        + " were not stored again. To replay a topic, raise the epoch");
            }
            recover();
        });
    }

    private void recover() {
        trouble.clear();
        pause = FIRST_PAUSE;
    }

    private void commit(Checkpoint next, Runnable then) {
        checkpoint = next;
        afterCommit = then;
    }

    private <T> void inBackground(Supplier<T> task, Consumer<T> then) {
        work = CompletableFuture.supplyAsync(task, pipeline.scheduler()).thenApply(result -> () -> then.accept(result));
    }
}
