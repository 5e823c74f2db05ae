package io.shardgate.gateway.clickhouse.catalog;

/**
 * A row of {@code system.clusters}.
 *
 * @param port the port of the native protocol, which the gateway uses only to tell servers on one host apart
 * @param isLocal whether it is the server that gave the row
 */
public record ClusterHost(
        int shard,
        int weight,
        boolean internalReplication,
        String host,
        int port,
        String defaultDatabase,
        boolean isLocal) {

    /** The replica's name in the gateway's topology. */
    public String address() {
        return host + ":" + port;
    }

    /** The row as every server with the same configuration gives it. */
    public ClusterHost seenFromElsewhere() {
        return new ClusterHost(shard, weight, internalReplication, host, port, defaultDatabase, false);
    }
}
