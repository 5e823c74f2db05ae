package io.shardgate.gateway.clickhouse.proxy.relay;

/** Is told what a statement has written since the server's last report of progress. */
@FunctionalInterface
public interface WriteListener {
    void wrote(long rows, long bytes);
}
