package io.shardgate.gateway.clickhouse.delivery.settling;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.gateway.delivery.transport.Destination;
import io.shardgate.rowhash.Hash128;
import io.shardgate.sql.ast.TableName;
import java.time.Instant;
import java.util.List;

/**
 * Where the dedup windows stood just before an insert was first sent. It has nothing that is local to a gateway, so any gateway can use it.
 *
 * @param replica the server that was asked, which gets the first attempt
 * @param session the HTTP session in which every attempt runs
 * @param time that server's clock
 */
public record Baseline(
        Destination destination,
        TableName table,
        String replica,
        long session,
        Instant time,
        List<Position> positions) {

    /** A {@link DedupLog}, with hashes for its names because a Kafka commit has little room. */
    public record Position(long table, long identity, boolean isReplicated, long window, long lastBlock) {
        static Position of(DedupLog log) {
            return new Position(
                    Hash128.of(log.table().database())
                            .combine(log.table().table())
                            .low(),
                    Hash128.of(log.identity()).low(),
                    log.isReplicated(),
                    log.window(),
                    log.lastBlock());
        }
    }

    /** Writes all but the destination and the table. The format that holds a baseline also gives its version. */
    public void write(ByteWriter out) {
        out.writeString(replica);
        out.writeLong(session);
        out.writeVarUInt(time.getEpochSecond());
        out.writeList(positions, position -> {
            out.writeLong(position.table());
            out.writeLong(position.identity());
            out.writeByte(position.isReplicated() ? 1 : 0);
            out.writeVarUInt(position.window());
            out.writeVarUInt(position.lastBlock());
        });
    }

    public static Baseline read(ByteReader in, Destination destination, TableName table) {
        return new Baseline(
                destination,
                table,
                in.readString(),
                in.readLong(),
                Instant.ofEpochSecond(in.readVarUInt()),
                in.readList(() -> new Position(
                        in.readLong(), in.readLong(), in.readByte() != 0, in.readVarUInt(), in.readVarUInt())));
    }

    /** Whether every log is in Keeper, so that another replica would recognise what this one has stored. */
    boolean isReplicated() {
        return !positions.isEmpty() && positions.stream().allMatch(Position::isReplicated);
    }

    /** Where the log stood. One that is newer than the baseline may have got any attempt, so all its inserts count. */
    Position positionOf(DedupLog log) {
        Position now = Position.of(log);
        return positions.stream()
                .filter(each -> each.table() == now.table())
                .findAny()
                .orElse(new Position(now.table(), now.identity(), now.isReplicated(), now.window(), 0));
    }
}
