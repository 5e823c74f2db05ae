package io.shardgate.e2e.goclients;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.testkit.tcp.Answer;
import io.shardgate.testkit.tcp.ClientPackets;
import io.shardgate.testkit.tcp.NativeClient;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** clickhouse-go over the native protocol. */
final class TcpDriver implements GoDriver {
    private final NativeClient client;
    private final Map<String, String> settings;

    TcpDriver(int port, ClientPackets.Method compression, String database, Map<String, String> settings)
            throws IOException {
        this.settings = settings;
        client = NativeClient.connect(port, new ClientPackets(REVISION, compression), database);
        assertThat(client.send(ClientPackets.PING).readUntil("Pong").packets()).containsExactly("Pong");
    }

    @Override
    public Answer send(String sql, Map<String, String> options) throws IOException {
        Map<String, String> all = new HashMap<>(settings);
        all.putAll(options);
        return client.query(sql, all);
    }

    @Override
    public Answer sendBatch(String table, List<String> columns, List<? extends List<?>> rows) throws IOException {
        Answer header = client.beginInsert(GoDriver.insertInto(table, columns), settings);
        if (header.code() != 0) {
            return header;
        }
        if (!columns.isEmpty()) {
            assertThat(header.columns()).map(column -> column.split(" ", 2)[0]).isEqualTo(columns);
        }
        return client.send(client.packets().rows(header.columns(), rows))
                .send(client.packets().endOfData())
                .readUntil("EndOfStream");
    }

    @Override
    public void close() throws IOException {
        client.close();
    }
}
