package io.shardgate.format.parquet.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.binary.LittleEndian;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.SeekableInput;
import io.shardgate.text.ParseErrors;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;

/** A file whose footer has been read. It moves the readers of the chosen leaves from one row group to the next. */
public final class ParquetFile {
    private static final int MAGIC_BYTES = 4;
    private static final int TAIL_BYTES = Integer.BYTES + MAGIC_BYTES;

    private final SeekableInput input;
    private final ReadBudget budget;
    private final long footerStart;
    private final FileMetaData footer;
    private final FileColumn.Struct columns;
    private final Iterator<RowGroup> groups;
    private final List<LeafReader> readers = new ArrayList<>();
    private long rowsLeftInGroup;

    public ParquetFile(SeekableInput input, ReadBudget budget, int maxNesting) throws IOException {
        this.input = input;
        this.budget = budget;
        long footerEnd = input.size() - TAIL_BYTES;
        footerStart = footerEnd - footerLength(input);
        FileErrors.require(footerStart >= MAGIC_BYTES, "its footer is longer than the file");
        footer = BoundedThrift.read(
                new FileMetaData(), "its footer", new FileRange(input, footerStart, footerEnd), budget.newHolding());
        if (footer.isSetEncryption_algorithm()) {
            throw encrypted();
        }
        SchemaParser schema = new SchemaParser(footer.getSchema(), maxNesting, budget.newHolding());
        columns = schema.parse();
        checkRowGroups(schema.leafCount());
        JoinedFiles.refuse(input, footerStart - endOfColumns() + MAGIC_BYTES, budget);
        groups = footer.getRow_groups().iterator();
    }

    public FileColumn.Struct columns() {
        return columns;
    }

    public long rows() {
        return footer.getNum_rows();
    }

    /** Returns a new reader of the leaf. All must be opened before the first row is read. */
    public LeafReader open(FileColumn.Leaf leaf) {
        LeafReader reader = new LeafReader(leaf, budget);
        readers.add(reader);
        return reader;
    }

    /** Refuses the file at once if the footer shows that the open leaves will pass the limit on a body's size. */
    public void checkDecodedSize() {
        // Doubles do not overflow, whatever the footer claims.
        double pages = 0;
        double values = 0;
        for (RowGroup group : footer.getRow_groups()) {
            for (LeafReader reader : readers) {
                FileColumn.Leaf leaf = reader.leaf();
                ColumnMetaData chunk = chunkOf(group, leaf);
                pages += (double) chunk.getTotal_uncompressed_size();
                values += (double) chunk.getNum_values() * (leaf.levels().defined() == 0 ? leaf.width() : 1);
            }
        }
        budget.checkDecodedSize((long) Math.max(pages, values));
    }

    /** Prepares each reader to read one more row. Returns false after the last. */
    public boolean nextRow() {
        while (rowsLeftInGroup == 0) {
            readers.forEach(LeafReader::endChunk);
            if (!groups.hasNext()) {
                return false;
            }
            RowGroup group = groups.next();
            rowsLeftInGroup = group.getNum_rows();
            if (rowsLeftInGroup > 0) {
                readers.forEach(reader -> startChunk(reader, chunkOf(group, reader.leaf())));
            }
        }
        rowsLeftInGroup--;
        return true;
    }

    private void startChunk(LeafReader reader, ColumnMetaData chunk) {
        long start = startOf(chunk);
        long length = chunk.getTotal_compressed_size();
        FileErrors.require(
                start >= MAGIC_BYTES && length >= 0 && length <= footerStart - start, "a column is outside the file");
        reader.startChunk(new FileRange(input, start, start + length), chunk);
    }

    private static long startOf(ColumnMetaData chunk) {
        // Writers mark a missing dictionary with an offset of 0, and an empty data page too.
        long dictionary = chunk.getDictionary_page_offset();
        return dictionary > 0 ? Math.min(dictionary, chunk.getData_page_offset()) : chunk.getData_page_offset();
    }

    /** Only indexes and Bloom filters lie between this position and the footer. */
    private long endOfColumns() {
        return footer.getRow_groups().stream()
                .flatMap(group -> group.getColumns().stream())
                .filter(ColumnChunk::isSetMeta_data)
                .map(ColumnChunk::getMeta_data)
                .mapToLong(chunk -> Math.min(footerStart, startOf(chunk) + chunk.getTotal_compressed_size()))
                .reduce(MAGIC_BYTES, Math::max);
    }

    private static ColumnMetaData chunkOf(RowGroup group, FileColumn.Leaf leaf) {
        ColumnChunk chunk = group.getColumns().get(leaf.index());
        if (chunk.isSetFile_path() && !chunk.getFile_path().isEmpty()) {
            throw FileErrors.unsupported("columns in other files", "Send the files that hold the rows");
        }
        ColumnMetaData metadata = chunk.getMeta_data();
        FileErrors.require(
                metadata != null && metadata.getType() == leaf.element().getType(),
                "a row group does not agree with the schema");
        FileErrors.require(
                metadata.getNum_values() >= group.getNum_rows(), "a column has fewer rows than its row group");
        return metadata;
    }

    private void checkRowGroups(int leaves) {
        long rowsLeft = footer.getNum_rows();
        for (RowGroup group : footer.getRow_groups()) {
            FileErrors.require(group.getColumnsSize() == leaves, "a row group does not agree with the schema");
            FileErrors.require(
                    group.getNum_rows() >= 0 && group.getNum_rows() <= rowsLeft, "its counts of rows do not agree");
            rowsLeft -= group.getNum_rows();
        }
        FileErrors.require(rowsLeft == 0, "its counts of rows do not agree");
    }

    private static long footerLength(SeekableInput input) throws IOException {
        long size = input.size();
        byte[] head = input.read(0, (int) Math.min(size, MAGIC_BYTES));
        if (isMagic(head, "PARE")) {
            throw encrypted();
        } else if (!isMagic(head, "PAR1")) {
            throw ErrorCode.INCORRECT_DATA.exception("The data is not a Parquet file: "
                    + (size == 0
                            ? "it is empty"
                            : "it begins with '" + ParseErrors.excerpt(head, 0, head.length) + "', not PAR1")
                    + ". Check the format's name, and send Content-Encoding if the whole file is compressed");
        }
        FileErrors.require(
                size >= MAGIC_BYTES + TAIL_BYTES && isMagic(input.read(size - MAGIC_BYTES, MAGIC_BYTES), "PAR1"),
                "it does not end with PAR1. It may have been cut off, or sent as text");
        return LittleEndian.readUnsignedInt(input.read(size - TAIL_BYTES, TAIL_BYTES), 0);
    }

    private static boolean isMagic(byte[] bytes, String magic) {
        return Arrays.equals(bytes, magic.getBytes(UTF_8));
    }

    private static ShardgateException encrypted() {
        return FileErrors.unsupported("encryption", "Write the file without it");
    }
}
