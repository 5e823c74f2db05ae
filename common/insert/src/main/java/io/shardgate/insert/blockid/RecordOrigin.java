package io.shardgate.insert.blockid;

import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.rowhash.Hash128;
import io.shardgate.schema.column.VirtualColumn;

/** The Kafka records from which a block's rows were parsed. */
public interface RecordOrigin {
    /** Identifies the sequence that the records belong to, which is one Kafka partition. */
    Hash128 source();

    /** The offset of each row's record, in rising order. */
    LongColumn offsets();

    /** The value of a virtual column for each row. */
    Column column(VirtualColumn column);
}
