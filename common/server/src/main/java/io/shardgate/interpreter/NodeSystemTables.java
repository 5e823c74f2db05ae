package io.shardgate.interpreter;

import io.shardgate.schema.engine.PartitionKey;
import io.shardgate.schema.ttl.DueTimes;
import io.shardgate.sql.ast.TableName;
import io.shardgate.type.SimpleType;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;

/**
 * Defines the system tables that describe a node: {@code parts}, {@code detached_parts}, {@code replicas} and {@code deduplication}. A gateway
 * shows them for all nodes together.
 */
public final class NodeSystemTables {
    public record PartRow(
            TableName table,
            String partition,
            String name,
            boolean active,
            int level,
            long rows,
            long bytes,
            String path,
            PartitionKey key,
            DueTimes ttl) {}

    /** @param committedAt when the newest of its rows was committed */
    public record DetachedPartRow(PartRow part, Instant committedAt) {}

    /** @param queueSize the log entries that are not applied yet, plus the parts that are not fetched yet */
    public record ReplicaRow(
            TableName table, boolean isLeader, boolean isReadOnly, long queueSize, long delaySeconds, String problem) {}

    /** @param horizonSeconds how late a retry may come and still be caught */
    public record WindowRow(long blockIds, long size, long horizonSeconds) {}

    /** @param duplicates blocks dropped, in whole or in part, since the table was created or truncated */
    public record DeduplicationRow(
            TableName table, WindowRow main, WindowRow async, long duplicates, long duplicateRows, long conflicts) {}

    private NodeSystemTables() {}

    /** Returns these tables with no rows, for a caller that needs only their names and columns. */
    public static List<SystemTable> withoutRows() {
        return List.of(
                parts(List::of),
                detachedParts(List::of),
                replicas(List::of),
                deduplication(List::of),
                MutationsTable.of(List::of));
    }

    public static SystemTable parts(Supplier<List<PartRow>> rows) {
        return SystemTable.of("parts", rows)
                .table(PartRow::table)
                .text("partition_id", PartRow::partition)
                .text("name", PartRow::name)
                .flag("active", PartRow::active)
                .number("level", SimpleType.UINT32, PartRow::level)
                .number("rows", PartRow::rows)
                .number("bytes_on_disk", PartRow::bytes)
                .text("path", PartRow::path)
                .text("partition", row -> row.key().textOf(row.partition()))
                .time("delete_ttl_info_min", row -> expiryTime(row.ttl().first()))
                .time("delete_ttl_info_max", row -> expiryTime(row.ttl().last()))
                .build();
    }

    /** As in ClickHouse, 0 stands for no time. So it does for one that a DateTime cannot hold. */
    private static Instant expiryTime(long second) {
        return Instant.ofEpochSecond(second < 1L << Integer.SIZE ? second : 0);
    }

    public static SystemTable detachedParts(Supplier<List<DetachedPartRow>> rows) {
        return SystemTable.of("detached_parts", rows)
                .table(row -> row.part().table())
                .text("partition_id", row -> row.part().partition())
                .text("name", row -> row.part().name())
                .number("bytes_on_disk", row -> row.part().bytes())
                .time("modification_time", DetachedPartRow::committedAt)
                .text("disk", row -> "default")
                .text("path", row -> row.part().path())
                .text("reason", row -> "")
                .number("level", SimpleType.UINT32, row -> row.part().level())
                .number("rows", row -> row.part().rows())
                .text("partition", row -> row.part().key().textOf(row.part().partition()))
                .build();
    }

    public static SystemTable replicas(Supplier<List<ReplicaRow>> rows) {
        return SystemTable.of("replicas", rows)
                .table(ReplicaRow::table)
                .flag("is_leader", ReplicaRow::isLeader)
                .flag("is_readonly", ReplicaRow::isReadOnly)
                .number("queue_size", SimpleType.UINT32, ReplicaRow::queueSize)
                .number("absolute_delay", ReplicaRow::delaySeconds)
                .text("zookeeper_exception", ReplicaRow::problem)
                .build();
    }

    public static SystemTable deduplication(Supplier<List<DeduplicationRow>> rows) {
        return SystemTable.of("deduplication", rows)
                .table(DeduplicationRow::table)
                .number("block_ids", row -> row.main().blockIds())
                .number("window", row -> row.main().size())
                .number("horizon_seconds", row -> row.main().horizonSeconds())
                .number("duplicates", DeduplicationRow::duplicates)
                .number("token_conflicts", DeduplicationRow::conflicts)
                .number("async_block_ids", row -> row.async().blockIds())
                .number("async_window", row -> row.async().size())
                .number("async_horizon_seconds", row -> row.async().horizonSeconds())
                .number("duplicate_rows", DeduplicationRow::duplicateRows)
                .build();
    }
}
