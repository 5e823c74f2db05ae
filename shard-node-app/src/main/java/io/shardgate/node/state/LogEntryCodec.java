package io.shardgate.node.state;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.dedup.BlockId;
import io.shardgate.dedup.DedupWindowKey;
import io.shardgate.protocol.AppliedSequences;
import io.shardgate.schema.DedupWindowKind;
import io.shardgate.schema.DedupWindowLimits;
import java.util.UUID;

/**
 * Encodes and decodes log entries. Version 2 only adds kinds of change. An entry without those is written as version 1,
 * so that a replica of the older release can read it.
 *
 * <pre>version:1 previous:4 time schemaVersion count (kind:1 change)…</pre>
 *
 * <p>{@code previous} is the checksum of the previous entry, so that a replica never follows a log that has forked.
 */
final class LogEntryCodec {
    private static final int VERSION = 2;

    private LogEntryCodec() {}

    static byte[] encode(LogEntry entry, int previous) {
        ByteWriter out = new ByteWriter(512);
        out.writeByte(entry.changes().stream().anyMatch(LogEntryCodec::needsFormat2) ? VERSION : 1);
        out.writeInt(previous);
        out.writeVarUInt(entry.time());
        out.writeVarUInt(entry.schemaVersion());
        out.writeList(entry.changes(), change -> write(change, out));
        return out.toBytes();
    }

    static LogEntry decode(byte[] bytes, int previous) {
        ByteReader in = new ByteReader("An entry of the log", bytes);
        in.readVersion(VERSION);
        if (in.readInt() != previous) {
            throw in.damaged(
                    "it does not follow the last entry that this replica applied. ZooKeeper may have been restored from a backup");
        }
        return new LogEntry(in.readVarUInt(), in.readVarUInt(), in.readList(() -> read(in)));
    }

    private static boolean needsFormat2(StateChange change) {
        return change instanceof StateChange.OfFormat2
                || (change instanceof StateChange.AddPart add && add.part().hasAttributes())
                || (change instanceof StateChange.CountDuplicates count && count.rows() > 0);
    }

    private static void write(StateChange change, ByteWriter out) {
        if (change instanceof StateChange.Commit commit) {
            out.writeByte('C');
            out.writeLong(commit.committer());
            out.writeVarUInt(commit.number());
        } else if (change instanceof StateChange.Fence fence) {
            out.writeByte('F');
            out.writeLong(fence.committer());
            out.writeVarUInt(fence.number());
        } else if (change instanceof StateChange.SetAppliedSequences set) {
            begin('M', set.source(), out);
            set.applied().write(out);
        } else if (change instanceof StateChange.AddPart add && add.part().hasAttributes()) {
            out.writeByte('*');
            add.part().write(out);
        } else if (change instanceof StateChange.AddPart add) {
            out.writeByte('+');
            add.part().writeFormat1(out);
        } else if (change instanceof PartitionChange partitionChange) {
            out.writeByte('p');
            partitionChange.write(out);
        } else if (change instanceof MutationChange mutationChange) {
            out.writeByte('x');
            mutationChange.write(out);
        } else if (change instanceof StateChange.RemovePart remove) {
            out.writeByte('-');
            remove.name().write(out);
        } else if (change instanceof StateChange.RecordHeapIds record) {
            begin('I', record.table(), out);
            out.writeString(record.window().name());
            out.writeVarUInt(record.limits().blocks());
            out.writeVarUInt(record.limits().seconds());
            out.writeList(record.ids(), id -> id.write(out));
        } else if (change instanceof StateChange.ClearHeapIds clear) {
            begin('U', clear.table(), out);
            clear.filter().write(out);
        } else if (change instanceof StateChange.Upgrade) {
            out.writeByte('2');
        } else if (change instanceof StateChange.RecordIds record) {
            begin('i', record.window(), out);
            out.writeVarUInt(record.first());
            out.writeList(record.ids(), id -> id.write(out));
        } else if (change instanceof StateChange.TrimWindow trim) {
            begin('t', trim.window(), out);
            out.writeVarUInt(trim.first());
            out.writeVarUInt(trim.cleared());
            out.writeVarUInt(trim.schemaVersion());
        } else if (change instanceof StateChange.ClearIds clear) {
            begin('u', clear.window(), out);
            clear.filter().write(out);
            out.writeVarUInt(clear.count());
        } else if (change instanceof StateChange.EnterEpoch enter) {
            out.writeByte('E');
            out.writeVarUInt(enter.epoch());
        } else if (change instanceof StateChange.ForgetIdleSources forget) {
            out.writeByte('m');
            out.writeVarUInt(forget.before());
        } else if (change instanceof StateChange.Populated populated) {
            begin('v', populated.source(), out);
            out.writeVarUInt(populated.viewVersion());
        } else if (change instanceof StateChange.SetTtlBounds set) {
            out.writeByte('L');
            set.part().write(out);
            set.bounds().write(out);
        } else if (change instanceof StateChange.CountDuplicates count) {
            begin(count.rows() > 0 ? 'd' : 'D', count.table(), out);
            out.writeVarUInt(count.duplicates());
            out.writeVarUInt(count.conflicts());
            if (count.rows() > 0) {
                out.writeVarUInt(count.rows());
            }
        } else if (change instanceof StateChange.DropPartition drop) {
            begin('P', drop.table(), out);
            out.writeString(drop.partition());
        } else {
            begin('T', ((StateChange.DropTable) change).table(), out);
        }
    }

    private static StateChange read(ByteReader in) {
        return switch (in.readByte()) {
            case 'C' -> new StateChange.Commit(in.readLong(), in.readVarUInt());
            case 'F' -> new StateChange.Fence(in.readLong(), in.readVarUInt());
            case 'M' -> new StateChange.SetAppliedSequences(in.readUuid(), AppliedSequences.read(in));
            case '+' -> new StateChange.AddPart(Part.readFormat1(in));
            case '*' -> new StateChange.AddPart(Part.read(in));
            case 'p' -> PartitionChange.read(in);
            case 'x' -> MutationChange.read(in);
            case '-' -> new StateChange.RemovePart(PartName.read(in));
            case 'I' ->
                new StateChange.RecordHeapIds(
                        in.readUuid(),
                        in.readEnum(DedupWindowKind.class),
                        new DedupWindowLimits(in.readVarUInt(), in.readVarUInt(), true),
                        in.readList(() -> BlockId.read(in)));
            case 'U' -> new StateChange.ClearHeapIds(in.readUuid(), BlockIdFilter.read(in));
            case '2' -> new StateChange.Upgrade();
            case 'i' ->
                new StateChange.RecordIds(
                        DedupWindowKey.read(in), in.readVarUInt(), in.readList(() -> BlockId.read(in)));
            case 't' ->
                new StateChange.TrimWindow(
                        DedupWindowKey.read(in), in.readVarUInt(), in.readVarUInt(), in.readVarUInt());
            case 'u' -> new StateChange.ClearIds(DedupWindowKey.read(in), BlockIdFilter.read(in), in.readVarUInt());
            case 'E' -> new StateChange.EnterEpoch(in.readVarUIntUpTo(Integer.MAX_VALUE));
            case 'm' -> new StateChange.ForgetIdleSources(in.readVarUInt());
            case 'v' -> new StateChange.Populated(in.readUuid(), in.readVarUInt());
            case 'L' -> new StateChange.SetTtlBounds(PartName.read(in), TtlBounds.read(in));
            case 'D' -> new StateChange.CountDuplicates(in.readUuid(), in.readVarUInt(), in.readVarUInt(), 0);
            case 'd' ->
                new StateChange.CountDuplicates(in.readUuid(), in.readVarUInt(), in.readVarUInt(), in.readVarUInt());
            case 'P' -> new StateChange.DropPartition(in.readUuid(), in.readString());
            case 'T' -> new StateChange.DropTable(in.readUuid());
            default -> throw in.damaged("it has a change of no known kind");
        };
    }

    private static void begin(char kind, UUID subject, ByteWriter out) {
        out.writeByte(kind);
        out.writeUuid(subject);
    }

    private static void begin(char kind, DedupWindowKey window, ByteWriter out) {
        out.writeByte(kind);
        window.write(out);
    }
}
