package io.shardgate.schema.column;

import io.shardgate.type.DateTime64Type;
import io.shardgate.type.DateTimeType;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import java.util.Arrays;
import java.util.Optional;

/** Metadata of a row's Kafka record, which a DEFAULT may read. For other rows the values are zero or empty. */
public enum VirtualColumn {
    TOPIC,
    PARTITION,
    OFFSET,
    KEY,
    TIMESTAMP,
    TIMESTAMP_MS;

    public static Optional<VirtualColumn> named(String name) {
        return Arrays.stream(values())
                .filter(column -> column.field().name().equals(name))
                .findAny();
    }

    public Field field() {
        return switch (this) {
            case TOPIC -> new Field("_topic", SimpleType.STRING);
            case PARTITION -> new Field("_partition", SimpleType.UINT64);
            case OFFSET -> new Field("_offset", SimpleType.UINT64);
            case KEY -> new Field("_key", SimpleType.STRING);
            case TIMESTAMP -> new Field("_timestamp", DateTimeType.UTC);
            case TIMESTAMP_MS -> new Field("_timestamp_ms", new DateTime64Type(3, null));
        };
    }
}
