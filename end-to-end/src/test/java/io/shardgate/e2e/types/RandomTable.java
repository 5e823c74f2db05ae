package io.shardgate.e2e.types;

import static java.util.stream.Collectors.joining;

import io.shardgate.block.Block;
import io.shardgate.block.BlockSource;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.format.registry.OutputFormat;
import io.shardgate.settings.StatementSettings;
import io.shardgate.testkit.RandomBlocks;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import io.shardgate.type.JsonType;
import io.shardgate.type.SimpleType;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Columns of random nested types, and numbered random rows for them. */
final class RandomTable {
    /** The formats that carry a row's columns and that can be both written and read. */
    static final List<String> FORMATS = List.of(
            "RowBinary",
            "RowBinaryWithNames",
            "RowBinaryWithNamesAndTypes",
            "Native",
            "Values",
            "TabSeparated",
            "TabSeparatedWithNames",
            "TabSeparatedWithNamesAndTypes",
            "CSV",
            "CSVWithNames",
            "CSVWithNamesAndTypes",
            "JSONEachRow",
            "JSONCompactEachRow",
            "JSONCompactEachRowWithNames",
            "JSONCompactEachRowWithNamesAndTypes");

    /** Under these settings every value can be written in every format. */
    static final Map<String, String> SETTINGS = Map.of(
            "output_format_json_quote_denormals",
            "1",
            "allow_suspicious_low_cardinality_types",
            "1",
            "input_format_binary_read_json_as_string",
            "1",
            "output_format_binary_write_json_as_string",
            "1",
            "output_format_native_write_json_as_string",
            "1");

    private static final int COLUMNS = 6;
    private static final int MAX_DEPTH = 3;

    private final RandomBlocks blocks;
    private final List<Field> columns;
    private int rows;

    RandomTable(RandomBlocks blocks) {
        this.blocks = blocks;
        columns = IntStream.range(0, COLUMNS)
                .mapToObj(i -> new Field("c" + i, type()))
                .toList();
    }

    private DataType type() {
        return Stream.generate(() -> blocks.type(MAX_DEPTH))
                .filter(RandomTable::isInClickHouse)
                .findFirst()
                .orElseThrow();
    }

    /** ClickHouse has no LowCardinality of decimals, of DateTime64 or of enums. */
    private static boolean isInClickHouse(DataType type) {
        return !Pattern.compile("LowCardinality\\((Nullable\\()?(Decimal|DateTime64|Enum)")
                .matcher(type.toString())
                .find();
    }

    /** The list for a CREATE TABLE. */
    String definitions() {
        return columns.stream()
                .map(field -> field.name() + " " + field.type())
                .collect(joining(", ", "(id UInt32, ", ")"));
    }

    Block nextRows(int count) {
        Block values = blocks.ofTypes(columns.stream().map(Field::type).toList(), count);
        LongColumn ids = new LongColumn();
        for (int i = 0; i < count; i++) {
            ids.append(rows++);
        }
        return new Block(
                Stream.concat(Stream.of(new Field("id", SimpleType.UINT32)), columns.stream())
                        .toList(),
                Stream.<Column>concat(Stream.of(ids), values.columns().stream()).toList(),
                count);
    }

    static byte[] write(String format, Block block) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try {
            OutputFormat.named(format).write(BlockSource.of(block), bytes, StatementSettings.DEFAULTS.with(SETTINGS));
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        return bytes.toByteArray();
    }

    /** The columns that can be in a sort key or a hash. */
    Stream<String> keyColumns() {
        return columns.stream()
                .filter(field -> field.type().leaves().noneMatch(JsonType.class::isInstance))
                .map(Field::name);
    }
}
