package io.shardgate.insert.blockid;

import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.rowhash.Hash128;
import io.shardgate.schema.column.VirtualColumn;

/** The numbered records that a block's rows came in. */
public interface RecordOrigin {
    /** Names the sequence of records. */
    Hash128 source();

    /** The offset of each row's record, in rising order. */
    LongColumn offsets();

    /** A value for each row. */
    Column column(VirtualColumn column);
}
