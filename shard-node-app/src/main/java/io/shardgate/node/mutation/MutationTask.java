package io.shardgate.node.mutation;

import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.mutation.MutationProgram;
import io.shardgate.node.merge.MergeScheduler;
import io.shardgate.node.part.LocalParts;
import io.shardgate.node.state.AppendResult;
import io.shardgate.node.state.FencedCommitter;
import io.shardgate.node.state.LogEntry;
import io.shardgate.node.state.Mutation;
import io.shardgate.node.state.MutationChange;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.PartName;
import io.shardgate.node.state.StateChange;
import io.shardgate.node.state.StoreState;
import io.shardgate.node.state.TableState;
import io.shardgate.node.store.Population;
import io.shardgate.node.store.TableStore;
import io.shardgate.protocol.MutationRequest;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Carries one mutation forward under one version of the schema, as {@link TableMutations} describes. */
final class MutationTask {
    private static final Duration TURN = Duration.ofSeconds(1);
    private static final Duration FETCH_TIMEOUT = Duration.ofSeconds(5);

    /** The names of so many parts fit in one entry of the log. */
    private static final int MAX_PARTS_IN_TURN = 2000;

    private static final int PRUNED_AT_ONCE = 25;

    private final TableStore store;
    private final MergeScheduler merges;
    private final FencedCommitter committer;
    private final Schema schema;
    private final LocalTable table;
    private final Mutation mutation;
    private final BooleanSupplier isClosing;
    private final MutationQuorum quorum;
    private final Set<String> mergedPartitions = new HashSet<>();
    private @Nullable PartMutator mutator;
    private String partInProgress = "";

    /** @param schema no older than any entry of the log so far */
    MutationTask(
            MergeScheduler merges,
            FencedCommitter committer,
            Schema schema,
            LocalTable table,
            Mutation mutation,
            BooleanSupplier isClosing) {
        store = merges.store();
        this.merges = merges;
        this.committer = committer;
        this.schema = schema;
        this.table = table;
        this.mutation = mutation;
        this.isClosing = isClosing;
        quorum = new MutationQuorum(store, table.id());
    }

    /** Returns the active and the detached parts that an open mutation has yet to deal with. */
    static List<Part> partsToDo(TableState table, Mutation mutation) {
        return storedParts(table)
                .filter(part -> table.mutations().isToDo(mutation, part))
                .toList();
    }

    boolean isFor(Mutation other, Schema latest) {
        return other.id().equals(mutation.id()) && latest.version() == schema.version();
    }

    boolean isCurrent() {
        return store.stateMachine().read(this::isCurrentIn);
    }

    /** Works for about one turn, or for as long as one part takes. Returns false if it has to wait for something. */
    boolean advance() throws IOException {
        partInProgress = "";
        quorum.checkIsAlive();
        List<Part> parts = store.stateMachine()
                .read(state -> isCurrentIn(state) ? partsToDo(state.table(table.id()), mutation) : List.of());
        if (parts.isEmpty()) {
            return complete();
        }
        Predicate<Part> isBeingPopulatedFrom = store.stateMachine().read(this::heldForViews);
        List<Part> ready = parts.stream()
                .filter(part -> !isBeingPopulatedFrom.test(part) && part.schemaVersion() <= schema.version())
                .toList();
        List<PartName> unchanged = new ArrayList<>();
        PartMutator compiled = mutator();
        Deadline end = Deadline.after(TURN);
        for (int from = 0;
                from < Math.min(ready.size(), MAX_PARTS_IN_TURN) && !end.hasPassed();
                from += PRUNED_AT_ONCE) {
            List<Part> batch = ready.subList(from, Math.min(ready.size(), from + PRUNED_AT_ONCE));
            List<Part> candidates = compiled.candidatesAmong(batch);
            for (Part part : batch) {
                // Every turn deals with one part at least, however long the pruning took.
                boolean hasTime = !end.hasPassed() || part.equals(ready.get(0));
                if (!candidates.contains(part) || (hasTime && isUnchanged(part))) {
                    unchanged.add(part.name());
                }
            }
        }
        if (!unchanged.isEmpty()) {
            append(state -> true, new MutationChange.MarkUnchanged(table.id(), unchanged));
        }
        return !ready.isEmpty();
    }

    /** Records why the last call of {@link #advance} failed. A repeat is not recorded, so the log does not grow. */
    void report(ErrorCode code, String reason) {
        append(
                state -> state.table(table.id())
                        .mutations()
                        .current()
                        .map(Mutation::failure)
                        .filter(last -> last.reason().equals(reason))
                        .isEmpty(),
                new MutationChange.Fail(
                        table.id(),
                        new Mutation.Failure(store.stateMachine().now(), partInProgress, code.name(), reason)));
    }

    @Override
    public String toString() {
        return "Mutation " + mutation.id() + " of " + table.name();
    }

    /** No view is populated from detached parts, so a mutation that waited for that would never end. */
    private Predicate<Part> heldForViews(StoreState state) {
        Set<PartName> detached = new HashSet<>();
        state.table(table.id()).detached().parts().forEach(part -> detached.add(part.name()));
        return Population.heldParts(schema, state).and(part -> !detached.contains(part.name()));
    }

    /** Returns whether the part stays as it is. Otherwise it is staged, or has left the table, or is still to do. */
    private boolean isUnchanged(Part part) throws IOException {
        partInProgress = part.name().toString();
        String partition = part.name().partition();
        try (LocalParts.Pin ignored = store.localParts().pin(List.of(part.name()))) {
            if (!isReadable(part)) {
                return false;
            }
            if (mayCollapse(part) && mutator().needsMergeFirst(part)) {
                merges.mergeUntil(table, partition::equals, mutation.time());
                mergedPartitions.add(partition);
                return false;
            }
            if (!mutator().changes(part)) {
                return true;
            }
        }
        stage(part);
        return false;
    }

    /** Returns false for a part that has left the table or was just found damaged, and throws if it does not arrive. */
    private boolean isReadable(Part part) {
        if (!awaitFetched(part)) {
            throw ErrorCode.ALL_REPLICAS_ARE_STALE.exception("The leading replica lacks part " + part.name()
                    + ". If no replica has it any more, SYSTEM RESTORE REPLICA gives it up");
        }
        return store.stateMachine()
                        .read(state -> state.table(table.id()).find(part.name()).isPresent())
                && store.files().verify(part);
    }

    private boolean awaitFetched(Part part) {
        return store.localParts()
                .awaitFetched(
                        List.of(part), Deadline.after(store.peers().liveCount() == 0 ? Duration.ZERO : FETCH_TIMEOUT));
    }

    /** Whether a merge could still collapse the part's rows with each other, or with others that the mutation covers. */
    private boolean mayCollapse(Part part) {
        String partition = part.name().partition();
        List<Part> active = store.stateMachine()
                .read(state -> state.table(table.id()).parts(partition).stream()
                        .filter(mutation::covers)
                        .toList());
        return !mergedPartitions.contains(partition)
                && active.contains(part)
                && (active.size() > 1 || part.name().level() == 0);
    }

    private void stage(Part input) throws IOException {
        store.checkWritable();
        committer.begin();
        PartName name = committer.newPartName(
                table.id(), input.name().partition(), mutator().levelAfter(input));
        Part output = mutator().rewrite(input, name).orElse(null);
        if (output == null) {
            return;
        }
        boolean hasRows = output.rows() > 0;
        if (hasRows) {
            quorum.makeDurable(output);
        }
        StateChange change = new MutationChange.Stage(input.name(), hasRows ? output : null);
        AppendResult result = committer.commit((state, now) ->
                isCurrentIn(state) && state.table(table.id()).find(input.name()).isPresent()
                        ? Optional.of(new LogEntry(now, store.schemaFor(state).version(), List.of(change)))
                        : Optional.empty());
        if (result instanceof AppendResult.Unknown unknown) {
            throw unknown.reason();
        }
        if (result == AppendResult.Known.DECLINED) {
            committer.abandon();
        }
    }

    /** A staged part that an earlier leader wrote may be lost with its disk. Its input is then rewritten again. */
    private boolean complete() throws IOException {
        Map<Part, Part> outputs = new LinkedHashMap<>();
        store.stateMachine().read(state -> {
            TableState own = state.table(table.id());
            storedParts(own)
                    .forEach(part -> own.mutations().stagedFor(part).ifPresent(output -> outputs.put(part, output)));
            return outputs;
        });
        for (Map.Entry<Part, Part> staged : outputs.entrySet()) {
            Part input = staged.getKey();
            Part output = staged.getValue();
            partInProgress = input.name().toString();
            try (LocalParts.Pin ignored = store.localParts().pin(List.of(input.name(), output.name()))) {
                if (!awaitFetched(output) || !store.files().verify(output)) {
                    if (isCurrent() && isReadable(input)) {
                        stage(input);
                    }
                    return true;
                }
            }
        }
        partInProgress = "";
        quorum.checkIsHeld(store.stateMachine().read(state -> {
            TableState own = state.table(table.id());
            return storedParts(own).filter(own.mutations()::isUnchanged).toList();
        }));
        append(
                state -> partsToDo(state.table(table.id()), mutation).isEmpty(),
                new MutationChange.Complete(table.id()));
        return true;
    }

    private PartMutator mutator() {
        if (mutator == null) {
            byte[] request = store.stateMachine()
                    .read(state -> state.table(table.id()).mutations().request(mutation.id()))
                    .orElseThrow(this::stopped);
            MutationProgram program =
                    new MutationProgram(MutationRequest.decode(request).mutation(), table);
            mutator = new PartMutator(store.files(), schema, table, program, this::checkNotCancelled);
        }
        return mutator;
    }

    private void checkNotCancelled() {
        if (isClosing.getAsBoolean() || !isCurrent()) {
            throw stopped();
        }
    }

    private ShardgateException stopped() {
        return ErrorCode.ABORTED.exception(this + " has been stopped");
    }

    private void append(Predicate<StoreState> isDue, MutationChange change) {
        store.appendChanges(state -> isCurrentIn(state) && isDue.test(state) ? List.of(change) : List.of());
    }

    private boolean isCurrentIn(StoreState state) {
        return state.table(table.id())
                .mutations()
                .current()
                .filter(current -> current.id().equals(mutation.id()))
                .isPresent();
    }

    private static Stream<Part> storedParts(TableState table) {
        return Stream.concat(table.parts().stream(), table.detached().parts().stream());
    }
}
