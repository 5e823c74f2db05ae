package io.shardgate.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.block.Block;
import io.shardgate.block.BlockSource;
import io.shardgate.settings.Settings;
import io.shardgate.type.Field;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.TypeDefinedOrder;
import org.apache.parquet.format.Util;

/**
 * Writes blocks as one Parquet file. Each column of a row group becomes one page, encoded straight from the column's
 * arrays. The writer never closes its stream.
 *
 * <p>Parts are a stored format, so {@link ParquetTypeMapping#PART} may gain types but must never map one differently.
 *
 * <p>Parquet allows only UTF-8 in a STRING. The schema comes last, in the footer, so a column that has had any other
 * bytes by then is declared as plain binary.
 *
 * <p>Why not parquet-java: it takes over three times the CPU, as docs/performance.md shows, and each merge would pay that
 * again. It also brings in Hadoop's jars.
 */
public final class ParquetWriter {
    /** Followed by a column's name, it is the key of that column's type in the footer. */
    static final String TYPE_KEY_PREFIX = "shardgate.type.";

    private static final String FORMAT_VERSION = "1";
    private static final byte[] MAGIC = "PAR1".getBytes(UTF_8);
    public static final int GROUP_ROWS = 1 << 17;
    /** A row group ends at about this size. It is small because a merge holds one group of each input in memory. */
    public static final long GROUP_BYTES = 4 << 20;

    private final List<KeyValue> metadata;
    private final ParquetSchema schema;
    private final OutputStream out;
    private final ColumnChunkWriter chunks;
    private final PageBuffer unwritten = new PageBuffer();
    private final List<RowGroup> groups = new ArrayList<>();
    private final List<Block> pending = new ArrayList<>();
    private int pendingRows;
    private long pendingBytes;
    private long written;
    private long heapBytes;

    /** Creates the writer of a part. Dates, strings and enums get logical types that any Parquet reader understands. */
    public ParquetWriter(List<Field> fields, OutputStream out) {
        this(ParquetSchema.ofPart(fields), compactChunks(), metadataOf(fields), out);
    }

    private ParquetWriter(ParquetSchema schema, ColumnChunkWriter chunks, List<KeyValue> metadata, OutputStream out) {
        this.chunks = chunks;
        this.metadata = metadata;
        this.schema = schema;
        this.out = out;
        unwritten.put(MAGIC, 0, MAGIC.length);
    }

    /**
     * Creates the writer of a temporary file that hands rows to DuckDB. Values are stored as columns hold them: times
     * and enums as numbers, strings and 256-bit decimals as raw bytes, and maps as lists of entries.
     */
    public static ParquetWriter forSpool(List<Field> fields, OutputStream out) {
        return new ParquetWriter(ParquetSchema.ofSpool(fields), compactChunks(), metadataOf(fields), out);
    }

    /** Creates the writer of a query's result, with ClickHouse's logical types and encodings that every reader knows. */
    public static ParquetWriter forResult(List<Field> fields, Settings settings, OutputStream out) {
        ColumnChunkWriter chunks = new ColumnChunkWriter(PageCompressor.of(settings), /* usesDeltas= */ false);
        return new ParquetWriter(ParquetSchema.ofResult(fields, settings), chunks, List.of(), out);
    }

    private static ColumnChunkWriter compactChunks() {
        return new ColumnChunkWriter(new PageCompressor(CompressionCodec.ZSTD), /* usesDeltas= */ true);
    }

    public void appendAll(BlockSource blocks) throws IOException {
        for (Block block = blocks.next(); block != null; block = blocks.next()) {
            append(block);
        }
    }

    public void append(Block block) throws IOException {
        long rowBytes = block.byteSize() / Math.max(1, block.rows()) + 1;
        heapBytes += block.byteSize();
        int from = 0;
        while (from < block.rows()) {
            long room = Math.min(GROUP_ROWS - pendingRows, (GROUP_BYTES - pendingBytes) / rowBytes + 1);
            int rows = (int) Math.min(room, block.rows() - from);
            pending.add(block.slice(from, from + rows));
            pendingRows += rows;
            pendingBytes += rows * rowBytes;
            from += rows;
            // A block that fills half a row group is written at once, since joining it to the next would copy both.
            if (rows == room || rows * rowBytes > GROUP_BYTES / 2) {
                encodePending();
                flush();
            }
        }
    }

    /**
     * Appends the rows in the given order. They are gathered one row group at a time, so they are never all in memory
     * twice.
     */
    public void append(Block rows, int[] order) throws IOException {
        encodePending();
        heapBytes += rows.byteSize();
        long groupCount = Math.max(rows.byteSize() / GROUP_BYTES, order.length / GROUP_ROWS) + 1;
        int groupRows = (int) (order.length / groupCount) + 1;
        for (int from = 0; from < order.length; from += groupRows) {
            encode(rows, order, from, Math.min(order.length, from + groupRows));
        }
    }

    /** Returns how many rows have been appended. */
    public long rows() {
        return pendingRows + groups.stream().mapToLong(RowGroup::getNum_rows).sum();
    }

    /** Returns how much heap the appended rows took. */
    public long heapBytes() {
        return heapBytes;
    }

    /** Writes the remaining rows and the footer. */
    public void finish() throws IOException {
        encodePending();
        ColumnOrder typeOrder = ColumnOrder.TYPE_ORDER(new TypeDefinedOrder());
        FileMetaData footer = new FileMetaData(2, schema.elements(chunks.binaryLeaves()), rows(), groups)
                .setCreated_by("shardgate")
                .setColumn_orders(Collections.nCopies(schema.leaves().size(), typeOrder))
                .setKey_value_metadata(metadata);
        int start = unwritten.size();
        Util.writeFileMetaData(footer, unwritten);
        unwritten.putInt(unwritten.size() - start);
        unwritten.put(MAGIC, 0, MAGIC.length);
        flush();
    }

    static KeyValue formatMetadata() {
        return new KeyValue("shardgate.format").setValue(FORMAT_VERSION);
    }

    /** Release 0.1.0 merges only parts with exactly these entries, so column IDs go into the schema and not here. */
    private static List<KeyValue> metadataOf(List<Field> fields) {
        List<KeyValue> entries = new ArrayList<>();
        entries.add(formatMetadata());
        for (Field field : fields) {
            entries.add(new KeyValue(TYPE_KEY_PREFIX + field.name())
                    .setValue(field.type().toString()));
        }
        return entries;
    }

    private void encodePending() throws IOException {
        if (pendingRows > 0) {
            addGroup(Block.concat(pending));
            pending.clear();
            pendingRows = 0;
            pendingBytes = 0;
        }
    }

    /** Writes a range of the ordered rows as one row group, or halves the range if it holds too many long rows. */
    private void encode(Block rows, int[] order, int from, int to) throws IOException {
        flush();
        if (!encodeIfSmall(rows.gather(order, from, to))) {
            int middle = (from + to) >>> 1;
            encode(rows, order, from, middle);
            encode(rows, order, middle, to);
        }
    }

    private boolean encodeIfSmall(Block group) throws IOException {
        if (group.rows() > 1 && group.byteSize() > GROUP_BYTES + GROUP_BYTES / 4) {
            return false;
        }
        addGroup(group);
        return true;
    }

    private void addGroup(Block group) throws IOException {
        List<ColumnChunk> columns = new ArrayList<>();
        long size = 0;
        for (LeafColumn leaf : schema.leaves()) {
            ColumnMetaData chunk =
                    chunks.write(leaf, leaf.shred(group.column(leaf.positions().get(0))), unwritten, written);
            columns.add(new ColumnChunk(0).setMeta_data(chunk));
            size += chunk.getTotal_uncompressed_size();
        }
        groups.add(new RowGroup(columns, size, group.rows()));
    }

    private void flush() throws IOException {
        out.write(unwritten.array(), 0, unwritten.size());
        written += unwritten.size();
        unwritten.truncate(0);
    }
}
