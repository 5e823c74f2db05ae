package io.shardgate.node.read;

import static java.util.stream.Collectors.groupingBy;

import io.shardgate.cluster.ClusterView;
import io.shardgate.error.ShardgateException;
import io.shardgate.interpreter.NodeSystemTables;
import io.shardgate.interpreter.SystemTable;
import io.shardgate.interpreter.SystemTableProvider;
import io.shardgate.node.dedup.DedupWindow;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.PartName;
import io.shardgate.node.state.TableState;
import io.shardgate.node.state.TtlBounds;
import io.shardgate.node.store.DetachedPartHandover;
import io.shardgate.node.store.NodeStores;
import io.shardgate.node.store.TableStore;
import io.shardgate.schema.DedupWindowKind;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.ttl.DueTimes;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Supplies this node's rows of the {@link NodeSystemTables}. The
 * methods that return the rows use the state as it is, without catching up, so that metrics never wait for ZooKeeper.
 */
public final class NodeStatus implements SystemTableProvider {
    private static final Logger LOG = LoggerFactory.getLogger(NodeStatus.class);

    private final NodeStores stores;
    private final ClusterView cluster;

    public NodeStatus(NodeStores stores, ClusterView cluster) {
        this.stores = stores;
        this.cluster = cluster;
    }

    @Override
    public List<SystemTable> tables() {
        return List.of(
                NodeSystemTables.parts(() -> afterCatchingUp(this::parts)),
                NodeSystemTables.detachedParts(() -> afterCatchingUp(this::detachedParts)),
                NodeSystemTables.replicas(() -> afterCatchingUp(this::replicas)),
                NodeSystemTables.deduplication(() -> afterCatchingUp(this::deduplication)));
    }

    public List<NodeSystemTables.PartRow> parts() {
        List<NodeSystemTables.PartRow> rows = new ArrayList<>();
        for (LocalTable table : storingTables()) {
            TableStore store = storeOf(table);
            store.stateMachine().read(state -> {
                state.table(table.id()).parts().stream()
                        .filter(part -> store.localParts().has(part.name()))
                        .forEach(part -> rows.add(row(table, part, true)));
                store.localParts().outdated().stream()
                        .filter(part -> part.name().table().equals(table.id()))
                        .forEach(part -> rows.add(row(table, part, false)));
                return rows;
            });
        }
        return rows;
    }

    private List<NodeSystemTables.DetachedPartRow> detachedParts() {
        List<NodeSystemTables.DetachedPartRow> rows = new ArrayList<>();
        for (LocalTable table : storingTables()) {
            TableStore store = storeOf(table);
            store.stateMachine().read(state -> DetachedPartHandover.detachedPartsOf(table.id(), state)).stream()
                    .filter(part -> store.localParts().has(part.name())
                            || store.localParts().linkTarget(part).isPresent())
                    .forEach(part -> rows.add(new NodeSystemTables.DetachedPartRow(
                            row(table, part, false),
                            Instant.EPOCH.plus(part.commitTimes().last(), ChronoUnit.MICROS))));
        }
        return rows;
    }

    public List<NodeSystemTables.ReplicaRow> replicas() {
        TableStore store = stores.replicated();
        Optional<String> problem = store.whyReadOnly().map(ShardgateException::message);
        Map<UUID, List<Part>> missing = store.localParts().missing().stream()
                .collect(groupingBy(part -> part.name().table()));
        long now = store.stateMachine().now();
        return storingTables().stream()
                .filter(table -> table.engine().replicated())
                .map(table -> {
                    List<Part> own = missing.getOrDefault(table.id(), List.of());
                    long oldest = own.stream()
                            .mapToLong(part -> part.commitTimes().last())
                            .min()
                            .orElse(now);
                    return new NodeSystemTables.ReplicaRow(
                            table.name(),
                            store.peers().isLeader(),
                            problem.isPresent(),
                            own.size(),
                            TimeUnit.MICROSECONDS.toSeconds(Math.max(0, now - oldest)),
                            problem.orElse(""));
                })
                .toList();
    }

    public List<NodeSystemTables.DeduplicationRow> deduplication() {
        return storingTables().stream()
                .map(table -> {
                    TableStore store = storeOf(table);
                    NodeSystemTables.WindowRow main = rowOf(store.windowOf(table, DedupWindowKind.MAIN));
                    NodeSystemTables.WindowRow async = rowOf(store.windowOf(table, DedupWindowKind.ASYNC));
                    return store.stateMachine().read(state -> {
                        TableState own = state.table(table.id());
                        return new NodeSystemTables.DeduplicationRow(
                                table.name(), main, async, own.duplicates(), own.duplicateRows(), own.conflicts());
                    });
                })
                .toList();
    }

    private static NodeSystemTables.WindowRow rowOf(DedupWindow window) {
        return new NodeSystemTables.WindowRow(
                /* blockIds= */ window.size(),
                window.limits().blocks(),
                window.horizon().toSeconds());
    }

    private NodeSystemTables.PartRow row(LocalTable table, Part part, boolean isActive) {
        PartName name = part.name();
        return new NodeSystemTables.PartRow(
                table.name(),
                name.partition(),
                name.toString(),
                isActive,
                name.level(),
                part.rows(),
                part.bytes(),
                storeOf(table).files().folder().pathOf(name).toString(),
                table.partitionKey(),
                TtlBounds.of(part, table.ttl()).map(TtlBounds::due).orElse(DueTimes.OF_NO_ROWS));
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

    private TableStore storeOf(LocalTable table) {
        return table.engine().replicated() ? stores.replicated() : stores.nonReplicated();
    }
}
