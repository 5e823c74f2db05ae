package io.shardgate.gateway.clickhouse.proxy.relay;

import io.shardgate.binary.ByteWriter;
import io.shardgate.compression.CompressedBlockOutputStream;
import io.shardgate.format.nativeformat.NativeRevision;
import io.shardgate.format.nativeformat.NativeRevision.Feature;
import io.shardgate.settings.ServerVersion;
import io.shardgate.sql.ast.SqlEscapes;
import io.shardgate.tcp.QueryPacket;
import io.shardgate.tcp.QuerySetting;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/**
 * The packets that start a query on a server. They are written anew from what the gateway has read and checked, so that
 * ClickHouse cannot read the client's bytes otherwise.
 */
final class QueryRequest {
    static final String CLIENT_NAME = "Shardgate";

    private static final int QUERY = 1;
    private static final int DATA = 2;
    private static final int INITIAL_QUERY = 1;
    private static final int SECONDARY_QUERY = 2;
    private static final int TCP = 1;
    private static final int COMPRESSED = 1;

    /** The block's info with its usual values, and then no columns and no rows. */
    private static final byte[] EMPTY_BLOCK = {1, 0, 2, -1, -1, -1, -1, 0, 0, 0};

    private final NativeRevision revision;
    private final ByteWriter packets = new ByteWriter();

    private QueryRequest(NativeRevision revision) {
        this.revision = revision;
    }

    /** @param further settings that override the query's */
    static byte[] of(
            QueryPacket query, byte[] statement, List<QuerySetting> further, String user, NativeRevision revision)
            throws IOException {
        QueryRequest request = new QueryRequest(revision);
        request.writeQuery(query, statement, further, user);
        return request.withEmptyBlock();
    }

    private void writeQuery(QueryPacket query, byte[] statement, List<QuerySetting> further, String user) {
        packets.writeVarUInt(QUERY);
        packets.writeString(query.id());
        writeClientInfo(query.isSecondary(), user);
        query.settings().forEach(setting -> setting.writeTo(packets));
        further.forEach(setting -> setting.writeTo(packets));
        packets.writeString("");
        writeZeros(Feature.INTERSERVER_SECRET, 1);
        packets.writeVarUInt(query.stage());
        packets.writeVarUInt(COMPRESSED);
        packets.writeBytes(statement);
        if (revision.has(Feature.PARAMETERS)) {
            query.parameters()
                    .forEach((name, value) ->
                            new QuerySetting(name, value, false, SqlEscapes.quote(value, '\'')).writeTo(packets));
            packets.writeString("");
        }
    }

    private void writeClientInfo(boolean isSecondary, String user) {
        packets.writeByte(isSecondary ? SECONDARY_QUERY : INITIAL_QUERY);
        // The user, the ID and the address of the query that has caused this one.
        List.of(user, "", "0.0.0.0:0").forEach(packets::writeString);
        writeZeros(Feature.QUERY_START_TIME, Long.BYTES);
        packets.writeByte(TCP);
        // The system's user, the host and the program.
        List.of("", "", CLIENT_NAME).forEach(packets::writeString);
        packets.writeVarUInt(ServerVersion.MAJOR);
        packets.writeVarUInt(ServerVersion.MINOR);
        packets.writeVarUInt(revision.number());
        writeZeros(Feature.QUOTA_KEY, 1);
        writeZeros(Feature.DISTRIBUTED_DEPTH, 1);
        packets.writeVarUInt(ServerVersion.PATCH);
        writeZeros(Feature.TRACE_CONTEXT, 1);
        writeZeros(Feature.PARALLEL_REPLICAS, 3);
    }

    /** Leaves the fields of a feature empty, if the revision has them. */
    private void writeZeros(Feature feature, int count) {
        packets.writeRaw(new byte[count], 0, revision.has(feature) ? count : 0);
    }

    private byte[] withEmptyBlock() throws IOException {
        packets.writeVarUInt(DATA);
        packets.writeString("");
        ByteArrayOutputStream request = new ByteArrayOutputStream();
        request.write(packets.array(), 0, packets.size());
        try (OutputStream block = CompressedBlockOutputStream.lz4(request)) {
            block.write(EMPTY_BLOCK);
        }
        return request.toByteArray();
    }
}
