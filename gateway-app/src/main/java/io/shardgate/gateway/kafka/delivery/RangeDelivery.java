package io.shardgate.gateway.kafka.delivery;

import io.shardgate.gateway.kafka.checkpoint.RangePlan;
import io.shardgate.gateway.kafka.source.KafkaSource;
import io.shardgate.schema.Schema;
import io.shardgate.type.Field;
import java.util.List;

/** Stores the ranges of Kafka partitions in the shards exactly once, also when another gateway repeats a range. */
public interface RangeDelivery {
    /**
     * How this gateway parses the records of a range.
     *
     * @param acceptedAt the version of the schema whose constraints apply
     * @param columns the columns to read from the records
     * @param virtualColumns the columns that take the records' metadata, where a table must declare those
     */
    record Reading(Schema schema, long acceptedAt, List<String> columns, List<Field> virtualColumns) {}

    /** Returns how to parse a range, which another gateway may have planned under an earlier schema. */
    Reading readingOf(KafkaSource source, RangePlan plan);

    /** Prepares to send a range. Nothing is sent yet. */
    RangeTransfer begin(PackedRange range);
}
