package io.shardgate.gateway.kafka;

import io.shardgate.error.ShardgateException;

/** A record that gives the table no rows, and why. */
record Rejection(HeldRecord record, ShardgateException reason) {
    @Override
    public String toString() {
        return "The record at offset " + record.offset() + " is unreadable (" + reason.message() + ")";
    }
}
