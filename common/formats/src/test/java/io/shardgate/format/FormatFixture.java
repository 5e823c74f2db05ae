package io.shardgate.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.block.Block;
import io.shardgate.block.BlockSource;
import io.shardgate.block.InputBlock;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.registry.InputFormat;
import io.shardgate.format.registry.OutputFormat;
import io.shardgate.settings.Settings;
import io.shardgate.settings.StatementSettings;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.type.Field;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assertions;

/** Reads bodies into a table whose columns are written as in SQL, and shows the rows as Values. */
public record FormatFixture(InputFormat format, List<Field> fields, Settings settings, InputContext context) {
    public static final Instant NOW = Instant.parse("2026-03-10T00:00:00Z");
    /** The defaults, except that binary formats have JSON as strings, without which they refuse it. */
    public static final Settings SETTINGS = StatementSettings.DEFAULTS.with(Map.of(
            "input_format_binary_read_json_as_string",
            "1",
            "output_format_binary_write_json_as_string",
            "1",
            "output_format_native_write_json_as_string",
            "1"));

    public static FormatFixture of(String format, String... columns) {
        List<Field> fields = Stream.of(columns)
                .map(column -> column.split(" ", 2))
                .map(parts -> new Field(parts[0], SqlParser.type(parts[1])))
                .toList();
        return of(InputFormat.named(format), fields);
    }

    public static FormatFixture of(InputFormat format, List<Field> fields) {
        return new FormatFixture(format, fields, SETTINGS, new InputContext(NOW, null, 1 << 20));
    }

    public static byte[] write(OutputFormat format, Block block, Settings settings) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try {
            format.write(BlockSource.of(block), bytes, settings);
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        return bytes.toByteArray();
    }

    public static byte[] write(String format, Block block) {
        return write(OutputFormat.named(format), block, SETTINGS);
    }

    public FormatFixture with(String setting, String value) {
        return new FormatFixture(format, fields, settings.with(Map.of(setting, value)), context);
    }

    public FormatFixture declaring(Charset charset) {
        return new FormatFixture(format, fields, settings, new InputContext(NOW, charset, context.maxRowBytes()));
    }

    public RowReader open(InputStream body) {
        return format.open(body, fields, settings, context);
    }

    public RowReader open(String body) {
        return open(new ByteArrayInputStream(body.getBytes(UTF_8)));
    }

    public Block block(RowReader reader) {
        List<Block> blocks = new ArrayList<>(List.of(Block.empty(fields)));
        for (InputBlock next = reader.read(1000, 1 << 20); next != null; next = reader.read(1000, 1 << 20)) {
            blocks.add(next.block());
        }
        return Block.concat(blocks);
    }

    public Block block(byte[] body) {
        return block(open(new ByteArrayInputStream(body)));
    }

    public String rows(RowReader reader) {
        return new String(write("Values", block(reader)), UTF_8);
    }

    public String rows(byte[] body) {
        return rows(open(new ByteArrayInputStream(body)));
    }

    public String rows(String body) {
        return rows(open(body));
    }

    ShardgateException refusal(InputStream body) {
        return Assertions.assertThrows(ShardgateException.class, () -> block(open(body)));
    }

    public ShardgateException refusal(byte[] body) {
        return refusal(new ByteArrayInputStream(body));
    }

    public ShardgateException refusal(String body) {
        return refusal(body.getBytes(UTF_8));
    }
}
