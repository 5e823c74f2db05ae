package io.shardgate.node.mutation;

import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ErrorKind;
import io.shardgate.error.ShardgateException;
import io.shardgate.node.state.Mutation;
import io.shardgate.node.state.MutationChange;
import io.shardgate.node.state.StateChange;
import io.shardgate.node.state.StoreState;
import io.shardgate.node.state.TableMutations;
import io.shardgate.node.store.DetachedPartHandover;
import io.shardgate.node.store.MutationWait;
import io.shardgate.node.store.NodeStores;
import io.shardgate.node.store.TableStore;
import io.shardgate.protocol.MutationCall;
import io.shardgate.protocol.MutationRequest;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.settings.MutationSettings;
import java.io.IOException;
import java.util.List;
import java.util.function.Function;

/** Begins, awaits and kills mutations in this replica's logs. The {@link MutationRunner} of the leader does the work. */
public final class MutationService {
    /** It is well below the length of a table's history, so that a mutation is still known when its caller looks. */
    private static final int MAX_OPEN = 50;

    private final NodeStores stores;

    public MutationService(NodeStores stores) {
        this.stores = stores;
    }

    public void run(MutationCall call) {
        Schema schema = stores.replicated().cluster().schemaAtLeast(call.schemaVersion());
        LocalTable table = schema.localById(call.table());
        TableStore store = stores.of(table, schema);
        store.catchUp();
        DetachedPartHandover.run(store);
        switch (call.action()) {
            case BEGIN -> begin(store, table, call.request());
            case AWAIT -> await(store, table, call.id());
            case CHECK_TYPES -> checkTypes(store, table);
            case KILL -> append(store, state -> List.of(new MutationChange.Kill(table.id(), call.id())));
        }
    }

    private static void begin(TableStore store, LocalTable table, byte[] encoded) {
        MutationRequest request = MutationRequest.decode(encoded);
        append(store, state -> {
            TableMutations mutations = state.table(table.id()).mutations();
            Mutation known = mutations.find(request.id()).orElse(null);
            if (known != null) {
                if (!known.commands().isEmpty() && !known.commands().equals(request.commands())) {
                    throw ErrorCode.BAD_ARGUMENTS.exception("Mutation " + known.id() + " of " + table.name()
                            + " has other commands. Leave out " + MutationSettings.ID.name());
                }
                checkNotKilled(known, table);
                return List.of();
            }
            store.schemaFor(state).localById(table.id()).checkIsNotChangingTypes();
            if (mutations.open().size() >= MAX_OPEN) {
                throw ErrorCode.TOO_MANY_MUTATIONS.exception(table.name() + " has " + MAX_OPEN
                        + " unfinished mutations. Wait for them, or see in system.mutations why they do not end");
            }
            return List.of(new MutationChange.Begin(table.id(), request.id(), request.commands(), encoded));
        });
    }

    private static void checkTypes(TableStore store, LocalTable table) {
        try {
            new StoredValueCheck(store, table).run();
        } catch (IOException unreadable) {
            throw ShardgateException.of(unreadable);
        }
    }

    private static void await(TableStore store, LocalTable table, String id) {
        store.catchUp();
        Mutation mutation = find(store, table, id);
        if (mutation.status() == Mutation.Status.OPEN) {
            MutationWait.untilAllHaveEnded(store, table, mutation.time(), Deadline.NEVER);
        }
        checkNotKilled(find(store, table, id), table);
    }

    private static Mutation find(TableStore store, LocalTable table, String id) {
        return store.stateMachine()
                .read(state -> state.table(table.id()).mutations().find(id))
                .orElseThrow(() -> ErrorCode.UNFINISHED
                        .exception(table.name() + " no longer knows mutation " + id)
                        .withKind(ErrorKind.CONFLICT));
    }

    private static void checkNotKilled(Mutation mutation, LocalTable table) {
        if (mutation.status() == Mutation.Status.KILLED) {
            throw ErrorCode.UNFINISHED
                    .exception("Mutation " + mutation.id() + " of " + table.name()
                            + " was killed, and has changed nothing there")
                    .withKind(ErrorKind.CONFLICT);
        }
    }

    private static void append(TableStore store, Function<StoreState, List<StateChange>> decision) {
        store.upgradeIfDue();
        store.appendChanges(decision);
    }
}
