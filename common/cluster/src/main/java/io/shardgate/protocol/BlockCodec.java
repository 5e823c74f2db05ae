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

/** Blocks as bytes: the names and types, the number of rows, then each column. */
final class BlockCodec {
    // Every piece of a table has the same heading, which is as long as a small piece's rows.
    private static final LoadingCache<List<Field>, byte[]> WRITTEN =
            Caffeine.newBuilder().weakKeys().executor(Runnable::run).build(BlockCodec::writeHeading);
    private static final LoadingCache<String, Heading> READ = Caffeine.newBuilder()
            .maximumWeight(1 << 20)
            .weigher((String text, Heading heading) -> text.length())
            .executor(Runnable::run)
            .build(BlockCodec::readHeading);

    /** @param layouts an empty column for each field */
    private record Heading(List<Field> fields, List<Column> layouts) {}

    private BlockCodec() {}

    static void write(Block block, ByteWriter out) {
        byte[] heading = WRITTEN.get(block.fields());
        out.writeRaw(heading, 0, heading.length);
        out.writeVarUInt(block.rows());
        for (Column column : block.columns()) {
            ColumnCodec.write(column, out);
        }
    }

    static Block read(ByteReader in) {
        int start = in.consume(0);
        for (int strings = 2 * in.readVarUIntUpTo(in.remaining()); strings > 0; strings--) {
            in.consume(in.readVarUInt());
        }
        Heading heading = READ.get(new String(in.array(), start, in.consume(0) - start, ISO_8859_1));
        int rows = in.readVarUIntUpTo(in.remaining());
        Column[] columns = new Column[heading.fields().size()];
        for (int i = 0; i < columns.length; i++) {
            columns[i] = ColumnCodec.read(heading.layouts().get(i), rows, in);
        }
        return new Block(heading.fields(), List.of(columns), rows);
    }

    private static byte[] writeHeading(List<Field> fields) {
        ByteWriter out = new ByteWriter();
        out.writeList(fields, field -> {
            out.writeString(field.name());
            out.writeString(field.type().toString());
        });
        return out.toBytes();
    }

    private static Heading readHeading(String text) {
        ByteReader in = new ByteReader("A block's heading", text.getBytes(ISO_8859_1));
        List<Field> fields =
                Field.intern(in.readList(() -> new Field(in.readString(), SqlParser.type(in.readString()))));
        return new Heading(fields, Block.newColumns(fields));
    }
}
