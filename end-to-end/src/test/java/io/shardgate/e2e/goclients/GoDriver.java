package io.shardgate.e2e.goclients;

import io.shardgate.compression.Compression;
import io.shardgate.local.ClusterMember;
import io.shardgate.testkit.tcp.Answer;
import io.shardgate.testkit.tcp.ClientPackets.Method;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Sends the requests that clickhouse-go sends, and reads the replies as it does. */
interface GoDriver extends AutoCloseable {
    int REVISION = 54460;

    enum Transport {
        TCP,
        TCP_LZ4,
        TCP_ZSTD,
        HTTP,
        HTTP_LZ4,
        HTTP_GZIP;

        /** Says hello and pings. The driver sends the settings with every request. */
        GoDriver connect(ClusterMember server, String database, Map<String, String> settings) throws IOException {
            return switch (this) {
                case TCP -> new TcpDriver(server.tcpPort(), Method.NONE, database, settings);
                case TCP_LZ4 -> new TcpDriver(server.tcpPort(), Method.LZ4, database, settings);
                case TCP_ZSTD -> new TcpDriver(server.tcpPort(), Method.ZSTD, database, settings);
                case HTTP -> new HttpDriver(server.url(), null, database, settings);
                case HTTP_LZ4 -> new HttpDriver(server.url(), Compression.BLOCKS, database, settings);
                case HTTP_GZIP -> new HttpDriver(server.url(), Compression.GZIP, database, settings);
            };
        }
    }

    /** @param options further settings, and the parameters as {@code param_NAME} */
    Answer send(String sql, Map<String, String> options) throws IOException;

    /** Asks the server for the types of the columns, and sends the rows in them. */
    Answer sendBatch(String table, List<String> columns, List<? extends List<?>> rows) throws IOException;

    default List<String> query(String sql) throws IOException {
        return send(sql, Map.of()).orThrow().rows();
    }

    @Override
    void close() throws IOException;

    /** The driver cuts the producer's statement off before VALUES, and keeps its line breaks. */
    static String insertInto(String table, List<String> columns) {
        String list = columns.isEmpty() ? "" : " (\n    " + String.join(",\n    ", columns) + "\n)";
        return "INSERT INTO " + table + list + " FORMAT Native";
    }
}
