package io.shardgate.parquet;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.shardgate.binary.LittleEndian;
import io.shardgate.block.Block;
import io.shardgate.block.BlockSource;
import io.shardgate.column.Column;
import io.shardgate.io.DurableFiles;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.type.Field;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;
import org.jspecify.annotations.Nullable;

/**
 * Reads a part into blocks, one for each row group. Merges use it instead of DuckDB, whose JDBC driver allocates
 * an object for every value. It understands only what {@link ParquetWriter} writes, and expects a file whose checksum
 * has been verified.
 */
public final class PartReader implements BlockSource {
    private static final int TAIL_BYTES = 8;

    private final FileChannel file;
    private final IntPredicate wanted;
    private final boolean isReadWhole;
    private final List<Field> fields;
    private final List<LeafColumn> leaves;
    private final Deque<Group> groups = new ArrayDeque<>();

    /** A row group, whose column chunks are contiguous in the file. */
    private record Group(long start, int rows, List<Chunk> chunks) {
        static Group of(RowGroup group) {
            List<ColumnMetaData> chunks =
                    group.getColumns().stream().map(ColumnChunk::getMeta_data).toList();
            ColumnMetaData first = chunks.get(0);
            return new Group(
                    first.isSetDictionary_page_offset()
                            ? first.getDictionary_page_offset()
                            : first.getData_page_offset(),
                    (int) group.getNum_rows(),
                    chunks.stream()
                            .map(chunk -> new Chunk(chunk.getTotal_compressed_size(), chunk.getCodec()))
                            .toList());
        }

        int bytes() {
            return Math.toIntExact(chunks.stream().mapToLong(Chunk::bytes).sum());
        }
    }

    private record Chunk(long bytes, CompressionCodec codec) {}

    public PartReader(Path path) throws IOException {
        this(path, position -> true);
    }

    /** @param wanted chooses the columns to read, by their positions in the file */
    public PartReader(Path path, IntPredicate wanted) throws IOException {
        this.wanted = wanted;
        file = FileChannel.open(path, StandardOpenOption.READ);
        try {
            FileMetaData footer = Util.readFileMetaData(footerOf(file));
            List<Field> stored = fieldsIn(footer, path);
            fields = Field.intern(IntStream.range(0, stored.size())
                    .filter(wanted)
                    .mapToObj(stored::get)
                    .toList());
            isReadWhole = fields.size() == stored.size();
            leaves = ParquetSchema.ofPart(stored).leaves();
            footer.getRow_groups().forEach(group -> groups.add(Group.of(group)));
        } catch (IOException | RuntimeException failure) {
            file.close();
            throw failure;
        }
    }

    /**
     * Says for each of a part's Parquet columns whether it is plain binary, as a String is that is not all UTF-8. Two
     * parts with the same fields have the same Parquet types exactly if these agree.
     */
    public static List<Boolean> binaryLeaves(Path path) throws IOException {
        try (FileChannel file = FileChannel.open(path, StandardOpenOption.READ)) {
            return Util.readFileMetaData(footerOf(file), /* skipRowGroups= */ true).getSchema().stream()
                    .filter(SchemaElement::isSetType)
                    .map(leaf -> leaf.getType() == Type.BYTE_ARRAY && !leaf.isSetConverted_type())
                    .toList();
        }
    }

    /** The columns as the part was written with them. They have no IDs if the part is from release 0.1.0. */
    @Override
    public List<Field> fields() {
        return fields;
    }

    @Override
    public @Nullable Block next() {
        Group group = groups.poll();
        try {
            return group == null ? null : read(group);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    @Override
    public void close() {
        try {
            file.close();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    static FileMetaData readFooter(Path path) throws IOException {
        try (FileChannel file = FileChannel.open(path, StandardOpenOption.READ)) {
            return Util.readFileMetaData(footerOf(file));
        }
    }

    private static InputStream footerOf(FileChannel file) throws IOException {
        long end = file.size() - TAIL_BYTES;
        int length = LittleEndian.readInt(DurableFiles.read(file, end, TAIL_BYTES), 0);
        return new ByteArrayInputStream(DurableFiles.read(file, end - length, length));
    }

    private static List<Field> fieldsIn(FileMetaData footer, Path path) throws IOException {
        // Only a table's own columns have a field_id, and the elements below them have none.
        Map<String, Integer> ids = footer.getSchema().stream()
                .filter(SchemaElement::isSetField_id)
                .collect(toMap(SchemaElement::getName, SchemaElement::getField_id));
        List<KeyValue> metadata = requireNonNullElse(footer.getKey_value_metadata(), List.of());
        if (metadata.isEmpty() || !metadata.get(0).equals(ParquetWriter.formatMetadata())) {
            throw new IOException(path + " is no part, or is in a newer format: " + metadata);
        }
        List<Field> fields = new ArrayList<>();
        for (KeyValue entry : metadata.subList(1, metadata.size())) {
            String name = entry.getKey().substring(ParquetWriter.TYPE_KEY_PREFIX.length());
            fields.add(new Field(name, SqlParser.type(entry.getValue()), ids.getOrDefault(name, Field.NO_ID)));
        }
        return fields;
    }

    private Block read(Group group) throws IOException {
        // One read is the quickest for all the columns, and one for each reads the least for some.
        byte[] whole = isReadWhole ? DurableFiles.read(file, group.start(), group.bytes()) : null;
        int offset = 0;
        Deque<DecodedChunk> decoded = new ArrayDeque<>();
        for (int i = 0; i < leaves.size(); i++) {
            Chunk chunk = group.chunks().get(i);
            int length = Math.toIntExact(chunk.bytes());
            if (wanted.test(leaves.get(i).positions().get(0))) {
                InputStream in = whole == null
                        ? new ByteArrayInputStream(DurableFiles.read(file, group.start() + offset, length))
                        : new ByteArrayInputStream(whole, offset, length);
                decoded.add(DecodedChunk.read(leaves.get(i), chunk.codec(), in));
            }
            offset += length;
        }
        List<Column> columns = new ArrayList<>();
        fields.forEach(field -> columns.add(DecodedChunk.assemble(field.type(), decoded, 0)));
        return new Block(fields, columns, group.rows());
    }
}
