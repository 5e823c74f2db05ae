package io.shardgate.gateway.kafka.delivery;

import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.kafka.checkpoint.PartitionCheckpoint;
import io.shardgate.gateway.kafka.checkpoint.RangePlan;
import io.shardgate.gateway.kafka.packing.PackedRecords;
import io.shardgate.gateway.kafka.source.KafkaSource;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;

/**
 * A range whose records have all been parsed and routed.
 *
 * @param start the partition's checkpoint before this attempt
 * @param deadLetters copies the record at an offset to the dead-letter topic with a reason, or throws
 * @param warnings takes what the operator must be told
 */
public record PackedRange(
        KafkaSource source,
        PartitionCheckpoint start,
        RangePlan plan,
        PackedRecords records,
        ObjLongConsumer<ShardgateException> deadLetters,
        Consumer<String> warnings) {}
