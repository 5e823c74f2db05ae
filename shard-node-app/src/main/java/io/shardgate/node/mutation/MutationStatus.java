package io.shardgate.node.mutation;

import io.shardgate.error.ShardgateException;
import io.shardgate.interpreter.MutationsTable;
import io.shardgate.interpreter.SystemTable;
import io.shardgate.interpreter.SystemTableProvider;
import io.shardgate.node.state.Mutation;
import io.shardgate.node.state.TableState;
import io.shardgate.node.store.NodeStores;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.sql.ast.TableName;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Supplies this node's rows of {@code system.mutations}. As in ClickHouse, each command has a row of its own. */
public final class MutationStatus implements SystemTableProvider {
    private static final Logger LOG = LoggerFactory.getLogger(MutationStatus.class);

    private final NodeStores stores;

    public record Backlog(TableName table, List<Mutation> open) {
        public boolean isFailing() {
            return open.get(0).failure() != null;
        }
    }

    public MutationStatus(NodeStores stores) {
        this.stores = stores;
    }

    @Override
    public List<SystemTable> tables() {
        return List.of(MutationsTable.of(() -> {
            try {
                stores.replicated().catchUp();
            } catch (ShardgateException readOnly) {
                LOG.debug("system.mutations shows the last state that is known", readOnly);
            }
            return rows();
        }));
    }

    /** Lists the tables that have open mutations, without catching up. */
    public List<Backlog> backlogs() {
        Schema schema = stores.replicated().cluster().schema();
        return schema.all(LocalTable.class).stream()
                .map(table -> new Backlog(
                        table.name(),
                        stores.of(table, schema)
                                .stateMachine()
                                .read(state ->
                                        state.table(table.id()).mutations().open())))
                .filter(backlog -> !backlog.open().isEmpty())
                .toList();
    }

    List<MutationsTable.Row> rows() {
        Schema schema = stores.replicated().cluster().schema();
        List<MutationsTable.Row> rows = new ArrayList<>();
        for (LocalTable table : schema.all(LocalTable.class)) {
            rows.addAll(stores.of(table, schema).stateMachine().read(state -> {
                TableState own = state.table(table.id());
                return own.mutations().all().stream()
                        .flatMap(mutation -> rowsOf(table, own, mutation))
                        .toList();
            }));
        }
        return rows;
    }

    private static Stream<MutationsTable.Row> rowsOf(LocalTable table, TableState state, Mutation mutation) {
        boolean isOpen = mutation.status() == Mutation.Status.OPEN;
        List<String> partsToDo = isOpen
                ? MutationTask.partsToDo(state, mutation).stream()
                        .map(part -> part.name().toString())
                        .toList()
                : List.of();
        Mutation.Failure failure = Objects.requireNonNullElse(mutation.failure(), new Mutation.Failure(0, "", "", ""));
        return mutation.commands().stream()
                .map(command -> new MutationsTable.Row(
                        table.name(),
                        mutation.id(),
                        command,
                        instantOf(mutation.time()),
                        partsToDo,
                        !isOpen,
                        failure.part(),
                        instantOf(failure.time()),
                        failure.reason(),
                        failure.code()));
    }

    private static Instant instantOf(long micros) {
        return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
    }
}
