package io.shardgate.parquet;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.shardgate.binary.LittleEndian;
import io.shardgate.block.Block;
import io.shardgate.block.BlockSource;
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
import java.util.TreeMap;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Util;
import org.jspecify.annotations.Nullable;

/**
 * Reads a whole part into blocks, one for each row group. Merges use it instead of DuckDB, whose JDBC driver allocates
 * an object for every value. It understands only what {@link ParquetWriter} writes, and expects a file whose checksum
 * has been verified.
 */
public final class PartReader implements BlockSource {
    private static final int TAIL_BYTES = 8;

    private final FileChannel file;
    private final List<Field> fields;
    private final List<LeafColumn> leaves;
    private final Deque<Group> groups = new ArrayDeque<>();

    /** The location of a row group, whose column chunks are contiguous in the file. */
    private record Group(long start, int bytes, int rows, List<CompressionCodec> codecs) {
        static Group of(RowGroup group) {
            List<ColumnMetaData> chunks =
                    group.getColumns().stream().map(ColumnChunk::getMeta_data).toList();
            ColumnMetaData first = chunks.get(0);
            return new Group(
                    first.isSetDictionary_page_offset()
                            ? first.getDictionary_page_offset()
                            : first.getData_page_offset(),
                    Math.toIntExact(chunks.stream()
                            .mapToLong(ColumnMetaData::getTotal_compressed_size)
                            .sum()),
                    (int) group.getNum_rows(),
                    chunks.stream().map(ColumnMetaData::getCodec).toList());
        }
    }

    public PartReader(Path path) throws IOException {
        file = FileChannel.open(path, StandardOpenOption.READ);
        try {
            long end = file.size() - TAIL_BYTES;
            int length = LittleEndian.readInt(DurableFiles.read(file, end, TAIL_BYTES), 0);
            FileMetaData footer =
                    Util.readFileMetaData(new ByteArrayInputStream(DurableFiles.read(file, end - length, length)));
            fields = fieldsIn(footer, path);
            leaves = ParquetSchema.ofPart(fields).leaves();
            footer.getRow_groups().forEach(group -> groups.add(Group.of(group)));
        } catch (IOException | RuntimeException failure) {
            file.close();
            throw failure;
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
        return Field.intern(fields);
    }

    private Block read(Group group) throws IOException {
        InputStream in = new ByteArrayInputStream(DurableFiles.read(file, group.start(), group.bytes()));
        Map<Integer, List<DecodedChunk>> byField = new TreeMap<>();
        for (int i = 0; i < leaves.size(); i++) {
            LeafColumn leaf = leaves.get(i);
            byField.computeIfAbsent(leaf.positions().get(0), field -> new ArrayList<>())
                    .add(DecodedChunk.read(leaf, group.codecs().get(i), in));
        }
        return new Block(
                fields,
                byField.values().stream()
                        .map(chunks -> DecodedChunk.assemble(chunks, 0))
                        .toList(),
                group.rows());
    }
}
