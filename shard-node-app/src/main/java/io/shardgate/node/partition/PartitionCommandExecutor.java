package io.shardgate.node.partition;

import static java.util.Objects.requireNonNullElse;

import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorCode;
import io.shardgate.node.state.BlockIdFilter;
import io.shardgate.node.state.LogEntry;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.PartitionChange;
import io.shardgate.node.state.StateChange;
import io.shardgate.node.state.StoreState;
import io.shardgate.node.state.TableState;
import io.shardgate.node.store.DetachedPartHandover;
import io.shardgate.node.store.MutationWait;
import io.shardgate.node.store.NodeStores;
import io.shardgate.node.store.Population;
import io.shardgate.node.store.TableStore;
import io.shardgate.protocol.PartitionReport;
import io.shardgate.protocol.PartitionRequest;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;

/** Runs the commands on partitions that reach this replica. Each takes effect in one entry of its table's log. */
public final class PartitionCommandExecutor {
    private static final Duration TIMEOUT = Duration.ofMinutes(10);

    private final NodeStores stores;
    private final List<PartAdopter> adopters;

    public PartitionCommandExecutor(NodeStores stores) {
        this(stores, stores.both().stream().map(PartAdopter::new).toList());
    }

    /** @param adopters one for each of the stores */
    PartitionCommandExecutor(NodeStores stores, List<PartAdopter> adopters) {
        this.stores = stores;
        this.adopters = adopters;
    }

    public PartitionReport handle(PartitionRequest request) throws IOException {
        PartitionRequest.Command command = request.command();
        Schema schema = stores.replicated().cluster().schemaAtLeast(request.schemaVersion());
        LocalTable table = schema.localById(command.table());
        TableStore store = stores.of(table, schema);
        TableStore sourceStore = stores.of(schema.localById(command.source()), schema);
        for (TableStore each : Stream.of(store, sourceStore).distinct().toList()) {
            each.checkWritable();
            each.catchUp();
            each.upgradeIfDue();
        }
        CommandReceipts receipts = new CommandReceipts(request);
        switch (request.step()) {
            case INSPECT -> {}
            case RUN -> run(request, schema, store, sourceStore);
            case CLOSE -> store.appendChanges(receipts::close);
        }
        long sourceRows = sourceStore
                .stateMachine()
                .read(state -> state.table(command.source()).parts().stream()
                        .filter(part -> command.selects(part.name().partition()))
                        .mapToLong(Part::rows)
                        .sum());
        return store.stateMachine()
                .read(state -> new PartitionReport(
                        state.time(), sourceRows, receipts.series(state, true), receipts.series(state, false)));
    }

    /** Drops a partition as release 0.1.0 asks for it, which is the only way until format 2 begins. */
    public void dropWithoutReceipt(Schema schema, LocalTable table, String partition) {
        TableStore store = stores.of(table, schema);
        BlockIdClearing ids = new BlockIdClearing(store, schema, table, BlockIdFilter.wholePartition(partition));
        store.appendChanges(state -> Stream.concat(
                        ids.changes(state).stream(), Stream.of(new StateChange.DropPartition(table.id(), partition)))
                .toList());
    }

    private void run(PartitionRequest request, Schema schema, TableStore store, TableStore sourceStore)
            throws IOException {
        UUID table = request.command().table();
        Deadline deadline = Deadline.after(TIMEOUT);
        DetachedPartHandover.run(store);
        switch (request.command().kind()) {
            case DROP -> remove(request, schema, store, partition -> new StateChange.DropPartition(table, partition));
            case DETACH -> remove(request, schema, store, partition -> new PartitionChange.Detach(table, partition));
            case DROP_DETACHED ->
                appendOnce(
                        request,
                        store,
                        state -> selected(request, state.table(table).detached().partitions())
                                .<StateChange>map(partition -> new PartitionChange.DropDetached(table, partition))
                                .toList());
            case ATTACH -> attach(request, schema, store, deadline);
            case ATTACH_FROM, REPLACE, MOVE ->
                new PartitionTransfer(request, sourceStore, adopterOf(store), deadline).run();
        }
    }

    private PartAdopter adopterOf(TableStore store) {
        return adopters.stream()
                .filter(adopter -> adopter.store().equals(store))
                .findFirst()
                .orElseThrow();
    }

    private static void remove(
            PartitionRequest request, Schema schema, TableStore store, Function<String, StateChange> removal) {
        LocalTable table = schema.localById(request.command().table());
        BlockIdClearing ids = new BlockIdClearing(
                store,
                schema,
                table,
                BlockIdFilter.wholePartition(
                        requireNonNullElse(request.command().partition(), BlockIdFilter.ALL_PARTITIONS)));
        appendOnce(
                request,
                store,
                state -> Stream.concat(
                                ids.changes(state).stream(),
                                selected(request, state.table(table.id()).partitions())
                                        .map(removal))
                        .toList());
    }

    /** The parts get new commit times, and an open mutation would then no longer cover them. So it has to end first. */
    private static void attach(PartitionRequest request, Schema schema, TableStore store, Deadline deadline) {
        UUID table = request.command().table();
        CommandReceipts receipts = new CommandReceipts(request);
        while (!store.stateMachine().read(receipts::isDone)) {
            if (deadline.hasPassed()) {
                throw ErrorCode.TIMEOUT_EXCEEDED.exception(
                        "The table has had open mutations for " + TIMEOUT.toMinutes() + " minutes");
            }
            MutationWait.untilAllHaveEnded(store, schema.localById(table), Long.MAX_VALUE, deadline);
            store.append((state, now) ->
                    receipts.isDone(state) || state.table(table).mutations().isOpen()
                            ? Optional.empty()
                            : Optional.of(attachment(request, store.schemaFor(state), state, now)));
        }
    }

    private static LogEntry attachment(PartitionRequest request, Schema schema, StoreState state, long now) {
        UUID id = schema.localById(request.command().table()).id();
        TableState table = state.table(id);
        List<StateChange> changes = new ArrayList<>(new CommandReceipts(request).record(state, Map.of()));
        // Attached rows feed no view. One that found nothing to populate would otherwise take old parts for its task.
        Population.allIn(schema).stream()
                .filter(each -> each.source().id().equals(id) && !each.isPendingIn(state))
                .forEach(each -> changes.add(new StateChange.Populated(id, each.version())));
        long time = now;
        for (String partition : selected(request, table.detached().partitions()).toList()) {
            changes.add(new PartitionChange.Attach(id, partition, time));
            time += table.detached().parts(partition).size();
        }
        return new LogEntry(time, schema.version(), changes);
    }

    private static void appendOnce(
            PartitionRequest request, TableStore store, Function<StoreState, List<StateChange>> decision) {
        CommandReceipts receipts = new CommandReceipts(request);
        store.appendChanges(state -> {
            if (receipts.isDone(state)) {
                return List.of();
            }
            // The parts of a table that has been truncated meanwhile must not be kept as detached ones.
            store.schemaFor(state).localById(request.command().table());
            return Stream.concat(decision.apply(state).stream(), receipts.record(state, Map.of()).stream())
                    .toList();
        });
    }

    private static Stream<String> selected(PartitionRequest request, List<String> partitions) {
        return partitions.stream().filter(request.command()::selects);
    }
}
