package io.shardgate.protocol;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.block.Block;
import io.shardgate.mutation.BoundMutation;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.sql.parser.SqlParser;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;

/**
 * A mutation as every shard gets it. A shard's log keeps it in this form until the mutation ends.
 *
 * @param id the same on all shards, each of which begins a mutation of one ID only once
 * @param commands the commands as they were written, for {@code system.mutations}
 */
public record MutationRequest(String id, List<String> commands, BoundMutation mutation) {
    /** It must fit in one entry of a log. */
    public static final int MAX_BYTES = 900_000;

    private static final int VERSION = 1;

    public byte[] encode() {
        ByteWriter out = new ByteWriter();
        out.writeByte(VERSION);
        out.writeString(id);
        out.writeList(commands, out::writeString);
        out.writeList(mutation.commands(), command -> out.writeString(SqlPrinter.print(command)));
        BlockCodec.WITH_IDS.write(Block.empty(mutation.columns()), out);
        BlockCodec.WITHOUT_IDS.write(mutation.constants(), out);
        out.writeLong(ChronoUnit.MICROS.between(Instant.EPOCH, mutation.now()));
        return out.toBytes();
    }

    public static MutationRequest decode(byte[] bytes) {
        ByteReader in = new ByteReader("A mutation", bytes);
        in.readVersion(VERSION);
        return new MutationRequest(
                in.readString(),
                in.readList(in::readString),
                new BoundMutation(
                        in.readList(() -> SqlParser.mutation(in.readString())),
                        BlockCodec.WITH_IDS.read(in).fields(),
                        BlockCodec.WITHOUT_IDS.read(in),
                        Instant.EPOCH.plus(in.readLong(), ChronoUnit.MICROS)));
    }
}
