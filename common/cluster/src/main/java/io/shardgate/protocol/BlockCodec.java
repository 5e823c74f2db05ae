package io.shardgate.protocol;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.block.Block;
import io.shardgate.column.Column;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.type.Field;
import java.util.List;

/**
 * Encodes a block as a header, the number of rows, and then each column's values. The header has the number of columns
 * and each column's name, type and, in one variant, ID.
 */
final class BlockCodec {
    /** For query results, and for pieces of version 1. */
    static final BlockCodec WITHOUT_IDS = new BlockCodec(false, ColumnCodecSelector.PLAIN);

    static final BlockCodec WITH_IDS = new BlockCodec(true, ColumnCodecSelector.WITH_DICTIONARIES);

    private final boolean hasIds;
    private final ColumnCodecSelector selector;

    // Headers are cached because all pieces of a table have the same one, and it is as long as a small piece's rows.
    private final LoadingCache<List<Field>, EncodedHeader> encodedHeaders =
            Caffeine.newBuilder().weakKeys().executor(Runnable::run).build(this::writeHeader);
    private final LoadingCache<String, Header> decodedHeaders = Caffeine.newBuilder()
            .maximumWeight(1 << 20)
            .weigher((String text, Header header) -> text.length())
            .executor(Runnable::run)
            .build(this::readHeader);

    private record Header(List<Field> fields, List<ColumnCodec> codecs) {}

    /** It must not refer to the list of fields, which is its weak key. */
    @SuppressWarnings("ArrayRecordComponent")
    private record EncodedHeader(byte[] bytes, List<ColumnCodec> codecs) {}

    private BlockCodec(boolean hasIds, ColumnCodecSelector selector) {
        this.selector = selector;
        this.hasIds = hasIds;
    }

    void write(Block block, ByteWriter out) {
        EncodedHeader header = encodedHeaders.get(block.fields());
        out.writeRaw(header.bytes(), 0, header.bytes().length);
        out.writeVarUInt(block.rows());
        for (int i = 0; i < header.codecs().size(); i++) {
            header.codecs().get(i).write(block.column(i), out);
        }
    }

    Block read(ByteReader in) {
        int start = in.consume(0);
        for (int fields = in.readVarUIntUpTo(in.remaining()); fields > 0; fields--) {
            // Only the header's end is needed here, so the name, the type and the ID are skipped.
            in.consume(in.readVarUInt());
            in.consume(in.readVarUInt());
            readId(in);
        }
        Header header = decodedHeaders.get(new String(in.array(), start, in.consume(0) - start, ISO_8859_1));
        int rows = in.readVarUIntUpTo(in.remaining());
        Column[] columns = new Column[header.fields().size()];
        for (int i = 0; i < columns.length; i++) {
            columns[i] = header.codecs().get(i).read(rows, in);
        }
        return new Block(header.fields(), List.of(columns), rows);
    }

    private EncodedHeader writeHeader(List<Field> fields) {
        ByteWriter out = new ByteWriter();
        out.writeList(fields, field -> {
            out.writeString(field.name());
            out.writeString(field.type().toString());
            if (hasIds) {
                out.writeVarUInt(field.id());
            }
        });
        return new EncodedHeader(out.toBytes(), codecsOf(fields));
    }

    private Header readHeader(String text) {
        ByteReader in = new ByteReader("A block's header", text.getBytes(ISO_8859_1));
        List<Field> fields = Field.intern(
                in.readList(() -> new Field(in.readString(), SqlParser.type(in.readString()), readId(in))));
        return new Header(fields, codecsOf(fields));
    }

    private int readId(ByteReader in) {
        return hasIds ? in.readVarUIntUpTo(Integer.MAX_VALUE) : Field.NO_ID;
    }

    private List<ColumnCodec> codecsOf(List<Field> fields) {
        return fields.stream().map(field -> selector.of(field.type())).toList();
    }
}
