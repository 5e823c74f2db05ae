package io.shardgate.node.state;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import java.util.List;
import java.util.UUID;

/**
 * The changes that detach, attach and adopt a table's parts. Those that make parts visible or take them away name no
 * part, so that one small entry does it for any number of them.
 */
public sealed interface PartitionChange extends StateChange.OfFormat2 {
    UUID table();

    void apply(TableState state, PartListener listener);

    void write(ByteWriter out);

    static PartitionChange read(ByteReader in) {
        return switch (in.readByte()) {
            case '/' -> new AddDetached(Part.read(in));
            case 'd' -> new Detach(in.readUuid(), in.readString());
            case 'a' -> new Attach(in.readUuid(), in.readString(), in.readVarUInt());
            case 'x' -> new DropDetached(in.readUuid(), in.readString());
            case '<' -> new DropUntil(in.readUuid(), in.readString(), in.readVarUInt());
            case 'n' -> new NoteClear(in.readUuid(), in.readString(), in.readVarUInt());
            case '+' -> new AddIncoming(Part.read(in));
            case 'p' -> new PublishIncoming(in.readUuid(), in.readLong(), in.readVarUInt());
            case '-' -> new DiscardIncoming(in.readUuid(), in.readLong());
            case 'r' -> new AddReceipt(in.readUuid(), PartitionReceipt.read(in));
            case 'c' -> new CloseSeries(in.readUuid(), in.readUuid());
            default -> throw in.damaged("it has a change of a partition of no known kind");
        };
    }

    /** Adds a part to the detached ones. */
    record AddDetached(Part part) implements PartitionChange {
        @Override
        public UUID table() {
            return part.name().table();
        }

        @Override
        public void apply(TableState state, PartListener listener) {
            state.detached().add(part);
            listener.added(part);
        }

        @Override
        public void write(ByteWriter out) {
            out.writeByte('/');
            part.write(out);
        }
    }

    /** Detaches a partition's active parts, which keep their names. */
    record Detach(UUID table, String partition) implements PartitionChange {
        @Override
        public void apply(TableState state, PartListener listener) {
            state.drop(partition).forEach(state.detached()::add);
        }

        @Override
        public void write(ByteWriter out) {
            begin('d', table, out);
            out.writeString(partition);
        }
    }

    /** Makes a partition's detached parts active, with the commit times from {@code firstTime} on. */
    record Attach(UUID table, String partition, long firstTime) implements PartitionChange {
        @Override
        public void apply(TableState state, PartListener listener) {
            activate(state.detached().removeUntil(partition, Long.MAX_VALUE), firstTime, state, listener);
        }

        @Override
        public void write(ByteWriter out) {
            begin('a', table, out);
            out.writeString(partition);
            out.writeVarUInt(firstTime);
        }
    }

    record DropDetached(UUID table, String partition) implements PartitionChange {
        @Override
        public void apply(TableState state, PartListener listener) {
            state.detached().removeUntil(partition, Long.MAX_VALUE).forEach(listener::removed);
        }

        @Override
        public void write(ByteWriter out) {
            begin('x', table, out);
            out.writeString(partition);
        }
    }

    /** Removes a partition's active parts whose commit times begin at or before {@code time}. */
    record DropUntil(UUID table, String partition, long time) implements PartitionChange {
        @Override
        public void apply(TableState state, PartListener listener) {
            state.removeUntil(partition, time).forEach(listener::removed);
        }

        @Override
        public void write(ByteWriter out) {
            begin('<', table, out);
            out.writeString(partition);
            out.writeVarUInt(time);
        }
    }

    /** Notes that a partition's block IDs have been cleared after the entry of this time. */
    record NoteClear(UUID table, String partition, long time) implements PartitionChange {
        @Override
        public void apply(TableState state, PartListener listener) {
            state.clears().add(partition, time);
        }

        @Override
        public void write(ByteWriter out) {
            begin('n', table, out);
            out.writeString(partition);
            out.writeVarUInt(time);
        }
    }

    /** Adds a part that is replicated, but invisible until the committer in its name publishes it. */
    record AddIncoming(Part part) implements PartitionChange {
        @Override
        public UUID table() {
            return part.name().table();
        }

        @Override
        public void apply(TableState state, PartListener listener) {
            state.addIncoming(part);
            listener.added(part);
        }

        @Override
        public void write(ByteWriter out) {
            out.writeByte('+');
            part.write(out);
        }
    }

    /** Makes a committer's incoming parts active, with the commit times from {@code firstTime} on. */
    record PublishIncoming(UUID table, long committer, long firstTime) implements PartitionChange {
        @Override
        public void apply(TableState state, PartListener listener) {
            activate(state.takeIncoming(committer), firstTime, state, listener);
        }

        @Override
        public void write(ByteWriter out) {
            begin('p', table, out);
            out.writeLong(committer);
            out.writeVarUInt(firstTime);
        }
    }

    record DiscardIncoming(UUID table, long committer) implements PartitionChange {
        @Override
        public void apply(TableState state, PartListener listener) {
            state.takeIncoming(committer).forEach(listener::removed);
        }

        @Override
        public void write(ByteWriter out) {
            begin('-', table, out);
            out.writeLong(committer);
        }
    }

    record AddReceipt(UUID table, PartitionReceipt receipt) implements PartitionChange {
        @Override
        public void apply(TableState state, PartListener listener) {
            state.receipts().add(receipt);
        }

        @Override
        public void write(ByteWriter out) {
            begin('r', table, out);
            receipt.write(out);
        }
    }

    /** Closes the receipts of a series. */
    record CloseSeries(UUID table, UUID series) implements PartitionChange {
        @Override
        public void apply(TableState state, PartListener listener) {
            state.receipts().close(series);
        }

        @Override
        public void write(ByteWriter out) {
            begin('c', table, out);
            out.writeUuid(series);
        }
    }

    /** Each part gets a time of its own, so that they keep their order and are newer than all others. */
    private static void activate(List<Part> parts, long firstTime, TableState state, PartListener listener) {
        for (int i = 0; i < parts.size(); i++) {
            Part part = parts.get(i).withCommitTimes(CommitTimeRange.at(firstTime + i));
            state.add(part);
            listener.added(part);
        }
    }

    private static void begin(char kind, UUID table, ByteWriter out) {
        out.writeByte(kind);
        out.writeUuid(table);
    }
}
