package io.shardgate.wire;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import java.util.List;

/** A node's answer to a batch: one outcome for each piece. */
public record BatchReply(List<Outcome> outcomes) {
    private static final int VERSION = 1;

    public byte[] encode() {
        ByteWriter out = new ByteWriter();
        out.writeByte(VERSION);

        out.writeAll(outcomes, outcome -> write(outcome, out));
        return out.toBytes();
    }

    public static BatchReply decode(byte[] bytes) {
        ByteReader in = new ByteReader("The reply to a batch", bytes);
        in.readVersion(VERSION);
        return new BatchReply(in.readAll(() -> read(in)));
    }

    private static void write(Outcome outcome, ByteWriter out) {
        if (outcome instanceof Outcome.Applied applied) {
            out.writeByte('A');
            out.writeCount(applied.storedRows());
            out.writeCount(applied.duplicateRows());
            out.writeByte(applied.conflict() ? 1 : 0);
        } else if (outcome instanceof Outcome.Failure failure) {
            out.writeByte(failure instanceof Outcome.Refused ? 'R' : failure instanceof Outcome.Deferred ? 'D' : 'U');
            FailureCodec.write(failure.reason(), out);
        } else {
            out.writeByte('B');
        }
    }

    private static Outcome read(ByteReader in) {
        return switch (in.readByte()) {
            case 'A' ->
                new Outcome.Applied(
                        in.readCountUpTo(Integer.MAX_VALUE), in.readCountUpTo(Integer.MAX_VALUE), in.readByte() != 0);
            case 'B' -> new Outcome.AppliedBefore();
            case 'R' -> new Outcome.Refused(FailureCodec.read(in));
            case 'D' -> new Outcome.Deferred(FailureCodec.read(in));
            case 'U' -> new Outcome.Unknown(FailureCodec.read(in));
            default -> throw in.damaged("it has an outcome of no known kind");
        };
    }
}
