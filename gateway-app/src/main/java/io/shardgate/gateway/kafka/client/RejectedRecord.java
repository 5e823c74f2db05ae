package io.shardgate.gateway.kafka.client;

import io.shardgate.error.ShardgateException;

/** A record that gives the table no rows, and why. */
public record RejectedRecord(FetchedRecord record, ShardgateException reason) {
    @Override
    public String toString() {
        return "The record at offset " + record.offset() + " is unreadable (" + reason.message() + ")";
    }
}
