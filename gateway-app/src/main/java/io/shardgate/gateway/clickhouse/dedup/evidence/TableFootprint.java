package io.shardgate.gateway.clickhouse.dedup.evidence;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.sql.ast.TableName;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The block numbers that one insert may have got in one table, read just after it. ClickHouse does not say which they
 * are, so these are the numbers of all parts that were written at about that time.
 *
 * <p>A merge or a mutation keeps a number covered by an active part. {@code TRUNCATE} and {@code DROP PARTITION} leave it
 * uncovered for good, since later parts get higher numbers. But a table that is not Replicated counts on from its highest
 * part whenever it is loaded, so after a restart a covered number proves nothing by itself.
 *
 * @param takenAt in seconds, on the server's clock
 * @param sentAfter a second that was over before the insert began
 */
public record TableFootprint(
        TableName table, String incarnation, long takenAt, long sentAfter, Map<String, Span> partitions) {
    /** @param lastChecksum that of the part which ended at {@code maxBlock} */
    public record Span(long minBlock, long maxBlock, long lastChecksum) {
        private Span union(Span other) {
            Span last = other.maxBlock > maxBlock ? other : this;
            return new Span(Math.min(minBlock, other.minBlock), last.maxBlock, last.lastChecksum);
        }
    }

    static TableFootprint of(TableName table, TableParts recent, Duration age) {
        Map<String, Span> partitions = new TreeMap<>();
        for (TableParts.Part part : recent.parts()) {
            partitions.merge(
                    part.partition(), new Span(part.minBlock(), part.maxBlock(), part.checksum()), Span::union);
        }
        return new TableFootprint(
                table, recent.incarnation(), recent.now(), recent.now() - age.toSeconds() - 1, partitions);
    }

    /**
     * Whether the table still has what the insert wrote to this partition.
     *
     * @param isPrompt whether this footprint followed the insert at once. If not, it may show the parts of others who
     *     wrote after a drop.
     */
    Presence presenceIn(TableParts current, String partition, boolean isPrompt) {
        Span span = partitions.get(partition);
        boolean isSameTable = current.incarnation().equals(incarnation);
        // A replica that is built again gets another UUID, and fetches the same parts.
        if (span == null || (!isSameTable && current.hasUuid() && !current.isReplicated())) {
            return Presence.GONE;
        }
        boolean hasRestarted = current.serverStart() >= takenAt - 1;
        boolean keepsNumbers = isSameTable && current.removesEmptyParts() && (current.isReplicated() || !hasRestarted);
        // DELETE and TTLs leave an empty part. So does a drop, but that one is active only after a restart or with
        // remove_empty_parts = 0.
        boolean countsEmpty = keepsNumbers && !hasRestarted;
        List<TableParts.Part> notLater = current.parts().stream()
                .filter(part -> part.partition().equals(partition) && (countsEmpty || !part.isEmpty()))
                .filter(part -> part.minBlock() <= span.maxBlock())
                .toList();
        List<TableParts.Part> covering = notLater.stream()
                .filter(part -> part.maxBlock() >= span.minBlock())
                .toList();
        if (covering.isEmpty()) {
            return Presence.GONE;
        }
        // The last part is usually the insert's own, and DROP PART may have taken it alone.
        if (covering.stream().allMatch(part -> part.maxBlock() < span.maxBlock())) {
            return Presence.UNSURE;
        }
        // A drop would have taken every part that the partition had at the time of the insert.
        long knownAt = isPrompt ? takenAt : sentAfter;
        if (isSameTable && notLater.stream().anyMatch(part -> part.writtenAt() < knownAt)) {
            return Presence.KEPT;
        }
        if (!isPrompt) {
            return Presence.UNSURE;
        }
        if (covering.stream()
                .anyMatch(part -> part.maxBlock() == span.maxBlock() && part.checksum() == span.lastChecksum())) {
            return Presence.KEPT;
        }
        // DETACH and ATTACH also make a table count anew. An insert that has one of our numbers gives that away.
        boolean isRenumbered = !current.isReplicated()
                && covering.stream()
                        .anyMatch(part -> part.isAsInserted()
                                && (part.writtenAt() > takenAt || part.maxBlock() == span.maxBlock()));
        return keepsNumbers && !isRenumbered ? Presence.KEPT : Presence.UNSURE;
    }

    void write(ByteWriter out) {
        out.writeString(table.database());
        out.writeString(table.table());
        out.writeString(incarnation);
        out.writeVarUInt(takenAt);
        out.writeVarUInt(takenAt - sentAfter);
        out.writeMap(partitions, out::writeString, span -> {
            out.writeVarUInt(span.minBlock());
            out.writeVarUInt(span.maxBlock());
            out.writeLong(span.lastChecksum());
        });
    }

    static TableFootprint read(ByteReader in) {
        TableName table = new TableName(in.readString(), in.readString());
        String incarnation = in.readString();
        long takenAt = in.readVarUInt();
        return new TableFootprint(
                table,
                incarnation,
                takenAt,
                takenAt - in.readVarUInt(),
                in.readMap(in::readString, () -> new Span(in.readVarUInt(), in.readVarUInt(), in.readLong())));
    }
}
