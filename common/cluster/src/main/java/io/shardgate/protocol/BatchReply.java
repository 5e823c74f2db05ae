package io.shardgate.protocol;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import java.util.List;

/** A node's response to a {@link Batch}, with one outcome for each piece, in the same order. */
public record BatchReply(List<PieceOutcome> outcomes) {
    private static final int VERSION = 1;

    public byte[] encode() {
        ByteWriter out = new ByteWriter();
        out.writeByte(VERSION);

        out.writeList(outcomes, outcome -> write(outcome, out));
        return out.toBytes();
    }

    public static BatchReply decode(byte[] bytes) {
        ByteReader in = new ByteReader("The reply to a batch", bytes);
        in.readVersion(VERSION);
        return new BatchReply(in.readList(() -> read(in)));
    }

    private static void write(PieceOutcome outcome, ByteWriter out) {
        if (outcome instanceof PieceOutcome.Applied applied) {
            out.writeByte('A');
            out.writeVarUInt(applied.storedRows());
            out.writeVarUInt(applied.duplicateRows());
            out.writeByte(applied.conflict() ? 1 : 0);
        } else if (outcome instanceof PieceOutcome.Failure failure) {
            out.writeByte(
                    failure instanceof PieceOutcome.Refused
                            ? 'R'
                            : failure instanceof PieceOutcome.Deferred ? 'D' : 'U');
            FailureCodec.write(failure.reason(), out);
        } else {
            out.writeByte('B');
        }
    }

    private static PieceOutcome read(ByteReader in) {
        return switch (in.readByte()) {
            case 'A' ->
                new PieceOutcome.Applied(
                        in.readVarUIntUpTo(Integer.MAX_VALUE),
                        in.readVarUIntUpTo(Integer.MAX_VALUE),
                        in.readByte() != 0);
            case 'B' -> new PieceOutcome.AppliedBefore();
            case 'R' -> new PieceOutcome.Refused(FailureCodec.read(in));
            case 'D' -> new PieceOutcome.Deferred(FailureCodec.read(in));
            case 'U' -> new PieceOutcome.Unknown(FailureCodec.read(in));
            default -> throw in.damaged("it has an outcome of no known kind");
        };
    }
}
