package io.shardgate.schema.history;

import io.shardgate.sql.ast.TableName;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * What a schema remembers besides its present tables. It is empty in format 1.
 *
 * @param names by its present name, the history of each table that has one
 * @param dropped the tables that {@code UNDROP} can bring back, in the order of their drops
 * @param restores the unfinished restores, at most one for each database
 */
public record SchemaHistory(
        Map<TableName, NameHistory> names,
        List<InactiveTable> detached,
        List<InactiveTable> dropped,
        List<NameHandover> handovers,
        List<PendingRestore> restores) {
    public static final SchemaHistory NONE = new SchemaHistory(Map.of(), List.of(), List.of(), List.of(), List.of());

    /** How long dropped tables and handovers are kept. */
    public static final Duration RETENTION = Duration.ofHours(1);

    public NameHistory namesOf(TableName table) {
        return names.getOrDefault(table, NameHistory.NONE);
    }

    public SchemaHistory withRestores(List<PendingRestore> changed) {
        return new SchemaHistory(names, detached, dropped, handovers, changed);
    }

    /** The IDs of the tables that are being restored. */
    public Stream<UUID> restoring() {
        return restores.stream().flatMap(restore -> restore.tables().stream());
    }

    public Stream<InactiveTable> inactive() {
        return Stream.concat(detached.stream(), dropped.stream());
    }

    /** Gives this time to the drops and handovers that have none yet. */
    public SchemaHistory dated(Instant now) {
        long millis = now.toEpochMilli();
        return new SchemaHistory(
                names,
                detached,
                dropped.stream()
                        .map(table -> table.droppedAtMillis() == 0 ? table.dropped(table.droppedIn(), millis) : table)
                        .toList(),
                handovers.stream()
                        .map(each -> each.atMillis() == 0
                                ? new NameHandover(each.name(), each.from(), each.to(), millis)
                                : each)
                        .toList(),
                restores);
    }

    /** When the next dropped table, handover or abandoned restore is due to be forgotten. */
    public Optional<Instant> nextExpiry() {
        Stream<Instant> ofTables = Stream.concat(
                        dropped.stream().map(InactiveTable::droppedAtMillis),
                        handovers.stream().map(NameHandover::atMillis))
                .map(millis -> Instant.ofEpochMilli(millis).plus(RETENTION));
        return Stream.concat(ofTables, restores.stream().map(PendingRestore::expiry))
                .min(Instant::compareTo);
    }

    public SchemaHistory withoutExpired(Instant now) {
        long limit = now.minus(RETENTION).toEpochMilli();
        return new SchemaHistory(
                names,
                detached,
                dropped.stream()
                        .filter(table -> table.droppedAtMillis() > limit)
                        .toList(),
                handovers.stream().filter(each -> each.atMillis() > limit).toList(),
                restores.stream().filter(each -> each.expiry().isAfter(now)).toList());
    }

    /** Forgets this many of the dropped tables, the earliest first. */
    public SchemaHistory withoutOldestDropped(int count) {
        return new SchemaHistory(names, detached, dropped.stream().skip(count).toList(), handovers, restores);
    }
}
