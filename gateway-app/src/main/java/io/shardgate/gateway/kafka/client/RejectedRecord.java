package io.shardgate.gateway.kafka.client;

import io.shardgate.error.ShardgateException;

/** A Kafka record that cannot be turned into rows of its table, with the reason. */
public record RejectedRecord(FetchedRecord record, ShardgateException reason) {
    @Override
    public String toString() {
        return "The record at offset " + record.offset() + " is unreadable (" + reason.message() + ")";
    }
}
