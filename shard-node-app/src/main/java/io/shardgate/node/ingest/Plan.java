package io.shardgate.node.ingest;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ErrorKind;
import io.shardgate.error.ShardgateException;
import io.shardgate.node.state.Entry;
import io.shardgate.node.state.Mark;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.State;
import io.shardgate.node.store.Peers;
import io.shardgate.node.store.Store;
import io.shardgate.node.window.Finding;
import io.shardgate.node.window.Probe;
import io.shardgate.rows.Hash128;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.settings.InsertSettings;
import io.shardgate.settings.Settings;
import io.shardgate.sql.TableName;
import io.shardgate.wire.Identity;
import io.shardgate.wire.Outcome;
import io.shardgate.wire.Placement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * What one entry would do with the pieces that are waiting, decided on the state at one position of the log. Each piece
 * goes through its mark, its table's window and its views, and leaves all of its changes in the draft or none.
 */
final class Plan {
    /** Leaves room below ZooKeeper's limit for the piece that reaches this. */
    private static final int FULL_BYTES = 300_000;
    /** Bounds a mark's size. Past it a source waits, until its refused pieces are mended or given up. */
    private static final int MAX_RANGES = 1024;

    private final long position;
    private final int epoch;
    private final long now;
    private final Inflows inflows;
    private final Store store;
    private final int reachableCopies;
    private final Unwritable unwritable;
    private final Draft draft;
    private final Map<Arrival, Outcome> outcomes = new LinkedHashMap<>();
    private final Map<Offer, Map<TableName, Outcome>> stops = new HashMap<>();
    private final List<ShardgateException> ignoredFailures = new ArrayList<>();
    private int neededCopies = 1;

    /** @param reachableCopies how many replicas can be made to hold a new part, this one included */
    Plan(
            State state,
            long now,
            Inflows inflows,
            Store store,
            int reachableCopies,
            Unwritable unwritable,
            List<Arrival> waiting) {
        this.unwritable = unwritable;
        position = state.position();
        epoch = state.epoch();
        this.now = now;
        this.inflows = inflows;
        this.store = store;
        this.reachableCopies = reachableCopies;
        draft = new Draft(state, store.ledger().ids(), inflows.schema().version(), Math.min(now, store.expiryTime()));
        for (Iterator<Arrival> next = waiting.iterator(); next.hasNext() && draft.bytes() < FULL_BYTES; ) {
            Arrival arrival = next.next();
            outcomes.put(arrival, decide(arrival));
        }
    }

    boolean isFor(State state) {
        return state.position() == position;
    }

    Schema schema() {
        return inflows.schema();
    }

    /** For the first of the waiting pieces, or all. They hold once the entry is committed. */
    Map<Arrival, Outcome> outcomes() {
        return outcomes;
    }

    List<Draft.Recipe> recipes() {
        return draft.recipes();
    }

    int neededCopies() {
        return neededCopies;
    }

    List<ShardgateException> ignoredFailures() {
        return ignoredFailures;
    }

    /** Even a verdict of "duplicate" needs one: it only holds if no other entry has come first. */
    boolean needsEntry() {
        return outcomes.values().stream().anyMatch(Outcome.Applied.class::isInstance);
    }

    Entry entry(Function<Draft.Recipe, Part> written) {
        return new Entry(now, schema().version(), draft.changes(now, written));
    }

    private Outcome decide(Arrival arrival) {
        Offer offer = arrival.offer;
        TableName table = arrival.piece.table();
        Mark mark = offer.source == null ? Mark.NONE : draft.mark(offer.source);
        if (mark.contains(arrival.number)) {
            return new Outcome.AppliedBefore();
        }
        Outcome stop = offer.stopIn(table)
                .<Outcome>map(Outcome.Deferred::new)
                .orElse(stops.getOrDefault(offer, Map.of()).get(table));
        if (stop != null) {
            return stop;
        }
        int savepoint = draft.savepoint();
        try {
            return apply(arrival, mark);
        } catch (RuntimeException thrown) {
            draft.rollBackTo(savepoint);
            Outcome.Failure failure = Inflows.failureOf(thrown);
            if (offer.isStoppedBy(failure)) {
                stops.computeIfAbsent(offer, first -> new HashMap<>()).put(table, failure);
            }
            return failure;
        }
    }

    private Outcome apply(Arrival arrival, Mark mark) {
        Mark moved = arrival.offer.move(mark, arrival.number);
        if (moved.ranges() > MAX_RANGES) {
            throw ErrorCode.LIMIT_EXCEEDED
                    .exception("The shard remembers at most " + MAX_RANGES
                            + " runs of refused pieces from one sender. Mend or discard the parked ones")
                    .withKind(ErrorKind.UNAVAILABLE);
        }
        Arrival.Prepared prepared = arrival.prepared(inflows, mark);
        Inflow inflow = targetOf(prepared.result());
        if (!arrival.known.isAsked()) {
            // The rows fit now, and did not when the shards that may hold them were to be asked.
            throw ErrorCode.TABLE_IS_READ_ONLY.exception(
                    "Table " + inflow.table().name() + " has just changed. Try again");
        }
        int copies = checkPlace(inflow);
        checkEpoch(arrival);
        Outcome.Applied applied = admitUnderKey(inflow, arrival);
        if (arrival.piece.placement().mode() != Placement.Mode.FIXED && inflows.hasViews(inflow.table())) {
            Probe.forViews(inflow.table(), inflow.piece().identity(), inflow.settings(), inflows.views())
                    .ifPresent(probe -> draft.findOrRecord(inflow.table(), probe));
        }
        neededCopies = Math.max(neededCopies, copies);
        if (arrival.offer.source != null) {
            draft.setMark(arrival.offer.source, moved);
        }
        return new Outcome.Applied(
                applied.storedRows(),
                applied.duplicateRows() + prepared.appliedRows() + arrival.known.rows(),
                applied.conflict() || arrival.known.isConflict());
    }

    /** Checks that the rows can be committed here and now, and returns how many copies they need. */
    private int checkPlace(Inflow inflow) {
        if (inflows.isReplicated(inflow.table()) == store.peers().equals(Peers.NONE)) {
            throw ErrorCode.TABLE_IS_READ_ONLY.exception(
                    "Table " + inflow.table().name() + " has just changed its engine. Try again");
        }
        int copies = store.peers().copiesFor(inflow.settings().get(InsertSettings.QUORUM));
        if (copies > reachableCopies) {
            throw ErrorCode.TOO_FEW_LIVE_REPLICAS.exception(
                    "insert_quorum asks for " + copies + " replicas, and " + reachableCopies + " can be reached");
        }
        return copies;
    }

    /** A request that its gateway has given up can still arrive, after the block's retry was told that nobody has it. */
    private void checkEpoch(Arrival arrival) {
        Placement placement = arrival.piece.placement();
        // Format 1 does not say which pieces are foreground ones. Those of a queue come again under a newer schema.
        boolean mayBeGivenUp =
                placement.mode() == Placement.Mode.FOREGROUND || arrival.offer.schemaVersion < schema().upgradedAt();
        if (mayBeGivenUp && placement.epoch() < epoch) {
            throw ErrorCode.TABLE_IS_READ_ONLY.exception(
                    "The shard weights have changed since these rows were routed. Send the insert again");
        }
    }

    /** An idempotency key is checked before any partition, so that other rows under it are refused whole. */
    private Outcome.Applied admitUnderKey(Inflow inflow, Arrival arrival) {
        Probe key = Probe.ofKey(inflow.piece().identity()).orElse(null);
        int savepoint = draft.savepoint();
        boolean isReused = key != null
                && (arrival.known.isConflict() || draft.findOrRecord(inflow.table(), key) == Finding.CONFLICT);
        Outcome.Applied applied = isReused ? null : admit(inflow, arrival);
        if (applied != null && !(key != null && applied.conflict())) {
            return applied;
        }
        if (arrival.rows + arrival.known.rows() > 0) {
            throw Identity.RequestKey.reused();
        }
        // A shard that only hears of the key has nothing that would be worth parking.
        draft.rollBackTo(savepoint);
        return new Outcome.Applied(0, 0, false);
    }

    private Outcome.Applied admit(Inflow inflow, Arrival arrival) {
        LocalTable table = inflow.table();

        // Partitions share one ID where the token is matched alone, and then they share its finding.
        Map<Hash128, Finding> findings = new HashMap<>(2);
        List<Share> survivors = new ArrayList<>(inflow.shares().size());
        int storedRows = 0;
        int duplicateRows = 0;
        boolean isConflict = false;
        for (Share share : inflow.shares()) {
            Probe probe = share.probe();
            Finding finding = probe == null
                    ? Finding.NEW
                    : findings.computeIfAbsent(probe.id().hash(), hash -> draft.findOrRecord(table, probe));

            if (finding != Finding.NEW) {
                duplicateRows += share.received().rows();
                isConflict |= finding == Finding.CONFLICT;
            } else if (share.received().rows() > 0) {
                storedRows += share.received().rows();
                survivors.add(share);
                if (table.storesRows() && share.stored().rows() > 0) {
                    unwritable.check(share);
                    draft.store(table, share);
                }
            }
        }
        boolean wasKnown = arrival.known.rows() > 0 && table.name().equals(arrival.piece.table());
        if (duplicateRows > 0 || wasKnown) {
            draft.countDuplicate(table, isConflict || arrival.known.isConflict() ? 1 : 0);
        }
        Outcome.Applied applied = new Outcome.Applied(storedRows, duplicateRows, isConflict);
        if (inflows.hasViews(table)) {
            feedsAfter(applied, inflow, survivors, arrival).forEach(feed -> admit(feed, inflow.settings(), arrival));
        }
        return applied;
    }

    private static List<Inflow.Feed> feedsAfter(
            Outcome.Applied applied, Inflow inflow, List<Share> survivors, Arrival arrival) {
        Settings settings = inflow.settings();
        // The targets may never have heard of a token that is being reused, so their windows would not stop it.
        boolean stopsReuse = applied.conflict() && settings.get(InsertSettings.DEDUPLICATE_IN_VIEWS);
        if (applied.duplicateRows() == 0 || (settings.isGiven(InsertSettings.DEDUPLICATE_IN_VIEWS) && !stopsReuse)) {
            return inflow.feeds();
        }
        return survivors.isEmpty()
                ? List.of()
                : arrival.remainder(inflow, survivors).feeds();
    }

    private void admit(Inflow.Feed feed, Settings settings, Arrival arrival) {
        if (feed instanceof Inflow.Failed failed
                && settings.get(InsertSettings.IGNORE_VIEW_ERRORS)
                && !failed.reason().isTransient()) {
            ignoredFailures.add(failed.reason());
        } else {
            admit(targetOf(feed), arrival);
        }
    }

    private static Inflow targetOf(Inflow.Feed feed) {
        if (feed instanceof Inflow.Failed failed) {
            throw failed.reason();
        }
        return ((Inflow.Fed) feed).target();
    }
}
