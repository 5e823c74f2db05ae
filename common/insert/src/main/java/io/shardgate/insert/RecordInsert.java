package io.shardgate.insert;

import io.shardgate.block.Block;
import io.shardgate.block.InputBlock;
import io.shardgate.column.Column;
import io.shardgate.format.registry.RecordReader;
import io.shardgate.function.cast.InsertCast;
import io.shardgate.insert.blockid.IdentifiedBlock;
import io.shardgate.insert.blockid.RecordOrigin;
import io.shardgate.insert.blockid.RevisedInput;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.column.VirtualColumn;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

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

    /** The local table as it is now, if its columns have changed since the schema that the records are read under. */
    private final @Nullable LocalTable revised;

    RecordInsert(
            Insert insert,
            RecordReader reader,
            InsertMemory insertMemory,
            long headroom,
            SkippedInputMeters skips,
            @Nullable LocalTable revised) {
        this.revised = revised;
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

    /** The first few fields of the records that matched no column. */
    public Set<String> skippedFields() {
        return reader.skippedFields();
    }

    /**
     * Ends the block and fills its defaults. Even if that fails, the next block starts empty.
     *
     * @param declared the table's columns that are named like virtual columns and take their values
     */
    public FilledBlock takeBlock(RecordOrigin origin, List<Field> declared) {
        InputBlock read = reader.takeBlock();
        List<Field> fields = new ArrayList<>(read.block().fields());
        List<Column> columns = new ArrayList<>(read.block().columns());
        List<BitSet> omitted = new ArrayList<>(read.omitted());
        for (Field field : declared) {
            VirtualColumn virtual = VirtualColumn.named(field.name()).orElseThrow();
            fields.add(field);
            columns.add(InsertCast.cast(origin.column(virtual), virtual.field().type(), field.type()));
            omitted.add(new BitSet(0));
        }
        InputBlock input =
                new InputBlock(new Block(fields, columns, read.block().rows()), omitted);
        FilledBlock filled =
                insert.fill(IdentifiedBlock.ofRecords(input, origin), new RevisedInput(input, insert.table()));
        if (revised != null) {
            // No shard can have stored a value that does not fit its new type, and none ever will.
            PieceDefaults.fill(revised, filled.forGateway());
        }
        return filled;
    }

    @Override
    public void close() {
        insertMemory.close();
        skips.count(insert.table().name().toString(), reader.skippedRows(), reader.skippedFields());
    }
}
