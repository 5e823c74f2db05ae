package io.shardgate.insert;

import io.shardgate.format.registry.RecordReader;
import io.shardgate.insert.blockid.IdentifiedBlock;
import io.shardgate.insert.blockid.RecordOrigin;

/**
 * An insert of numbered records, which gives the same rows whenever it is repeated with the same schema and time,
 * however the records are grouped. It holds its share of the memory budget until it is closed.
 */
public final class RecordInsert implements AutoCloseable {
    private final Insert insert;
    private final RecordReader reader;
    private final InsertMemory insertMemory;
    /** The most that the rows of one record could take. */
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

    /** The table and the settings. Its blocks come from {@link #takeBlock}. */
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
