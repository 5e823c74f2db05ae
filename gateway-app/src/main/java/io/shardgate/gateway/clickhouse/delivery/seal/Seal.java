package io.shardgate.gateway.clickhouse.delivery.seal;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.binary.Crc32c;
import io.shardgate.concurrent.TimeAndRandom;
import io.shardgate.gateway.clickhouse.client.InsertRequest;
import io.shardgate.gateway.clickhouse.delivery.settling.Baseline;
import io.shardgate.gateway.delivery.transport.Destination;
import io.shardgate.sql.ast.TableName;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/**
 * One insert, as it was fixed before its first send. With its body it is whole in itself, and it never changes.
 *
 * @param token its {@code insert_deduplication_token} and query ID
 * @param ids what the retry filter needs to know of its pieces
 * @param columns the type of each column of the body, in their order
 * @param bodyChecksum the CRC-32C of the body, which is stored after the seal
 */
public record Seal(
        String token,
        UUID source,
        List<Member> members,
        List<byte[]> ids,
        Baseline baseline,
        Instant sealedAt,
        String statement,
        Map<String, String> settings,
        Map<String, String> columns,
        int bodyChecksum) {

    /**
     * A piece in a seal.
     *
     * @param sealedRows fewer than its rows if some are a producer's retry
     */
    public record Member(long number, UUID insert, int block, int rows, int sealedRows) {}

    public static String newToken() {
        return "shardgate-" + TimeAndRandom.current().newId();
    }

    /** Stands for a seal of which nothing can be read. */
    public static Seal unreadable(String token, Destination destination, TableName table, Instant now) {
        Baseline none = new Baseline(destination, table, destination.replica(), 0, Instant.EPOCH, List.of());
        return new Seal(token, new UUID(0, 0), List.of(), List.of(), none, now, "", Map.of(), Map.of(), 0);
    }

    public int rows() {
        return members.stream().mapToInt(Member::sealedRows).sum();
    }

    /** Returns the piece with this number. A source numbers its pieces in order, and so does a seal. */
    public Optional<Member> member(UUID ofSource, long number) {
        int index = source.equals(ofSource)
                ? Collections.binarySearch(
                        members, new Member(number, source, 0, 0, 0), Comparator.comparingLong(Member::number))
                : -1;
        return index < 0 ? Optional.empty() : Optional.of(members.get(index));
    }

    public InsertRequest request(String underToken, byte[] body) {
        return InsertRequest.of(statement, settings, underToken, InsertRequest.BodyCompression.BLOCKS, body);
    }

    /** Returns the body if these bytes are it. */
    Optional<byte[]> verified(byte[] body) {
        return members.isEmpty() || Crc32c.of(body) != bodyChecksum ? Optional.empty() : Optional.of(body);
    }

    void write(ByteWriter out) {
        out.writeString(token);
        out.writeUuid(source);
        out.writeList(members, member -> {
            out.writeVarUInt(member.number());
            out.writeUuid(member.insert());
            out.writeVarUInt(member.block());
            out.writeVarUInt(member.rows());
            out.writeVarUInt(member.sealedRows());
        });
        out.writeList(ids, out::writeBytes);
        baseline.write(out);
        out.writeLong(sealedAt.toEpochMilli());
        out.writeString(statement);
        out.writeMap(settings, out::writeString, out::writeString);
        out.writeMap(columns, out::writeString, out::writeString);
        out.writeInt(bodyChecksum);
    }

    static Seal read(ByteReader in, Destination destination, TableName table) {
        return new Seal(
                in.readString(),
                in.readUuid(),
                in.readList(() -> new Member(
                        in.readVarUInt(),
                        in.readUuid(),
                        in.readVarUIntUpTo(Integer.MAX_VALUE),
                        in.readVarUIntUpTo(Integer.MAX_VALUE),
                        in.readVarUIntUpTo(Integer.MAX_VALUE))),
                in.readList(in::readBytes),
                Baseline.read(in, destination, table),
                Instant.ofEpochMilli(in.readLong()),
                in.readString(),
                in.readMap(in::readString, in::readString),
                in.readMap(in::readString, in::readString),
                in.readInt());
    }
}
