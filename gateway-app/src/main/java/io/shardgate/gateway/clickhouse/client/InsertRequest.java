package io.shardgate.gateway.clickhouse.client;

import io.shardgate.io.DurableFiles;
import java.util.Map;
import java.util.TreeMap;

/**
 * An insert as it goes to ClickHouse.
 *
 * @param statement such as {@code INSERT INTO `d`.`t` (`a`) FORMAT Native}
 * @param bytes the body's length as it is sent
 */
public record InsertRequest(
        String statement,
        Map<String, String> settings,
        String queryId,
        BodyCompression compression,
        long bytes,
        DurableFiles.Content body) {

    /** How the body has been compressed. The client only tells ClickHouse so. */
    public enum BodyCompression {
        NONE,
        /** ClickHouse's own checksummed blocks, which it reads with {@code decompress=1}. */
        BLOCKS
    }

    public static InsertRequest of(
            String statement, Map<String, String> settings, String queryId, BodyCompression compression, byte[] body) {
        return new InsertRequest(statement, settings, queryId, compression, body.length, out -> out.write(body));
    }

    public InsertRequest withSetting(String name, String value) {
        Map<String, String> changed = new TreeMap<>(settings);
        changed.put(name, value);
        return new InsertRequest(statement, changed, queryId, compression, bytes, body);
    }
}
