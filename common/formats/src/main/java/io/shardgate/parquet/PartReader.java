package io.shardgate.parquet;

import io.shardgate.binary.LittleEndian;
import io.shardgate.block.Block;
import io.shardgate.block.BlockSource;
import io.shardgate.io.DurableFiles;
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
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Util;
import org.jspecify.annotations.Nullable;

/**
 * Reads a whole part into columns, a row group at a time, for merges: DuckDB's driver makes an object of every value.
 * It knows only what {@link ParquetWriter} writes, and trusts a file that has passed its checksum.
 */
public final class PartReader implements BlockSource {
    private static final int TAIL_BYTES = 8;

    private final FileChannel file;
    private final List<Field> fields;
    private final List<LeafColumn> leaves;
    private final Deque<Group> groups = new ArrayDeque<>();

    /** Its chunks lie end to end. */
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

    /** @param fields all that the part was written with */
    public PartReader(Path path, List<Field> fields) throws IOException {
        this.fields = fields;
        leaves = ParquetSchema.ofPart(fields).leaves();
        file = FileChannel.open(path, StandardOpenOption.READ);
        try {
            long end = file.size() - TAIL_BYTES;
            int length = LittleEndian.readInt(DurableFiles.read(file, end, TAIL_BYTES), 0);
            FileMetaData footer =
                    Util.readFileMetaData(new ByteArrayInputStream(DurableFiles.read(file, end - length, length)));
            if (!footer.getKey_value_metadata().equals(ParquetWriter.metadataOf(fields))) {
                throw new IOException(
                        path + " is in a newer format or has other columns: " + footer.getKey_value_metadata());
            }
            footer.getRow_groups().forEach(group -> groups.add(Group.of(group)));
        } catch (IOException | RuntimeException failure) {
            file.close();
            throw failure;
        }
    }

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
