package io.shardgate.gateway.kafka;

import static java.util.Objects.requireNonNull;

import io.shardgate.concurrent.Deadline;
import io.shardgate.gateway.kafka.checkpoint.PartitionCheckpoint;
import io.shardgate.gateway.kafka.checkpoint.RangePlan;
import io.shardgate.gateway.kafka.checkpoint.ResumePoint;
import io.shardgate.gateway.kafka.checkpoint.SourceLineage;
import io.shardgate.gateway.kafka.client.FetchedRecord;
import io.shardgate.gateway.kafka.delivery.RangeTransfer;
import io.shardgate.gateway.kafka.packing.PackedRecords;
import io.shardgate.gateway.kafka.source.KafkaSource;
import io.shardgate.gateway.kafka.status.PartitionCounter;
import io.shardgate.gateway.kafka.status.PartitionStats;
import io.shardgate.gateway.kafka.status.PartitionStatus;
import io.shardgate.gateway.kafka.status.PauseState;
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
 * The state machine that delivers one assigned partition to the shards, a range of offsets at a time. It runs on its
 * source's thread, and gives every step that blocks to a worker. It first finds where to resume. Then, for each range,
 * it packs the records, announces the range in a commit to Kafka, sends it, and commits its end. Its invariants:
 *
 * <ul>
 *   <li>Nothing is sent until Kafka has taken the commit that describes its range. Kafka refuses a former owner's
 *       commits, so one that wakes up can only send what the next owner sends too, and the shards drop the second copy.
 *   <li>A range is replaced only once every shard has it. So no mark moves past a row that its shard lacks.
 *   <li>No record is sent under a source whose mark may stand for another record at its offset. The partition
 *       {@linkplain SourceLineage forks} first.
 * </ul>
 *
 * <p>After any failure the reader forgets all but its checkpoint and starts over, as a new owner would.
 */
final class PartitionReader implements AutoCloseable {
    private static final Duration MIN_BACKOFF = Duration.ofMillis(250);
    private static final Duration MAX_BACKOFF = Duration.ofSeconds(5);

    private final KafkaSource source;
    private final IngestionContext context;
    private final TopicPartition partition;
    private final PartitionStats stats;
    private final Consumer<OffsetAndMetadata> seek;
    private final SourceLineage lineage;
    private final StaleSchemaGuard schemaGuard;
    private final PauseState pauseState;
    private final RecordBuffer buffer = new RecordBuffer();
    /** The offsets that are in the dead-letter topic, so that a retry does not copy them again. */
    private final SortedSet<Long> deadLettered = new TreeSet<>();

    private @Nullable PartitionCheckpoint checkpoint;
    /** The step that a worker is running. Its result is what the source's thread must do next. */
    private @Nullable CompletableFuture<Runnable> work;
    /** What to do once Kafka has taken the checkpoint, or null if no commit is pending. */
    private @Nullable Runnable afterCommit;

    private @Nullable RangeAttempt attempt;
    private boolean isOpen;
    /** The offset from which Kafka's log differs from what was read, once that has been detected. */
    private OptionalLong divergence = OptionalLong.empty();
    /** Whether this owner has seen that the shards' marks reach no further than its checkpoint. */
    private boolean isMarkConfirmed;

    private Duration backoff = MIN_BACKOFF;
    private Deadline retry = Deadline.after(Duration.ZERO);

    PartitionReader(
            KafkaSource source,
            IngestionContext context,
            TopicPartition partition,
            PartitionStats stats,
            Consumer<OffsetAndMetadata> seek) {
        this.source = source;
        this.context = context;
        this.partition = partition;
        this.stats = stats;
        this.seek = seek;
        lineage = new SourceLineage(
                source, partition, context.metadata(), context.forks(), context.restores(), context.cluster());
        schemaGuard = new StaleSchemaGuard(context.cluster());
        pauseState = new PauseState(stats.subject());
    }

    RecordBuffer buffer() {
        return buffer;
    }

    boolean isOpen() {
        return isOpen;
    }

    boolean wantsRecords() {
        return isOpen && divergence.isEmpty() && !buffer.isFull();
    }

    /** Whether it has work under way, or records that will soon make some. */
    boolean isBusy() {
        return work != null || afterCommit != null || attempt != null || !buffer.isEmpty();
    }

    /**
     * Notes that Kafka's log no longer continues from a position. The records that were fetched before are stored
     * first.
     *
     * @param divergent the offset at which the log was truncated, or {@link ResumePoint#UNKNOWN_OFFSET}
     */
    void noteOutOfRange(long position, long divergent) {
        // The client may report a position that a seek has replaced since.
        if (isOpen && position == buffer.end()) {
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
                beginNext(buffer.isDue(readableEnd), buffer.hasPortion() || (isShortOfMemory && !buffer.isEmpty()));
            }
        } catch (RuntimeException failure) {
            pauseState.set(context.clients().explain(failure));
            close();
            retry = Deadline.after(backoff);
            backoff = Collections.min(List.of(backoff.multipliedBy(2), MAX_BACKOFF));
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

    /** @param end the partition's readable end, as Kafka last reported it */
    PartitionStatus status(long end, Optional<String> sourcePauseReason) {
        long offset = checkpoint == null ? PartitionStatus.NONE : checkpoint.offset();
        return new PartitionStatus(
                source,
                partition.topic(),
                partition.partition(),
                offset,
                checkpoint == null ? 0 : Math.max(0, Math.max(end, buffer.end()) - offset),
                sourcePauseReason.or(pauseState::reason).orElse(""),
                stats.counts(),
                stats.warning());
    }

    /** Drops the buffered records. A send that is under way may finish, because Kafka has the commit of its range. */
    @Override
    public void close() {
        RangeAttempt dropped = attempt;
        if (dropped != null) {
            CompletableFuture<?> running = work == null ? CompletableFuture.completedFuture(null) : work;
            var unused = running.whenComplete((result, failure) -> dropped.close());
        }
        attempt = null;
        isOpen = false;
        buffer.reset(0);
    }

    private void beginNext(boolean isRangeDue, boolean isPortionDue) {
        PartitionCheckpoint from = checkpoint;
        if (!isOpen || from == null) {
            if (retry.hasPassed()) {
                OptionalLong found = divergence;
                inBackground(() -> ResumePoint.find(lineage, context.metadata(), partition, from, found), this::resume);
            }
        } else if (lineage.isForOtherTable(from, context.cluster().schema())) {
            close();
        } else if (lineage.isRegistryCheckDue(from)) {
            inBackground(() -> lineage.keepRegistered(from), isRegistered -> {});
        } else if (from.range() != null) {
            repeat(from, from.range(), isPortionDue);
        } else if (attempt == null && lineage.mustFork(from)) {
            close();
        } else if (attempt != null && !attempt.takesMore()) {
            pack(from, attempt.range().end(), true);
        } else if (isMarkInDoubt(from) && buffer.endOf(from.leaderEpoch()) < buffer.end()) {
            finishLeaderEpoch(from, buffer.endOf(from.leaderEpoch()));
        } else if (attempt != null || !buffer.isEmpty()) {
            if (isRangeDue || isPortionDue) {
                pack(from, buffer.end(), isRangeDue);
            }
        } else if (divergence.isPresent()) {
            close();
        } else if (buffer.end() > from.offset()) {
            // Only aborted records and transaction markers were there.
            commit(from.movedTo(buffer.end(), buffer.leaderEpochBelow(buffer.end())), this::clearPause);
        }
    }

    /** Repeats an announced range. It is sent whole, however long its records take to be fetched. */
    private void repeat(PartitionCheckpoint from, RangePlan range, boolean isPortionDue) {
        if (buffer.hasLaterEpochBelow(range.end(), range.leaderEpoch())) {
            divergence = OptionalLong.of(buffer.endOf(range.leaderEpoch()));
            close();
        } else if (buffer.end() >= range.end()) {
            pack(from, range.end(), true);
        } else if (isPortionDue) {
            pack(from, buffer.end(), false);
        } else if (divergence.isPresent()) {
            close();
        }
    }

    /**
     * Whether the shards' marks may be ahead of the checkpoint. A broker that lost the end of the log may have lost the
     * last commits too, and then no seek reveals the truncation.
     */
    private boolean isMarkInDoubt(PartitionCheckpoint from) {
        return !isMarkConfirmed && !from.mayBeRewound() && lineage.canFork();
    }

    /**
     * Sends the rest of the checkpoint's leader epoch, and then forks. Records that replace lost ones always have a
     * later leader epoch, and the fork does no harm if none were lost.
     */
    private void finishLeaderEpoch(PartitionCheckpoint from, long end) {
        if (end > from.offset()) {
            pack(from, end, true);
        } else {
            checkpoint = from.retiringAt(end);
            close();
        }
    }

    private void resume(ResumePoint resumePoint) {
        if (checkpoint != null
                && !checkpoint.source().equals(resumePoint.checkpoint().source())) {
            deadLettered.clear();
            isMarkConfirmed = true;
        }
        checkpoint = resumePoint.checkpoint();
        divergence = OptionalLong.empty();
        stats.add(PartitionCounter.LOST_OFFSETS, resumePoint.lostOffsets());
        resumePoint.warnings().forEach(stats::warn);
        context.cluster().schema().storageOf(source.table());
        seek.accept(resumePoint.checkpoint().toCommit());
        buffer.reset(resumePoint.checkpoint().offset());
        isOpen = true;
        commit(resumePoint.checkpoint(), resumePoint.isIdle() ? this::clearPause : () -> {});
    }

    private void pack(PartitionCheckpoint from, long end, boolean isLast) {
        RangeAttempt open = attempt != null
                ? attempt
                : new RangeAttempt(source, context, lineage, schemaGuard, from, deadLettered, stats);
        attempt = open;
        List<FetchedRecord> records = buffer.copyBelow(end);
        Supplier<RangePlan> packing = () -> {
            open.add(records, end, isLast);
            return open.isComplete() ? open.seal() : open.range();
        };
        inBackground(packing, range -> {
            buffer.dropBelow(range.end());
            if (open.isComplete()) {
                buffer.startNextRange();
                announceAndSend(open, range);
            }
        });
    }

    private void announceAndSend(RangeAttempt open, RangePlan sealed) {
        RangePlan announced = sealed.withLeaderEpoch(buffer.leaderEpochBelow(sealed.end()));
        Consumer<Optional<RangeTransfer.Delivered>> afterRound = result -> result.ifPresentOrElse(
                delivered -> confirm(open, delivered),
                () -> inBackground(open::seal, next -> announceAndSend(open, next)));
        commit(requireNonNull(checkpoint).announcing(announced), () -> inBackground(open::send, afterRound));
    }

    private void confirm(RangeAttempt sent, RangeTransfer.Delivered delivered) {
        long knownRows = delivered.knownRows();
        attempt = null;
        sent.close();
        buffer.noteSent();
        PartitionCheckpoint before = requireNonNull(checkpoint);
        long end = sent.range().end();
        PartitionCheckpoint after = before.movedTo(end, buffer.leaderEpochBelow(end));
        PackedRecords packed = sent.packed();
        // Duplicates in a range's first send mean that the offsets were rewound. In a resend they are expected.
        long rewound = before.mayBeRewound() && sent.isFirstTry() ? knownRows : 0;
        deadLettered.headSet(after.offset()).clear();
        boolean isNew = packed.rows() > 0 && knownRows == 0;
        isMarkConfirmed |= isNew;
        commit(isNew ? after.notRewound() : after, () -> {
            stats.add(PartitionCounter.RECORDS, packed.records());
            long rows = packed.rows() - rewound - delivered.omittedRows();
            stats.add(PartitionCounter.ROWS, rows);
            context.log().stored(source.table(), lineage.partition().toString(), rows);
            stats.add(PartitionCounter.TOMBSTONES, packed.tombstones());
            stats.add(PartitionCounter.EMPTY_RECORDS, packed.emptyRecords());
            if (rewound > 0) {
                stats.add(PartitionCounter.REWOUND_ROWS, rewound);
                stats.warn("The offsets have gone back to records that were stored before. " + rewound
                        + " rows of offsets " + before.offset() + " to " + (after.offset() - 1)
                        + " were not stored again. To replay a topic, raise the epoch");
            }
            clearPause();
        });
    }

    private void clearPause() {
        pauseState.clear();
        backoff = MIN_BACKOFF;
    }

    private void commit(PartitionCheckpoint next, Runnable then) {
        checkpoint = next;
        afterCommit = then;
    }

    private <T> void inBackground(Supplier<T> task, Consumer<T> then) {
        work = CompletableFuture.supplyAsync(task, context.scheduler()).thenApply(result -> () -> then.accept(result));
    }
}
