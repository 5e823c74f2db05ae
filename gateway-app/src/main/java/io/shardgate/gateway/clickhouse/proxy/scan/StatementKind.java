package io.shardgate.gateway.clickhouse.proxy.scan;

/** What a statement does, as far as that decides where and how it runs. */
public enum StatementKind {
    /** An insert with data, a command for the queue, or a query of the gateway's system tables. */
    OURS,
    READ,
    INSERT_SELECT,
    /** A {@code SET} or {@code USE}. */
    SESSION,
    /** DDL, and whatever else is not known to be harmless. */
    CHANGE
}
