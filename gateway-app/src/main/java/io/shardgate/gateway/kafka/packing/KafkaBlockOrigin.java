package io.shardgate.gateway.kafka.packing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.gateway.kafka.client.FetchedRecord;
import io.shardgate.insert.blockid.RecordOrigin;
import io.shardgate.rowhash.Hash128;
import io.shardgate.schema.column.VirtualColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.ToLongFunction;

/**
 * Notes the Kafka record of each row while a block is parsed. It supplies the offsets and the virtual columns, such as
 * {@code _topic} and {@code _key}.
 */
final class KafkaBlockOrigin implements RecordOrigin {
    private final Hash128 source;
    private final List<FetchedRecord> recordOfRow = new ArrayList<>();
    private final LongColumn offsets = new LongColumn();
    private int records;

    KafkaBlockOrigin(UUID source) {
        this.source = new Hash128(source.getMostSignificantBits(), source.getLeastSignificantBits());
    }

    void add(FetchedRecord record, int rows) {
        records += rows > 0 ? 1 : 0;
        for (int row = 0; row < rows; row++) {
            recordOfRow.add(record);
            offsets.append(record.offset());
        }
    }

    /** How many records gave rows. */
    int records() {
        return records;
    }

    @Override
    public Hash128 source() {
        return source;
    }

    @Override
    public LongColumn offsets() {
        return offsets;
    }

    @Override
    public Column column(VirtualColumn column) {
        return switch (column) {
            case TOPIC -> topics();
            case PARTITION -> numbers(FetchedRecord::partition);
            case OFFSET -> offsets;
            case KEY -> keys();
            case TIMESTAMP -> numbers(KafkaBlockOrigin::secondsOf);
            case TIMESTAMP_MS -> numbers(record -> 1000 * secondsOf(record) + Math.max(0, record.timestamp()) % 1000);
        };
    }

    private LongColumn numbers(ToLongFunction<FetchedRecord> value) {
        return new LongColumn(recordOfRow.stream().mapToLong(value).toArray());
    }

    private BytesColumn topics() {
        byte[] name = (recordOfRow.isEmpty() ? "" : recordOfRow.get(0).topic()).getBytes(UTF_8);
        BytesColumn topics = new BytesColumn(0);
        recordOfRow.forEach(record -> topics.append(name, 0, name.length));
        return topics;
    }

    private BytesColumn keys() {
        BytesColumn keys = new BytesColumn(0);
        for (FetchedRecord record : recordOfRow) {
            byte[] key = record.key();
            if (key == null) {
                keys.appendZero();
            } else {
                keys.append(key, 0, key.length);
            }
        }
        return keys;
    }

    /** Returns the record's timestamp in seconds, or zero if it has none. */
    private static long secondsOf(FetchedRecord record) {
        long seconds = Math.max(0, record.timestamp()) / 1000;
        if (seconds >>> Integer.SIZE != 0) {
            throw ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE.exception(
                    "The record's timestamp, " + record.timestamp() + " ms, is after the year 2106");
        }
        return seconds;
    }
}
