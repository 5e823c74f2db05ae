package io.shardgate.insert;

import io.shardgate.format.registry.RecordReader;
import io.shardgate.insert.blockid.IdentifiedBlock;
import io.shardgate.insert.blockid.RecordOrigin;

/**
 * An insert of Kafka records. Repeated with the same schema and time, it gives the same rows however the records are
 * grouped into blocks. It holds a reservation in the memory budget until it is closed.
 */
public final class RecordInsert implements AutoCloseable {
    private final Insert insert;
    private final RecordReader reader;
    private final InsertMemory insertMemory;
    /** An upper bound on the memory that the rows of one record take. */
    private final long headroom;

    private final SkippedInputMeters skips;

    RecordInsert(
            Insert insert, RecordReader reader, InsertMemory insertMemory, long headroom, SkippedInputMeters skips) {
        this.headroom = headroom;
        this.insert = insert;
        this.reader = reader;
        this.insertMemory = insertMemory;
        this.skips = skips;
    }

    /** The insert, for its table and settings only. The blocks come from {@link #takeBlock}. */
    public Insert insert() {
        return insert;
    }

    /** Adds all of the record's rows to the block, or throws and adds none. Returns how many there were. */
    public int read(byte[] record) {
        insertMemory.coverGrowthTo(reader.byteSize() + headroom);
        return reader.read(record);
    }

    public boolean isBlockFull() {
        return reader.byteSize() >= BlockSquasher.MAX_BLOCK_BYTES;
    }

    /** Ends the block and fills its defaults. Even if that fails, the next block starts empty. */
    public FilledBlock takeBlock(RecordOrigin origin) {
        return insert.fill(IdentifiedBlock.ofRecords(reader.takeBlock(), origin));
    }

    @Override
    public void close() {
        insertMemory.close();
        skips.count(insert.table().name().toString(), reader.skippedRows(), reader.skippedFields());
    }
}
