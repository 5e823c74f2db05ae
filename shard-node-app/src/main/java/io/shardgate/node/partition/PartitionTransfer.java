package io.shardgate.node.partition;

import static java.util.Objects.requireNonNull;

import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorCode;
import io.shardgate.node.part.LocalParts;
import io.shardgate.node.state.BlockIdFilter;
import io.shardgate.node.state.CommitTimeRange;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.PartitionChange;
import io.shardgate.node.state.StateChange;
import io.shardgate.node.state.StoreState;
import io.shardgate.node.state.TableMutations;
import io.shardgate.node.store.MutationWait;
import io.shardgate.node.store.TableStore;
import io.shardgate.protocol.PartitionRequest;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.PartitionCompatibility;
import io.shardgate.schema.Schema;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs one {@code ATTACH … FROM}, {@code REPLACE} or {@code MOVE} on a shard. It takes the parts that the source has at
 * one moment, has the target adopt them, and does all else in the entry that makes them visible.
 *
 * <ul>
 *   <li>No mutation of the source is open at that moment, and none may begin before the entry, so no row escapes one.
 *   <li>Inserts go on. A move leaves their rows and block IDs in the source.
 *   <li>A merge of the source does not matter to a copy. A move, which must remove exactly the rows that it adds, starts
 *       again.
 * </ul>
 */
final class PartitionTransfer {
    private static final Duration FETCH_TIMEOUT = Duration.ofSeconds(30);

    private final PartitionRequest.Command command;
    private final long schemaVersion;
    private final CommandReceipts receipts;
    private final TableStore from;
    private final TableStore to;
    private final PartAdopter adopter;
    private final Deadline deadline;

    /** The source's parts at one time of its log, which stay on the disk until the pin is closed. */
    private record Source(List<Part> parts, long time, long schemaVersion, long mutatedUntil, LocalParts.Pin pin) {}

    PartitionTransfer(PartitionRequest request, TableStore from, PartAdopter adopter, Deadline deadline) {
        command = request.command();
        schemaVersion = request.schemaVersion();
        receipts = new CommandReceipts(request);
        this.from = from;
        to = adopter.store();
        this.adopter = adopter;
        this.deadline = deadline;
    }

    void run() throws IOException {
        while (!isDone()) {
            // This wait is outside the adoption, which would hold up all others on this replica.
            MutationWait.untilAllHaveEnded(
                    from,
                    from.cluster().schemaAtLeast(schemaVersion).localById(command.source()),
                    Long.MAX_VALUE,
                    deadline);
            try (Adoption adoption = adopter.begin(command.table(), deadline)) {
                for (Source source = pinSource(); source != null; source = pinSource()) {
                    try (LocalParts.Pin ignored = source.pin()) {
                        if (isOnDisk(source.parts()) && tryCommit(source, adoption)) {
                            return;
                        }
                    }
                }
            }
        }
    }

    private boolean isDone() {
        if (deadline.hasPassed()) {
            throw ErrorCode.TIMEOUT_EXCEEDED.exception(
                    "Merges and mutations kept changing the source's parts. Try again after SYSTEM STOP MERGES for it");
        }
        to.catchUp();
        return to.stateMachine().read(receipts::isDone);
    }

    /** Returns null if the command has been run meanwhile, or if a mutation of the source is open. */
    private @Nullable Source pinSource() {
        if (isDone()) {
            return null;
        }
        from.catchUp();
        return from.stateMachine()
                .read(state -> {
                    TableMutations mutations = state.table(command.source()).mutations();
                    if (mutations.isOpen()) {
                        return Optional.<Source>empty();
                    }
                    List<Part> parts = selectedIn(state);
                    return Optional.of(new Source(
                            parts,
                            state.time(),
                            state.schemaVersion(),
                            mutations.mutatedUntil(),
                            from.localParts().pin(parts.stream().map(Part::name).toList())));
                })
                .orElse(null);
    }

    private List<Part> selectedIn(StoreState state) {
        String partition = command.partition();
        return partition == null
                ? state.table(command.source()).parts()
                : List.copyOf(state.table(command.source()).parts(partition));
    }

    /** Waits for the parts to be fetched. One may still be absent because it was merged away or has been found damaged. */
    private boolean isOnDisk(List<Part> parts) {
        if (!from.localParts()
                .awaitFetched(
                        parts,
                        from.peers().liveCount() == 0
                                ? Deadline.after(Duration.ZERO)
                                : Deadline.after(FETCH_TIMEOUT))) {
            throw ErrorCode.ALL_REPLICAS_ARE_STALE.exception(
                    "This replica lacks some parts of the source. If no replica has them any more, SYSTEM RESTORE REPLICA gives them up");
        }
        return parts.stream().allMatch(from.files()::verify);
    }

    private boolean tryCommit(Source source, Adoption adoption) throws IOException {
        Schema schema = to.cluster()
                .schemaAtLeast(Math.max(
                        Math.max(schemaVersion, source.schemaVersion()),
                        to.stateMachine().read(StoreState::schemaVersion)));
        LocalTable sourceTable = schema.localById(command.source());
        LocalTable target = schema.localById(command.table());
        PartitionCompatibility.check(sourceTable, target);
        target.checkIsNotChangingTypes();
        Map<String, Long> lastTimes = new TreeMap<>();
        source.parts()
                .forEach(part -> lastTimes.put(
                        part.name().partition(), part.commitTimes().last()));
        Map<String, Long> attachedBefore = to.stateMachine().read(receipts::attachedBefore);
        checkUnchanged(attachedBefore, lastTimes, sourceTable, target);
        List<AdoptableFile> files = source.parts().stream()
                .filter(part -> !attachedBefore.containsKey(part.name().partition()))
                .map(part -> new AdoptableFile(
                        from.files().folder().pathOf(part.name()), part, sourceTable, from.equals(to)))
                .toList();
        Function<StoreState, List<StateChange>> removal = removal(schema, source);
        return adoption.tryCommit(schema, files, state -> {
            if (receipts.isDone(state)
                    || !receipts.attachedBefore(state).equals(attachedBefore)
                    || (from.equals(to) && !isStillValid(source, state))) {
                return Optional.empty();
            }
            List<StateChange> changes = new ArrayList<>(removal.apply(state));
            changes.addAll(receipts.record(state, lastTimes));
            return Optional.of(changes);
        });
    }

    /** A repeated statement can leave out what its first try attached only if that is still all that the source has. */
    private static void checkUnchanged(
            Map<String, Long> attachedBefore, Map<String, Long> lastTimes, LocalTable source, LocalTable target) {
        new TreeMap<>(attachedBefore).forEach((partition, time) -> {
            if (!time.equals(lastTimes.get(partition))) {
                throw ErrorCode.BAD_ARGUMENTS.exception(
                        "An earlier run of this statement failed after it had attached partition " + partition + " of "
                                + source.name()
                                + " on this shard, and the partition has changed since. Attaching it again would double rows. Use REPLACE PARTITION, or first drop the partition from "
                                + target.name());
            }
        });
    }

    private boolean isStillValid(Source source, StoreState state) {
        TableMutations mutations = state.table(command.source()).mutations();
        if (mutations.isOpen() || mutations.mutatedUntil() != source.mutatedUntil()) {
            return false;
        }
        return command.kind() != PartitionRequest.Kind.MOVE
                || selectedIn(state).stream()
                        .filter(part -> part.commitTimes().first() <= source.time())
                        .toList()
                        .equals(source.parts());
    }

    /** Returns the changes that take the replaced rows out of the target, or the moved ones out of the source. */
    private Function<StoreState, List<StateChange>> removal(Schema schema, Source source) {
        if (command.kind() == PartitionRequest.Kind.ATTACH_FROM) {
            return state -> List.of();
        }
        boolean isMove = command.kind() == PartitionRequest.Kind.MOVE;
        LocalTable table = schema.localById(isMove ? command.source() : command.table());
        String partition = requireNonNull(command.partition());
        long until = isMove ? source.time() : Long.MAX_VALUE;
        BlockIdClearing ids = new BlockIdClearing(
                to, schema, table, new BlockIdFilter(partition, new CommitTimeRange(0, until), List.of()));
        return state -> Stream.concat(
                        ids.changes(state).stream(),
                        Stream.of(new PartitionChange.DropUntil(table.id(), partition, until)))
                .toList();
    }
}
