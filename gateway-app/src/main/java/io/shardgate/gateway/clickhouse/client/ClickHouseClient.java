package io.shardgate.gateway.clickhouse.client;

import io.shardgate.client.NoResponseException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/**
 * Calls one ClickHouse server under the delivery account. Each call is one request, which is never repeated or
 * redirected. It fails in one of three ways:
 *
 * <ul>
 *   <li>{@link NoResponseException} of the kind {@code UNREACHABLE}: the server never saw the request.
 *   <li>{@link NoResponseException} of another kind: the outcome is unknown, and the statement may still be running.
 *       An answer that is not ClickHouse's, such as a proxy's 502, counts as none.
 *   <li>{@link ClickHouseException}: ClickHouse answered with an error. An insert may have stored rows before it.
 * </ul>
 */
public interface ClickHouseClient {
    /**
     * Runs a query with a small result, and gives up after a few seconds.
     *
     * @param server a scheme, host and port, such as {@code http://ch1:8123}
     * @param sql has no {@code FORMAT} clause, and refers to each parameter as {@code {name:Type}}
     * @param parameters strings, numbers, or collections of them for arrays
     */
    default List<Row> query(URI server, String sql, Map<String, ?> parameters)
            throws NoResponseException, ClickHouseException {
        return query(server, sql, parameters, Map.of());
    }

    /** @param settings further arguments of the URL, such as a session's */
    List<Row> query(URI server, String sql, Map<String, ?> parameters, Map<String, String> settings)
            throws NoResponseException, ClickHouseException;

    /**
     * Sends an insert, and returns once ClickHouse has confirmed it.
     *
     * @param shouldCancel is polled while the call waits, and is its only time limit
     */
    void insert(URI server, InsertRequest request, BooleanSupplier shouldCancel)
            throws NoResponseException, ClickHouseException;
}
