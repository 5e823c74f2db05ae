package io.shardgate.gateway.delivery.background;

import static java.util.stream.Collectors.toSet;

import io.shardgate.schema.Schema;
import io.shardgate.sql.ast.TableName;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The state of SYSTEM STOP and START DISTRIBUTED SENDS. Each statement makes a {@link Switch} with a higher version than
 * any before it, and the latest that covers a table counts. So gateways that have merged the same switches agree, in
 * whatever order they heard of them, and a statement needs no ZooKeeper to take effect.
 */
public final class SendSwitches {
    /** All switches must fit in one znode. */
    private static final int MAX_KEPT = 1000;

    private static final Comparator<Switch> ORDER = Comparator.comparingLong(Switch::version)
            .thenComparing(Switch::isStopped)
            .thenComparing(each -> String.valueOf(each.table()));

    /** @param table null for all tables */
    public record Switch(@Nullable TableName table, boolean isStopped, long version) {}

    /** Makes the switches durable. */
    @FunctionalInterface
    public interface Store {
        void save(List<Switch> all) throws IOException;
    }

    private final Store store;
    private final List<Runnable> listeners = new CopyOnWriteArrayList<>();
    private volatile Map<Optional<TableName>, Switch> byTable;
    private List<Switch> saved;

    /** The switches whose table this gateway has seen. One that it has not seen may be new, and not dropped. */
    private Set<Switch> withTable = Set.of();

    public SendSwitches(List<Switch> stored, Store store) {
        this.store = store;
        byTable = latestOf(stored.stream());
        saved = all();
    }

    public void onChange(Runnable listener) {
        listeners.add(listener);
    }

    public List<Switch> all() {
        return byTable.values().stream().sorted(ORDER).toList();
    }

    /** Takes in what another gateway or ZooKeeper knows. It counts at once, even if saving it then fails. */
    public void merge(List<Switch> others) throws IOException {
        boolean isChanged = false;
        try {
            synchronized (this) {
                Map<Optional<TableName>, Switch> merged = latestOf(Stream.concat(all().stream(), others.stream()));
                isChanged = !merged.equals(byTable);
                byTable = merged;
                List<Switch> all = all();
                if (!all.equals(saved)) {
                    store.save(all);
                    saved = all;
                }
            }
        } finally {
            if (isChanged) {
                listeners.forEach(Runnable::run);
            }
        }
    }

    boolean areStopped(TableName table) {
        Map<Optional<TableName>, Switch> now = byTable;
        Switch latest = now.getOrDefault(Optional.of(table), now.get(Optional.<TableName>empty()));
        return latest != null && latest.isStopped();
    }

    /** The time orders this switch after those that this gateway has not heard of yet. */
    void set(@Nullable TableName table, boolean stopped, long nowMillis) throws IOException {
        long latest = all().stream().mapToLong(Switch::version).max().orElse(0);
        merge(List.of(new Switch(table, stopped, Math.max(nowMillis, latest + 1))));
    }

    /** Ends the stops of dropped tables, so that their queues can empty and a new table of that name is not stopped. */
    void startDropped(Schema schema) throws IOException {
        List<Switch> starts;
        synchronized (this) {
            Switch forAll = byTable.get(Optional.<TableName>empty());
            boolean areAllStopped = forAll != null && forAll.isStopped();
            starts = withTable.stream()
                    .filter(stop -> !schema.tables().containsKey(stop.table()))
                    .map(stop -> new Switch(stop.table(), areAllStopped, stop.version() + 1))
                    .toList();
            withTable = byTable.values().stream()
                    .filter(each -> each.isStopped()
                            && each.table() != null
                            && schema.tables().containsKey(each.table()))
                    .collect(toSet());
        }
        if (!starts.isEmpty()) {
            merge(starts);
        }
    }

    /** Keeps each table's latest switch, unless the one for all tables is later. Beyond the limit, the oldest starts go. */
    private static Map<Optional<TableName>, Switch> latestOf(Stream<Switch> switches) {
        Map<Optional<TableName>, Switch> latest = new HashMap<>();
        switches.sorted(ORDER).forEachOrdered(each -> {
            if (each.table() == null) {
                latest.clear();
            }
            latest.put(Optional.ofNullable(each.table()), each);
        });
        latest.values().stream()
                .filter(each -> !each.isStopped() && each.table() != null)
                .sorted(ORDER)
                .limit(Math.max(0, latest.size() - MAX_KEPT))
                .toList()
                .forEach(start -> latest.remove(Optional.ofNullable(start.table())));
        return latest;
    }
}
