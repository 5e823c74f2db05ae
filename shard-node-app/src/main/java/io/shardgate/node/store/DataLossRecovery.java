package io.shardgate.node.store;

import static java.util.stream.Collectors.toSet;

import io.shardgate.dedup.BlockIdIndex;
import io.shardgate.node.dedup.IndexedDedupWindow;
import io.shardgate.node.state.BlockIdFilter;
import io.shardgate.node.state.CommitTimeRange;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.PartName;
import io.shardgate.node.state.PartitionChange;
import io.shardgate.node.state.StateChange;
import io.shardgate.node.state.StoreState;
import io.shardgate.node.state.TableState;
import io.shardgate.schema.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives up the parts and block IDs that no replica holds, so that their tables can be read, merged and loaded again.
 */
public final class DataLossRecovery {
    private static final Logger LOG = LoggerFactory.getLogger(DataLossRecovery.class);

    private DataLossRecovery() {}

    /**
     * Removes each lost part from the log, and reactivates any surviving parts that it was merged from. The block IDs
     * of the rows that remain lost are cleared, so that those rows can be inserted again.
     *
     * @param exceptReplica a replica that is gone for good and is not asked, or an empty string
     */
    public static void giveUp(TableStore store, Predicate<UUID> tables, String exceptReplica) {
        store.catchUp();
        giveUpIds(store, tables, exceptReplica);
        // A mutation writes a lost staged part again by itself.
        Set<Part> staged = store.stateMachine().read(StoreState::stagedParts);
        List<Part> missing = store.localParts().missing().stream()
                .filter(part -> tables.test(part.name().table()) && !staged.contains(part))
                .toList();
        if (missing.isEmpty()) {
            return;
        }
        // The peers are listed before this replica, so a part that moves here meanwhile is seen at least once.
        List<PartInventory> inventories = new ArrayList<>(store.peers().inventories(exceptReplica));
        inventories.add(PartInventory.of(store));
        Set<PartName> heldNames = inventories.stream()
                .flatMap(inventory -> inventory.parts().stream())
                .map(Part::name)
                .collect(toSet());
        List<Part> standIns = store.stateMachine()
                .read(state -> inventories.stream()
                        .flatMap(inventory -> inventory.standIns(state).stream())
                        .toList());
        List<Part> lost = missing.stream()
                .filter(part -> !heldNames.contains(part.name()))
                .toList();
        // Each part gets its own entry, because its count of cleared IDs depends on the entry before.
        for (Part part : lost) {
            List<Part> ancestors = part.ancestorsAmong(standIns);
            setAsideOlderFiles(store, part);
            BlockIdFilter rest = lostBlocks(store, part, ancestors);
            Function<StoreState, List<StateChange>> clear =
                    store.prepareToClear(part.name().table(), rest);
            store.appendChanges(state -> replace(state, part, ancestors, clear));
            LOG.warn(
                    "No replica holds part {} of {} rows, and it is given up. {} of its rows remain in the parts that it was merged from",
                    part.name(),
                    part.rows(),
                    ancestors.stream().mapToLong(Part::rows).sum());
        }
    }

    /** The IDs from before a mutation stay, because a retry would bring back the rows that it deleted. */
    private static BlockIdFilter lostBlocks(TableStore store, Part lost, List<Part> ancestors) {
        long mutatedUntil = store.stateMachine()
                .read(state -> state.table(lost.name().table()).mutations().mutatedUntil());
        List<CommitTimeRange> kept =
                new ArrayList<>(ancestors.stream().map(Part::commitTimes).toList());
        if (mutatedUntil >= lost.commitTimes().first()) {
            kept.add(new CommitTimeRange(0, mutatedUntil));
        }
        return new BlockIdFilter(lost.name().partition(), lost.commitTimes(), kept);
    }

    private static void setAsideOlderFiles(TableStore store, Part lost) {
        List<PartName> files = store.files().setAsideFor(lost, store.stateMachine());
        if (!files.isEmpty()) {
            LOG.warn(
                    "The parts {} are from before a mutation, and may have the rows of {} along with deleted ones. They were moved to damaged/",
                    files,
                    lost.name());
        }
    }

    /** Gives up the lost block IDs. A window cannot have gaps, so all IDs before the last lost one go too. */
    private static void giveUpIds(TableStore store, Predicate<UUID> tables, String exceptReplica) {
        store.stateMachine().indexer().flush();
        BlockIdIndex ids = store.stateMachine().blockIdIndex();
        store.stateMachine().read(StoreState::windows).forEach((key, window) -> {
            if (!tables.test(key.table()) || ids.firstMissing(key, window.first()) >= window.next()) {
                return;
            }
            store.peers().fetchIds(key, window, ids, exceptReplica);
            long start = ids.afterLastGap(key, window.first(), window.next());
            if (start > window.first()) {
                store.appendChanges(state -> {
                    Schema schema = store.schemaFor(state);
                    return schema.findLocal(key.table()).stream()
                            .filter(table ->
                                    state.table(key.table()).window(key.kind()).first() < start)
                            .map(table -> new IndexedDedupWindow(
                                            table, key.kind(), state, ids, schema.version(), store.expiryTime())
                                    .giveUpBelow(start))
                            .toList();
                });
                LOG.warn(
                        "No replica holds all block IDs of {}. {} are given up, so a retry of theirs is stored again",
                        key,
                        start - window.first());
            }
        });
    }

    private static List<StateChange> replace(
            StoreState state, Part lost, List<Part> ancestors, Function<StoreState, List<StateChange>> clear) {
        TableState table = state.table(lost.name().table());
        List<StateChange> changes = new ArrayList<>(List.of(new StateChange.RemovePart(lost.name())));
        if (isAmong(table.parts(lost.name().partition()), lost)) {
            ancestors.forEach(part -> changes.add(new StateChange.AddPart(part)));
            changes.addAll(clear.apply(state));
        } else if (isAmong(table.detached().parts(lost.name().partition()), lost)) {
            ancestors.forEach(part -> changes.add(new PartitionChange.AddDetached(part)));
        } else if (!isAmong(table.incoming(), lost)) {
            return List.of();
        }
        return changes;
    }

    /** A part's attributes may have changed since it went missing. */
    private static boolean isAmong(List<Part> parts, Part lost) {
        return parts.stream()
                .anyMatch(part ->
                        part.name().equals(lost.name()) && part.commitTimes().equals(lost.commitTimes()));
    }
}
