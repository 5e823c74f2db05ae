package io.shardgate.gateway.clickhouse.encoding;

import io.shardgate.gateway.clickhouse.catalog.ServerCatalog;
import io.shardgate.gateway.clickhouse.client.InsertRequest;
import io.shardgate.settings.InsertSettings;
import io.shardgate.type.Field;
import java.util.List;
import java.util.Map;

/**
 * An insert that lacks only its token. Sending it again needs nothing but these values.
 *
 * @param settings some servers lack some of them, which {@link #request} leaves out
 * @param body compressed as ClickHouse's own blocks
 */
@SuppressWarnings("ArrayRecordComponent")
public record EncodedInsert(
        String statement, Map<String, String> settings, List<Field> fields, long rows, byte[] body) {
    /** The request for one server. The token is also its query ID, so a try that still runs there refuses the next. */
    public InsertRequest request(String token, ServerCatalog server) {
        Map<String, String> sent = server.supported(settings);
        sent.put(InsertSettings.TOKEN.name(), token);
        return InsertRequest.of(statement, sent, token, InsertRequest.BodyCompression.BLOCKS, body);
    }
}
