package io.shardgate.node.command;

import static java.util.Objects.requireNonNull;

import io.shardgate.cluster.Membership;
import io.shardgate.cluster.Replica;
import io.shardgate.node.merge.Merges;
import io.shardgate.node.read.LocalReads;
import io.shardgate.node.replication.Replication;
import io.shardgate.node.state.Change;
import io.shardgate.node.state.Clearing;
import io.shardgate.node.state.State;
import io.shardgate.node.store.Losses;
import io.shardgate.node.store.Scrubber;
import io.shardgate.node.store.Store;
import io.shardgate.node.store.Stores;
import io.shardgate.node.window.Probe;
import io.shardgate.peer.InternalRoutes;
import io.shardgate.peer.NoAnswerException;
import io.shardgate.peer.PeerClient;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.ViewGraph;
import io.shardgate.wire.ShardCommand;
import io.shardgate.work.Deadline;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** Carries out the commands that act on this replica's parts. */
public final class NodeCommands {
    private static final Duration SYNC_PATIENCE = Duration.ofMinutes(5);

    private final Stores stores;
    private final Membership cluster;
    private final Map<Store, Merges> merges;
    private final LocalReads reads;
    private final Replication replication;
    private final PeerClient client;
    private final Clock clock;

    public NodeCommands(
            Stores stores,
            Membership cluster,
            Map<Store, Merges> merges,
            LocalReads reads,
            Replication replication,
            PeerClient client,
            Clock clock) {
        this.stores = stores;
        this.cluster = cluster;
        this.merges = merges;
        this.reads = reads;
        this.replication = replication;
        this.client = client;
        this.clock = clock;
    }

    public void run(ShardCommand command) throws IOException {
        Schema schema = cluster.schemaAtLeast(command.schemaVersion());
        if (command.kind() == ShardCommand.Kind.DROP_REPLICA) {
            // A lost log cannot be restored before the replica is dropped, and the restore then gives its parts up.
            if (!replication.isLogLost()) {
                Losses.giveUp(stores.replicated(), table -> true, command.argument());
            }
            return;
        }
        LocalTable table = schema.storageOf(command.table());
        Store store = stores.of(table, schema);
        switch (command.kind()) {
            case OPTIMIZE -> requireNonNull(merges.get(store)).optimize(table);
            case DROP_PARTITION -> dropPartition(store, schema, table, command.argument());
            case SYNC_REPLICA -> reads.sync(table, schema, Deadline.after(SYNC_PATIENCE));
            case RESTORE_REPLICA -> restore(command, table, store);
            case DROP_REPLICA -> throw new AssertionError("It names no table, and was handled above");
        }
    }

    private static void dropPartition(Store store, Schema schema, LocalTable table, String partition) {
        List<Function<State, List<Change>>> clearings = new ArrayList<>();
        clearings.add(store.prepareToClear(table.id(), Clearing.ofAll(partition)));
        // A source that vouches for what its views have stored can no longer do so.
        ViewGraph views = new ViewGraph(schema);
        for (LocalTable source : schema.all(LocalTable.class)) {
            if (views.reachedFrom(source.name()).contains(table.name())
                    && !views.viewsOn(source.name()).isEmpty()) {
                clearings.add(store.prepareToClear(source.id(), Clearing.ofAll(Probe.FOR_VIEWS)));
            }
        }
        store.change(state -> Stream.concat(
                        clearings.stream().flatMap(clearing -> clearing.apply(state).stream()),
                        Stream.of(new Change.DropPartition(table.id(), partition)))
                .toList());
    }

    /** Mends whatever keeps the table from being whole here: a lost log, damaged parts, and parts or IDs that nobody has. */
    private void restore(ShardCommand command, LocalTable table, Store store) {
        cluster.restore();
        replication.restoreLog(peer -> forward(command, peer));
        new Scrubber(store, clock).checkAll(table.id());
        Losses.giveUp(store, table.id()::equals, "");
    }

    private void forward(ShardCommand command, Replica peer) {
        try {
            client.call(PeerClient.Request.of(
                    peer,
                    InternalRoutes.COMMANDS,
                    ShardCommand.FORMAT.write(command),
                    Deadline.after(SYNC_PATIENCE)::hasPassed));
        } catch (NoAnswerException silence) {
            throw silence.catalogued();
        }
    }
}
