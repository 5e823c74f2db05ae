package io.shardgate.gateway.clickhouse.kafka;

import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.clickhouse.kafka.RangeSeal.Cursor;
import io.shardgate.gateway.kafka.delivery.Decisions;
import io.shardgate.gateway.kafka.delivery.RangeTransfer;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sends a range to all its destinations in rounds, and keeps their progress in its {@link RangeSeal}. Its invariants:
 *
 * <ul>
 *   <li>A request is sent only after Kafka has the seal that describes it.
 *   <li>A failure is thrown only after Kafka has all the progress so far. So while one shard is down, the others are
 *       not sent the range again, and their windows are free to move on.
 *   <li>A refused record is dead-lettered only if no destination has any of its rows.
 * </ul>
 */
final class TokenTransfer implements RangeTransfer {
    /** How long a round waits for the slower destinations, before it commits what the faster ones have confirmed. */
    private static final Duration STRAGGLER_WAIT = Duration.ofSeconds(1);

    private final SealedRange range;
    private final Executor executor;
    private final List<DestinationTransfer> destinations;
    private final Map<DestinationTransfer, CompletableFuture<Void>> running = new HashMap<>();

    TokenTransfer(SealedRange range, Executor executor) {
        this.range = range;
        this.executor = executor;
        destinations = cursorsOf(range).stream()
                .map(cursor -> new DestinationTransfer(range, cursor))
                .toList();
        destinations.forEach(DestinationTransfer::applyDecision);
    }

    @Override
    public @Nullable String seal(int maxChars) {
        List<DestinationTransfer> next =
                idle().filter(DestinationTransfer::needsRequest).toList();
        awaitAll(
                Deadline.NEVER,
                next.stream()
                        .map(each -> CompletableFuture.runAsync(each::seal, executor))
                        .toList());
        // The requests that do not fit wait for a later round.
        for (int i = next.size() - 1; i >= 0 && current().mostChars() > maxChars; i--) {
            next.get(i).unseal();
        }
        RangeSeal seal = current();
        if (range.inherited().isEmpty() && seal.equals(range.present())) {
            // No destination has anything, so the next attempt is free to read the range anew.
            return null;
        }
        String text = seal.text();
        return text.length() <= maxChars ? text : seal.withShortDoubts().text();
    }

    @Override
    public Optional<Delivered> send() {
        for (DestinationTransfer each :
                idle().filter(DestinationTransfer::canSend).toList()) {
            running.put(each, CompletableFuture.runAsync(each::send, executor));
        }
        boolean hasSent = !running.isEmpty();
        if (hasSent) {
            Deadline.NEVER.await(CompletableFuture.anyOf(running.values().toArray(CompletableFuture[]::new))
                    .thenApply(first -> true));
            awaitAll(Deadline.after(STRAGGLER_WAIT), running.values());
            running.values().removeIf(CompletableFuture::isDone);
        }
        if (running.isEmpty() && destinations.stream().allMatch(DestinationTransfer::isDone)) {
            return Optional.of(new Delivered(0, range.omittedRows()));
        }
        if (hasSent || passRefusedRecord()) {
            return Optional.empty();
        }
        throw firstFailure().orElseGet(this::noRoom);
    }

    /** Takes up the inherited cursors, unless rows may have moved between shards since they were sealed. */
    private static List<Cursor> cursorsOf(SealedRange range) {
        RangeSeal inherited = range.inherited().orElse(null);
        if (inherited == null) {
            return range.present().cursors();
        }
        // Under the same definitions, only Kafka can have changed the placement, by removing records.
        if (range.isReadAlike() || inherited.placement() == range.present().placement()) {
            return inherited.cursors();
        }
        String id = Decisions.idOf(range.id());
        Decisions.Decision decision = range.decisions()
                .take(id)
                .orElseThrow(
                        () -> range.decisions()
                                .ask(
                                        id,
                                        ErrorCode.UNKNOWN_STATUS_OF_INSERT.exception(
                                                "Offsets " + range.start() + " to "
                                                        + (range.end() - 1)
                                                        + " are in doubt: some of their rows may be stored, and since then"
                                                        + " the table or the source's settings have changed which shards get rows of them")));
        range.warn(decision, "all shards", range.start(), range.end());
        if (decision == Decisions.Decision.RESEND) {
            return range.present().cursors();
        }
        range.rows().shards().forEach(shard -> range.noteOmitted(shard, range.start(), range.end()));
        return List.of();
    }

    /** Deals with the earliest record that a destination has refused. Returns false if there is none. */
    private boolean passRefusedRecord() {
        List<DestinationTransfer> stuck =
                destinations.stream().filter(each -> each.refusal().isPresent()).toList();
        long offset =
                stuck.stream().mapToLong(each -> each.cursor().from()).min().orElse(-1);
        List<DestinationTransfer> refusers =
                stuck.stream().filter(each -> each.cursor().from() == offset).toList();
        List<Integer> shards = range.rows().shards().stream()
                .filter(shard -> offset >= 0 && range.rows().countBetween(shard, offset, offset + 1) > 0)
                .toList();
        boolean isUndecided = destinations.stream()
                .anyMatch(each -> shards.contains(each.cursor().shard())
                        && each.cursor().from() <= offset
                        && !refusers.contains(each));
        if (refusers.isEmpty() || isUndecided) {
            return false;
        }
        ShardgateException reason = refusers.get(0).refusal().orElseThrow();
        boolean isNowhere = refusers.size()
                == shards.stream()
                        .mapToInt(shard -> range.destinationsOf(shard).size())
                        .sum();
        String id = Decisions.idOf(range.id().combine("record").combine(offset));
        if (range.decisions().take(id).equals(Optional.of(Decisions.Decision.SKIP))) {
            range.warn(Decisions.Decision.SKIP, "the shards that refuse it", offset, offset + 1);
        } else if (isNowhere) {
            deadLetter(id, offset, reason);
        } else {
            throw range.decisions()
                    .ask(
                            id,
                            reason.withMessage("Some rows of the record at offset " + offset
                                    + " are stored, and others are refused (" + reason.message() + ")"));
        }
        refusers.stream()
                .map(each -> each.cursor().shard())
                .distinct()
                .forEach(shard -> range.noteOmitted(shard, offset, offset + 1));
        refusers.forEach(DestinationTransfer::passRefused);
        return true;
    }

    private void deadLetter(String id, long offset, ShardgateException reason) {
        try {
            range.deadLetter(offset, reason);
        } catch (ShardgateException unpublished) {
            throw range.decisions().ask(id, unpublished);
        }
    }

    private static void awaitAll(Deadline deadline, Collection<CompletableFuture<Void>> tasks) {
        deadline.await(
                CompletableFuture.allOf(tasks.toArray(CompletableFuture[]::new)).thenApply(all -> true));
    }

    private Stream<DestinationTransfer> idle() {
        return destinations.stream().filter(each -> !running.containsKey(each));
    }

    private RangeSeal current() {
        return range.present()
                .with(destinations.stream()
                        .filter(each -> !each.isDone())
                        .map(DestinationTransfer::cursor)
                        .toList());
    }

    /** A doubt comes first, because the other failures may pass without an operator. */
    private Optional<ShardgateException> firstFailure() {
        return destinations.stream()
                .flatMap(each -> each.failure().stream())
                .min(Comparator.comparing(failure -> failure.code() != ErrorCode.UNKNOWN_STATUS_OF_INSERT));
    }

    private ShardgateException noRoom() {
        return ErrorCode.LIMIT_EXCEEDED.exception("The 4 KB of a commit's metadata cannot describe an insert into "
                + range.table() + " at " + destinations.size()
                + " destinations. Use fewer views, or Replicated tables, which take one insert for each shard");
    }
}
