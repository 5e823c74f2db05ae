package io.shardgate.node.ingest;

import static java.util.Objects.requireNonNull;

import io.shardgate.data.LongColumn;
import io.shardgate.error.ShardgateException;
import io.shardgate.node.reweighting.FormerOwners;
import io.shardgate.node.state.Mark;
import io.shardgate.settings.InsertSettings;
import io.shardgate.wire.Outcome;
import io.shardgate.wire.Piece;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One piece, from its arrival to its outcome. The request's thread prepares it, and then leaves it to the committer. */
final class Arrival {

    final Offer offer;
    final long number;
    final Piece piece;

    /** What was left out of the piece because a shard has it from before the weights changed. */
    final FormerOwners.Known known;

    final int rows;
    final long bytes;
    final CompletableFuture<Outcome> outcome = new CompletableFuture<>();

    private @Nullable Prepared prepared;
    private final Map<List<Share>, Inflow> remainders = new HashMap<>(0);

    /** @param appliedRows those left out because the mark covers their offsets */
    record Prepared(Inflows under, int appliedRows, Inflow.Feed result) {}

    Arrival(Offer offer, long number, Piece piece) {
        this(offer, number, piece, FormerOwners.Known.NOTHING);
    }

    Arrival(Offer offer, long number, Piece piece, FormerOwners.Known known) {
        this.known = known;
        this.offer = offer;
        this.number = number;
        this.piece = piece;
        rows = piece.rows().rows();
        bytes = piece.rows().byteSize();
    }

    /** The inflow, unless the piece fails. The caller runs its views, so that several pieces can share their queries. */
    Optional<Inflow> prepare(Inflows inflows) {
        return prepare(inflows, piece);
    }

    /** As it was prepared, unless the schema has changed since or the mark has come to cover some of its rows. */
    Prepared prepared(Inflows inflows, Mark mark) {
        int applied = rowsCoveredBy(mark);
        if (prepared == null || !prepared.under().equals(inflows) || prepared.appliedRows() != applied) {
            Piece fresh = applied == 0
                    ? piece
                    : piece.gather(IntStream.range(applied, rows).toArray(), 0, rows - applied);
            inflows.feed(prepare(inflows, fresh).stream().toList());
        }
        return requireNonNull(prepared);
    }

    List<Share> shares() {
        return requireNonNull(prepared).result() instanceof Inflow.Fed fed
                ? fed.target().shares()
                : List.of();
    }

    /** Why the piece will be refused whatever the state is, unless it turns out to be a duplicate. */
    Optional<ShardgateException> fault() {
        return faultIn(requireNonNull(prepared).result());
    }

    /** An inflow of which only some partitions survived, with its views run on those. */
    Inflow remainder(Inflow whole, List<Share> survivors) {
        return remainders.computeIfAbsent(survivors, some -> {
            Inflow rest = whole.only(some);
            requireNonNull(prepared).under().feed(List.of(rest));
            return rest;
        });
    }

    void finish(Outcome result) {
        if (result instanceof Outcome.Failure failure && offer.isStoppedBy(failure)) {
            offer.stop(piece.table(), failure.reason());
        }
        outcome.complete(result);
    }

    /** They are the first rows: offsets rise, and the mark of their source has no gaps. */
    private int rowsCoveredBy(Mark mark) {
        LongColumn offsets = piece.offsets();
        int covered = 0;
        while (covered < offsets.size() && mark.contains(offsets.get(covered))) {
            covered++;
        }
        return covered;
    }

    private Optional<Inflow> prepare(Inflows inflows, Piece fresh) {
        int applied = rows - fresh.rows().rows();
        try {
            Inflow inflow = inflows.of(fresh);
            prepared = new Prepared(inflows, applied, new Inflow.Fed(inflow));
            return Optional.of(inflow);
        } catch (RuntimeException failure) {
            prepared = new Prepared(inflows, applied, new Inflow.Failed(ShardgateException.of(failure)));
            return Optional.empty();
        }
    }

    private static Optional<ShardgateException> faultIn(Inflow.Feed feed) {
        if (feed instanceof Inflow.Failed failed) {
            return Optional.of(failed.reason());
        }
        Inflow inflow = ((Inflow.Fed) feed).target();
        return inflow.settings().get(InsertSettings.IGNORE_VIEW_ERRORS)
                ? Optional.empty()
                : inflow.feeds().stream()
                        .flatMap(next -> faultIn(next).stream())
                        .findFirst();
    }
}
