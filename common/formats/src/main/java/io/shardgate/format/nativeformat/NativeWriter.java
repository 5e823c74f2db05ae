package io.shardgate.format.nativeformat;

import io.shardgate.block.Block;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.ColumnDictionary;
import io.shardgate.column.ListColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.column.NullableColumn;
import io.shardgate.column.TupleColumn;
import io.shardgate.format.BlockWriter;
import io.shardgate.format.FormatOutput;
import io.shardgate.format.rowbinary.BinaryPrimitives;
import io.shardgate.format.rowbinary.BinaryTypeSupport;
import io.shardgate.format.rowbinary.BinaryValueCodec;
import io.shardgate.settings.FormatSettings;
import io.shardgate.text.TextBuffer;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/**
 * Writes Native in the layout of one {@link NativeRevision}. Each LowCardinality column of each block has a dictionary of
 * its own.
 */
public final class NativeWriter implements BlockWriter {
    private static final int ROWS_PER_STEP = 128;

    /** Says that the block is no overflow row (field 1) and is in no bucket (field 2). A zero ends the fields. */
    private static final byte[] BLOCK_INFO = {1, 0, 2, -1, -1, -1, -1, 0};

    private final FormatOutput output;
    private final TextBuffer out;
    private final NativeRevision revision;
    private boolean wroteAny;

    public NativeWriter(FormatOutput output) {
        this(output, NativeRevision.PLAIN);
    }

    public NativeWriter(FormatOutput output, NativeRevision revision) {
        BinaryTypeSupport.checkWritable(output, FormatSettings.NATIVE_WRITE_JSON_AS_STRING);
        this.output = output;
        this.revision = revision;
        out = output.buffer();
    }

    @Override
    public void write(Block block) throws IOException {
        // Some clients take an empty block for the end of the result.
        if (block.rows() > 0) {
            writeBlock(block);
        }
    }

    /** Writes one empty block if the result had no rows, so that the client still learns the names and types. */
    @Override
    public void finish() throws IOException {
        if (!wroteAny) {
            writeBlock(Block.empty(output.fields()));
        }
    }

    /** Writes the block even if it has no rows. */
    public void writeBlock(Block block) throws IOException {
        wroteAny = true;
        if (revision.has(NativeRevision.Feature.BLOCK_INFO)) {
            out.append(BLOCK_INFO);
        }
        BinaryPrimitives.writeVarUInt(block.fields().size(), out);
        BinaryPrimitives.writeVarUInt(block.rows(), out);
        for (int i = 0; i < block.fields().size(); i++) {
            Field field = output.fields().get(i);
            DataType type = revision.typeFor(field.type());
            BinaryPrimitives.writeName(field.name(), out);
            BinaryPrimitives.writeName(type.toString(), out);
            if (revision.has(NativeRevision.Feature.CUSTOM_SERIALIZATION)) {
                out.append(0);
            }
            if (block.rows() > 0) {
                for (NativeLayout.Kind kind : NativeLayout.of(type).versioned()) {
                    writeUInt64(
                            kind == NativeLayout.Kind.JSON
                                    ? NativeLayout.JSON_AS_STRING_VERSION
                                    : NativeLayout.DICTIONARY_VERSION);
                }
            }
            writeColumn(type, block.column(i));
        }
    }

    private void writeColumn(DataType type, Column column) throws IOException {
        NativeLayout layout = NativeLayout.of(type);
        switch (layout.kind()) {
            case SCALARS, JSON -> writeScalars(type, column);
            case NULLABLE -> writeNullable(type, (NullableColumn) column);
            case DICTIONARY -> writeLowCardinality(type, column);
            case LISTS -> writeLists(layout.children(), (ListColumn) column);
            case TUPLES -> writeChildren(layout.children(), ((TupleColumn) column).children());
        }
    }

    private void writeScalars(DataType type, Column column) throws IOException {
        BinaryValueCodec codec = BinaryValueCodec.forWriting(type);
        for (int row = 0; row < column.size(); row += ROWS_PER_STEP) {
            codec.printEach(column, row, Math.min(column.size(), row + ROWS_PER_STEP), out);
            output.flushIfFull();
        }
    }

    private void writeNullable(DataType type, NullableColumn column) throws IOException {
        for (int row = 0; row < column.size(); row++) {
            out.append(column.isNull(row) ? 1 : 0);
        }
        writeScalars(type.baseType(), column.values());
    }

    private void writeLists(List<DataType> childTypes, ListColumn lists) throws IOException {
        for (int row = 0; row < lists.size(); row++) {
            writeUInt64(lists.end(row));
        }
        writeChildren(childTypes, lists.children());
    }

    private void writeChildren(List<DataType> types, List<Column> children) throws IOException {
        for (int i = 0; i < types.size(); i++) {
            writeColumn(types.get(i), children.get(i));
        }
    }

    private void writeLowCardinality(DataType type, Column column) throws IOException {
        if (column.size() == 0) {
            return;
        }
        Column dictionary = type.baseType().newColumn();
        long[] positions = buildDictionary(type, column, dictionary);
        int log2Width = dictionary.size() < 1 << 8 ? 0 : dictionary.size() < 1 << 16 ? 1 : 2;
        writeUInt64(NativeLayout.HAS_OWN_DICTIONARY | NativeLayout.REPLACES_DICTIONARY | log2Width);
        writeUInt64(dictionary.size());
        writeColumn(type.baseType(), dictionary);
        writeUInt64(column.size());
        BinaryPrimitives.writeEach(positions, 0, column.size(), 1 << log2Width, out);
    }

    /**
     * Fills the dictionary, and returns each row's position in it. As in ClickHouse, the dictionary starts with the
     * type's default, and before that with a place for NULL if the type is Nullable.
     */
    private static long[] buildDictionary(DataType type, Column column, Column dictionary) {
        BitSet nulls = column instanceof NullableColumn nullable ? nullable.nulls() : new BitSet(0);
        ColumnDictionary distinct =
                ColumnDictionary.of(column instanceof NullableColumn nullable ? nullable.values() : column);
        if (type.isNullable()) {
            type.baseType().appendDefault(dictionary);
        }
        int defaultPosition = dictionary.size();
        type.baseType().appendDefault(dictionary);
        int[] positionsOfCodes = new int[distinct.entries().size()];
        Arrays.fill(positionsOfCodes, -1);
        long[] positions = new long[column.size()];
        for (int row = 0; row < column.size(); row++) {
            int code = distinct.codes()[row];
            if (nulls.get(row)) {
                continue;
            }
            if (positionsOfCodes[code] < 0 && areEqual(distinct.entries(), code, dictionary, defaultPosition)) {
                positionsOfCodes[code] = defaultPosition;
            } else if (positionsOfCodes[code] < 0) {
                positionsOfCodes[code] = dictionary.size();
                dictionary.appendRange(distinct.entries(), code, code + 1);
            }
            positions[row] = positionsOfCodes[code];
        }
        return positions;
    }

    private static boolean areEqual(Column one, int row, Column other, int otherRow) {
        return (one instanceof BytesColumn a && other instanceof BytesColumn b)
                ? Arrays.equals(a.bytes(), a.start(row), a.end(row), b.bytes(), b.start(otherRow), b.end(otherRow))
                : ((LongColumn) one).get(row) == ((LongColumn) other).get(otherRow);
    }

    private void writeUInt64(long value) {
        BinaryPrimitives.write(value, Long.BYTES, out);
    }
}
