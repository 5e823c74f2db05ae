package io.shardgate.node.state;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The changes that take a table's mutations from begin to end. Those that name no mutation are about the current one. */
public sealed interface MutationChange extends StateChange.OfFormat2 {
    UUID table();

    /** @param store the state, which already has the position, time and schema version of this change's entry */
    void apply(StoreState store, TableState state, PartListener listener);

    void write(ByteWriter out);

    static MutationChange read(ByteReader in) {
        return switch (in.readByte()) {
            case 'b' -> new Begin(in.readUuid(), in.readString(), in.readList(in::readString), in.readBytes());
            case '=' -> new MarkUnchanged(in.readUuid(), in.readList(() -> PartName.read(in)));
            case '+' -> new Stage(PartName.read(in), in.readOptional(() -> Part.read(in)));
            case 'f' -> new Fail(in.readUuid(), Mutation.Failure.read(in));
            case 'c' -> new Complete(in.readUuid());
            case 'k' -> new Kill(in.readUuid(), in.readString());
            case 'q' -> new RaiseQuorum(in.readUuid(), (int) in.readVarUInt());
            default -> throw in.damaged("it has a change of a mutation of no known kind");
        };
    }

    /** Begins a mutation over the parts that the table has now. The record is never compared. */
    @SuppressWarnings("ArrayRecordComponent")
    record Begin(UUID table, String id, List<String> commands, byte[] request) implements MutationChange {
        @Override
        public void apply(StoreState store, TableState state, PartListener listener) {
            state.mutations()
                    .begin(
                            new Mutation(id, commands, store.time(), store.schemaVersion(), Mutation.Status.OPEN, null),
                            request);
        }

        @Override
        public void write(ByteWriter out) {
            begin('b', table, out);
            out.writeString(id);
            out.writeList(commands, out::writeString);
            out.writeBytes(request);
        }
    }

    record MarkUnchanged(UUID table, List<PartName> parts) implements MutationChange {
        @Override
        public void apply(StoreState store, TableState state, PartListener listener) {
            state.mutations().markUnchanged(parts);
        }

        @Override
        public void write(ByteWriter out) {
            begin('=', table, out);
            out.writeList(parts, name -> name.write(out));
        }
    }

    /**
     * Stages the rewritten form of a part, in place of any earlier one.
     *
     * @param output null if no row is left
     */
    record Stage(PartName input, @Nullable Part output) implements MutationChange {
        @Override
        public UUID table() {
            return input.table();
        }

        @Override
        public void apply(StoreState store, TableState state, PartListener listener) {
            state.mutations().stage(input, Optional.ofNullable(output), listener);
        }

        @Override
        public void write(ByteWriter out) {
            out.writeByte('+');
            input.write(out);
            out.writeOptional(output, part -> part.write(out));
        }
    }

    record Fail(UUID table, Mutation.Failure failure) implements MutationChange {
        @Override
        public void apply(StoreState store, TableState state, PartListener listener) {
            state.mutations().fail(failure);
        }

        @Override
        public void write(ByteWriter out) {
            begin('f', table, out);
            failure.write(out);
        }
    }

    /** Swaps in all the staged parts. It names none, so that one small entry does it for any number of them. */
    record Complete(UUID table) implements MutationChange {
        @Override
        public void apply(StoreState store, TableState state, PartListener listener) {
            state.mutations().complete(table, state, store.position(), listener);
        }

        @Override
        public void write(ByteWriter out) {
            begin('c', table, out);
        }
    }

    /** Ends an open mutation without any effect, and forgets the commands of any mutation. */
    record Kill(UUID table, String id) implements MutationChange {
        @Override
        public void apply(StoreState store, TableState state, PartListener listener) {
            state.mutations().kill(id, listener);
        }

        @Override
        public void write(ByteWriter out) {
            begin('k', table, out);
            out.writeString(id);
        }
    }

    /** Records that an insert has asked for more copies of its rows than any before it. */
    record RaiseQuorum(UUID table, int copies) implements MutationChange {
        @Override
        public void apply(StoreState store, TableState state, PartListener listener) {
            state.mutations().raiseQuorum(copies);
        }

        @Override
        public void write(ByteWriter out) {
            begin('q', table, out);
            out.writeVarUInt(copies);
        }
    }

    private static void begin(char kind, UUID table, ByteWriter out) {
        out.writeByte(kind);
        out.writeUuid(table);
    }
}
