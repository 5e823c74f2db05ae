package io.shardgate.node.state;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.dedup.BlockId;
import io.shardgate.dedup.WindowKey;
import io.shardgate.schema.WindowKind;
import io.shardgate.schema.WindowLimits;
import java.util.UUID;

/**
 * Entries as bytes. Version 2 differs only in having further kinds of change, and is written only for those:
 *
 * <pre>version:1 previous:4 time schemaVersion count (kind:1 change)…</pre>
 *
 * {@code previous} is the checksum of the entry before, so that a log which has forked is never followed.
 */
final class EntryCodec {
    private static final int VERSION = 2;

    private EntryCodec() {}

    static byte[] encode(Entry entry, int previous) {
        ByteWriter out = new ByteWriter(512);
        out.writeByte(entry.changes().stream().anyMatch(Change.OfFormat2.class::isInstance) ? VERSION : 1);
        out.writeInt(previous);
        out.writeCount(entry.time());
        out.writeCount(entry.schemaVersion());
        out.writeAll(entry.changes(), change -> write(change, out));
        return out.toBytes();
    }

    static Entry decode(byte[] bytes, int previous) {
        ByteReader in = new ByteReader("An entry of the log", bytes);
        in.readVersion(VERSION);
        if (in.readInt() != previous) {
            throw in.damaged(
                    "it does not follow the last entry that this replica applied. ZooKeeper may have been restored from a backup");
        }
        return new Entry(in.readCount(), in.readCount(), in.readAll(() -> read(in)));
    }

    private static void write(Change change, ByteWriter out) {
        if (change instanceof Change.Commit commit) {
            out.writeByte('C');
            out.writeLong(commit.writer());
            out.writeCount(commit.number());
        } else if (change instanceof Change.Fence fence) {
            out.writeByte('F');
            out.writeLong(fence.writer());
            out.writeCount(fence.number());
        } else if (change instanceof Change.SetMark set) {
            begin('M', set.source(), out);
            set.mark().write(out);
        } else if (change instanceof Change.AddPart add) {
            out.writeByte('+');
            add.part().write(out);
        } else if (change instanceof Change.RemovePart remove) {
            out.writeByte('-');
            remove.name().write(out);
        } else if (change instanceof Change.RecordHeapIds record) {
            begin('I', record.table(), out);
            out.writeString(record.window().name());
            out.writeCount(record.limits().blocks());
            out.writeCount(record.limits().seconds());
            out.writeAll(record.ids(), id -> id.write(out));
        } else if (change instanceof Change.ClearHeapIds clear) {
            begin('U', clear.table(), out);
            clear.clearing().write(out);
        } else if (change instanceof Change.Upgrade) {
            out.writeByte('2');
        } else if (change instanceof Change.RecordIds record) {
            begin('i', record.window(), out);
            out.writeCount(record.first());
            out.writeAll(record.ids(), id -> id.write(out));
        } else if (change instanceof Change.TrimWindow trim) {
            begin('t', trim.window(), out);
            out.writeCount(trim.first());
            out.writeCount(trim.cleared());
            out.writeCount(trim.schemaVersion());
        } else if (change instanceof Change.ClearIds clear) {
            begin('u', clear.window(), out);
            clear.clearing().write(out);
            out.writeCount(clear.count());
        } else if (change instanceof Change.EnterEpoch enter) {
            out.writeByte('E');
            out.writeCount(enter.epoch());
        } else if (change instanceof Change.ForgetMarks forget) {
            out.writeByte('m');
            out.writeCount(forget.before());
        } else if (change instanceof Change.CountDuplicates count) {
            begin('D', count.table(), out);
            out.writeCount(count.duplicates());
            out.writeCount(count.conflicts());
        } else if (change instanceof Change.DropPartition drop) {
            begin('P', drop.table(), out);
            out.writeString(drop.partition());
        } else {
            begin('T', ((Change.DropTable) change).table(), out);
        }
    }

    private static Change read(ByteReader in) {
        return switch (in.readByte()) {
            case 'C' -> new Change.Commit(in.readLong(), in.readCount());
            case 'F' -> new Change.Fence(in.readLong(), in.readCount());
            case 'M' -> new Change.SetMark(in.readUuid(), Mark.read(in));
            case '+' -> new Change.AddPart(Part.read(in));
            case '-' -> new Change.RemovePart(PartName.read(in));
            case 'I' ->
                new Change.RecordHeapIds(
                        in.readUuid(),
                        in.readName(WindowKind.class),
                        new WindowLimits(in.readCount(), in.readCount(), true),
                        in.readAll(() -> BlockId.read(in)));
            case 'U' -> new Change.ClearHeapIds(in.readUuid(), Clearing.read(in));
            case '2' -> new Change.Upgrade();
            case 'i' -> new Change.RecordIds(WindowKey.read(in), in.readCount(), in.readAll(() -> BlockId.read(in)));
            case 't' -> new Change.TrimWindow(WindowKey.read(in), in.readCount(), in.readCount(), in.readCount());
            case 'u' -> new Change.ClearIds(WindowKey.read(in), Clearing.read(in), in.readCount());
            case 'E' -> new Change.EnterEpoch(in.readCountUpTo(Integer.MAX_VALUE));
            case 'm' -> new Change.ForgetMarks(in.readCount());
            case 'D' -> new Change.CountDuplicates(in.readUuid(), in.readCount(), in.readCount());
            case 'P' -> new Change.DropPartition(in.readUuid(), in.readString());
            case 'T' -> new Change.DropTable(in.readUuid());
            default -> throw in.damaged("it has a change of no known kind");
        };
    }

    private static void begin(char kind, UUID subject, ByteWriter out) {
        out.writeByte(kind);
        out.writeUuid(subject);
    }

    private static void begin(char kind, WindowKey window, ByteWriter out) {
        out.writeByte(kind);
        window.write(out);
    }
}
