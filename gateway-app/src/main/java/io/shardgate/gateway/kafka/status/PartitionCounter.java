package io.shardgate.gateway.kafka.status;

import java.util.Locale;

/** The counters of a partition. Each constant's name gives a metric and a column of {@code system.kafka_consumers}. */
public enum PartitionCounter {
    RECORDS("Records that were read and dealt with"),
    ROWS("Rows that the shards confirmed"),
    DEAD_LETTERS("Unreadable records that were copied to the dead-letter topic"),
    TOMBSTONES("Records without a value, which are skipped"),
    EMPTY_RECORDS("Records whose value holds no rows"),
    LOST_OFFSETS("Offsets that Kafka removed before they were stored"),
    REWOUND_ROWS("Rows that were not stored again after the offsets had gone back");

    private final String description;

    PartitionCounter(String description) {
        this.description = description;
    }

    public String description() {
        return description;
    }

    public String column() {
        return name().toLowerCase(Locale.ROOT);
    }

    public String metric() {
        return "shardgate.kafka." + column().replace('_', '.');
    }
}
