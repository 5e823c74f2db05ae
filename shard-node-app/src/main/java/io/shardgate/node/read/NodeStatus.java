package io.shardgate.node.read;

import static java.util.stream.Collectors.groupingBy;

import io.shardgate.cluster.ClusterView;
import io.shardgate.error.ShardgateException;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.PartName;
import io.shardgate.node.state.TableState;
import io.shardgate.node.store.Store;
import io.shardgate.node.store.Stores;
import io.shardgate.node.window.WindowView;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.WindowKind;
import io.shardgate.statement.NodeTables;
import io.shardgate.statement.SystemTable;
import io.shardgate.statement.SystemTables;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This node's rows of {@code system.parts}, {@code system.replicas} and {@code system.deduplication}. */
public final class NodeStatus implements SystemTables {
    private static final Logger LOG = LoggerFactory.getLogger(NodeStatus.class);

    private final Stores stores;
    private final ClusterView cluster;

    public NodeStatus(Stores stores, ClusterView cluster) {
        this.stores = stores;
        this.cluster = cluster;
    }

    @Override
    public List<SystemTable> tables() {
        return List.of(
                NodeTables.parts(() -> afterCatchingUp(this::parts)),
                NodeTables.replicas(() -> afterCatchingUp(this::replicas)),
                NodeTables.deduplication(() -> afterCatchingUp(this::deduplication)));
    }

    /** As far as the log has been applied. */
    public List<NodeTables.PartRow> parts() {
        List<NodeTables.PartRow> rows = new ArrayList<>();
        for (LocalTable table : storingTables()) {
            Store store = storeOf(table);
            store.ledger().read(state -> {
                state.table(table.id()).parts().stream()
                        .filter(part -> store.holdings().has(part.name()))
                        .forEach(part -> rows.add(row(table, part, true)));
                store.holdings().retired().stream()
                        .filter(part -> part.name().table().equals(table.id()))
                        .forEach(part -> rows.add(row(table, part, false)));
                return rows;
            });
        }
        return rows;
    }

    /** As far as the log has been applied. */
    public List<NodeTables.ReplicaRow> replicas() {
        Store store = stores.replicated();
        Optional<String> problem = store.whyReadOnly().map(ShardgateException::message);
        Map<UUID, List<Part>> missing = store.holdings().missing().stream()
                .collect(groupingBy(part -> part.name().table()));
        long now = store.ledger().now();
        return storingTables().stream()
                .filter(table -> table.engine().replicated())
                .map(table -> {
                    List<Part> own = missing.getOrDefault(table.id(), List.of());
                    long oldest = own.stream()
                            .mapToLong(part -> part.span().last())
                            .min()
                            .orElse(now);
                    return new NodeTables.ReplicaRow(
                            table.name(),
                            store.peers().isLeader(),
                            problem.isPresent(),
                            own.size(),
                            TimeUnit.MICROSECONDS.toSeconds(Math.max(0, now - oldest)),
                            problem.orElse(""));
                })
                .toList();
    }

    /** As far as the log has been applied. */
    public List<NodeTables.DeduplicationRow> deduplication() {
        return storingTables().stream()
                .map(table -> {
                    Store store = storeOf(table);
                    NodeTables.WindowRow main = rowOf(store.windowOf(table, WindowKind.MAIN));
                    NodeTables.WindowRow async = rowOf(store.windowOf(table, WindowKind.ASYNC));
                    return store.ledger().read(state -> {
                        TableState own = state.table(table.id());
                        return new NodeTables.DeduplicationRow(
                                table.name(), main, async, own.duplicates(), own.conflicts());
                    });
                })
                .toList();
    }

    private static NodeTables.WindowRow rowOf(WindowView window) {
        return new NodeTables.WindowRow(
                /* blockIds= */ window.size(),
                window.limits().blocks(),
                window.horizon().toSeconds());
    }

    private NodeTables.PartRow row(LocalTable table, Part part, boolean isActive) {
        PartName name = part.name();
        return new NodeTables.PartRow(
                table.name(),
                name.partition(),
                name.toString(),
                isActive,
                name.level(),
                part.rows(),
                part.bytes(),
                storeOf(table).files().folder().pathOf(name).toString());
    }

    private <T> List<T> afterCatchingUp(Supplier<List<T>> rows) {
        try {
            stores.replicated().catchUp();
        } catch (ShardgateException readOnly) {
            LOG.debug("A system table shows the last state that is known, and system.replicas says why", readOnly);
        }
        return rows.get();
    }

    private List<LocalTable> storingTables() {
        return cluster.schema().all(LocalTable.class).stream()
                .filter(LocalTable::storesRows)
                .toList();
    }

    private Store storeOf(LocalTable table) {
        return table.engine().replicated() ? stores.replicated() : stores.local();
    }
}
