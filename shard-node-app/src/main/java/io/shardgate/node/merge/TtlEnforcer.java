package io.shardgate.node.merge;

import io.shardgate.concurrent.Deadline;
import io.shardgate.node.state.CommitTimeRange;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.StateChange;
import io.shardgate.node.state.StoreState;
import io.shardgate.node.state.TableMutations;
import io.shardgate.node.state.TableState;
import io.shardgate.node.state.TtlBounds;
import io.shardgate.node.store.Population;
import io.shardgate.node.store.TableStore;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The leader's job that applies each table's TTL without being asked. A step drops the parts that have expired whole,
 * finds the bounds that are missing, and rewrites one group of parts in each table. It reads no part in which nothing is
 * due.
 */
final class TtlEnforcer {
    private static final Logger LOG = LoggerFactory.getLogger(TtlEnforcer.class);
    private static final Duration PERIOD = Duration.ofSeconds(1);
    private static final Duration WARNING_PERIOD = Duration.ofMinutes(5);

    /** An entry takes no further partition once it drops this many parts. */
    private static final int DROPS_IN_ENTRY = 1000;

    private final TableStore store;
    private final MergeControl control;
    private final TtlBoundsScanner scanner;
    private final Optimizer optimizer;
    private Deadline nextWarning = Deadline.after(Duration.ofMinutes(1));

    TtlEnforcer(TableStore store, MergeControl control) {
        this.store = store;
        this.control = control;
        scanner = new TtlBoundsScanner(store, control);
        optimizer = new Optimizer(store, control, "ttl merges");
    }

    Duration step() {
        if (!control.isLeading()) {
            return PERIOD;
        }
        Schema schema = store.cluster().schema();
        List<LocalTable> tables = schema.all(LocalTable.class).stream()
                .filter(control::wantsExpiry)
                .filter(table -> store.stateMachine()
                        .read(state -> !state.table(table.id()).partitions().isEmpty()))
                .toList();
        if (tables.isEmpty()) {
            return PERIOD;
        }
        store.upgradeIfDue();
        warnIfPaused();
        boolean hasMore = false;
        for (LocalTable table : tables) {
            hasMore |= enforce(schema, table);
        }
        return hasMore ? Duration.ZERO : control.pollInterval(PERIOD);
    }

    /** Returns whether the next step should follow at once. */
    private boolean enforce(Schema schema, LocalTable table) {
        Instant now = control.expiryTime(table).orElse(null);
        if (now == null) {
            return false;
        }
        TtlPolicy policy = new TtlPolicy(table, now);
        if (!store.stateMachine()
                .read(state -> drops(schema, table, policy, state))
                .isEmpty()) {
            store.appendChanges(
                    state -> control.stillExpires(table, state) ? drops(schema, table, policy, state) : List.of());
        }
        Predicate<Part> isAvailable = control.claims.available();
        List<Part> unknown = store.stateMachine()
                .read(state -> state.table(table.id()).parts().stream()
                        .filter(isAvailable.and(isFree(schema, table, state)))
                        .filter(part -> TtlBounds.of(part, table.ttl()).isEmpty())
                        .toList());
        boolean hasScanned = !unknown.isEmpty() && scanner.scanSome(schema, table, unknown, now);
        return rewriteOne(schema, table, policy) || (hasScanned && lacksBounds(table));
    }

    private boolean lacksBounds(LocalTable table) {
        return store.stateMachine()
                .read(state -> state.table(table.id()).parts().stream()
                        .anyMatch(part -> TtlBounds.of(part, table.ttl()).isEmpty()));
    }

    private static List<StateChange> drops(Schema schema, LocalTable table, TtlPolicy policy, StoreState state) {
        Predicate<Part> isFree = isFree(schema, table, state);
        TableState stored = state.table(table.id());
        List<StateChange> drops = new ArrayList<>();
        for (String partition : stored.partitions()) {
            if (drops.size() < DROPS_IN_ENTRY) {
                policy.toDrop(stored.parts(partition), isFree)
                        .forEach(part -> drops.add(new StateChange.RemovePart(part.name())));
            }
        }
        return drops;
    }

    private boolean rewriteOne(Schema schema, LocalTable table, TtlPolicy policy) {
        Predicate<Part> isAvailable = control.claims.available();
        List<Part> group = store.stateMachine().read(state -> {
            Predicate<Part> isFree = isAvailable.and(isFree(schema, table, state));
            TableState stored = state.table(table.id());
            return stored.partitions().stream()
                    .map(stored::parts)
                    .filter(parts -> policy.toDrop(parts, isFree).isEmpty())
                    .map(parts -> List.copyOf(policy.toRewrite(parts, isFree)))
                    .filter(parts -> !parts.isEmpty()
                            && stored.mutations()
                                            .mergeableRuns(parts, schema.version())
                                            .size()
                                    == 1)
                    .findFirst()
                    .orElse(List.of());
        });
        if (group.isEmpty()) {
            return false;
        }
        Part first = group.get(0);
        try {
            optimizer.merge(
                    table,
                    first.name().partition(),
                    new CommitTimeRange(
                            first.commitTimes().first(),
                            group.get(group.size() - 1).commitTimes().last()));
            return true;
        } catch (IOException | RuntimeException failure) {
            control.backOff(table, group, failure);
            return false;
        }
    }

    /** A part stays while a view is to be populated from it, or a mutation holds it. */
    private static Predicate<Part> isFree(Schema schema, LocalTable table, StoreState state) {
        if (state.schemaVersion() > schema.version()) {
            return part -> false;
        }
        TableMutations mutations = state.table(table.id()).mutations();
        return Population.heldParts(schema, state)
                .or(part -> mutations.holds(part, schema.version()))
                .negate();
    }

    private void warnIfPaused() {
        control.whyNoExpiry().filter(reason -> nextWarning.hasPassed()).ifPresent(reason -> {
            LOG.warn("No TTL is applied to the {} tables for now: {}", store.name(), reason);
            nextWarning = Deadline.after(WARNING_PERIOD);
        });
    }
}
