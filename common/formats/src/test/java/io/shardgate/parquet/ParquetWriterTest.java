package io.shardgate.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.block.Block;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.column.TupleColumn;
import io.shardgate.settings.StatementSettings;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.text.codec.TextCodecs;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Pins the stored format, as a stock DuckDB sees it. */
class ParquetWriterTest {
    private static Connection duckDb;

    @TempDir
    Path folder;

    @BeforeAll
    static void connect() throws SQLException {
        duckDb = DriverManager.getConnection(
                "jdbc:duckdb:;autoinstall_known_extensions=false;autoload_known_extensions=false");
        try (PreparedStatement inUtc = duckDb.prepareStatement("SET TimeZone = 'UTC'")) {
            inUtc.execute();
        }
    }

    @AfterAll
    static void disconnect() throws SQLException {
        duckDb.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            UInt8                        | 255                                  | UTINYINT                 | 255
            Int16                        | -32768                               | SMALLINT                 | -32768
            UInt32                       | 4294967295                           | UINTEGER                 | 4294967295
            UInt64                       | 18446744073709551615                 | UBIGINT                  | 18446744073709551615
            Float32                      | 0.1                                  | FLOAT                    | 0.1
            Bool                         | true                                 | BOOLEAN                  | true
            Decimal(9, 2)                | -19.99                               | DECIMAL(9,2)             | -19.99
            Decimal(38, 1)               | -12345678901234567890123.5           | DECIMAL(38,1)            | -12345678901234567890123.5
            LowCardinality(String)       | café                                 | VARCHAR                  | café
            Enum8('a' = -1, 'b' = 5)     | b                                    | VARCHAR                  | b
            FixedString(2)               | ab                                   | BLOB                     | ab
            UUID                         | 00112233-4455-6677-8899-aabbccddeeff | UUID                     | 00112233-4455-6677-8899-aabbccddeeff
            IPv4                         | 255.0.0.1                            | UINTEGER                 | 4278190081
            Date32                       | 1900-01-02                           | DATE                     | 1900-01-02
            DateTime('Asia/Tokyo')       | 2025-01-30 09:15:00                  | TIMESTAMP WITH TIME ZONE | 2025-01-30 00:15:00+00
            DateTime64(5)                | 2299-01-01 00:00:00.12345            | TIMESTAMP WITH TIME ZONE | 2299-01-01 00:00:00.12345+00
            DateTime64(7)                | 1970-01-01 00:00:01.5                | BIGINT                   | 15000000
            DateTime64(9)                | 2025-01-30 09:15:00.123456789        | TIMESTAMP_NS             | 2025-01-30 09:15:00.123456789
            Array(Array(Nullable(Int8))) | [[],[1,NULL]]                        | TINYINT[][]              | [[], [1, NULL]]
            Map(String, UInt8)           | {'k':1}                              | MAP(VARCHAR, UTINYINT)   | {k=1}
            Tuple(Int8, Array(String))   | (1,['a'])                            | STRUCT("1" TINYINT, "2" VARCHAR[]) | {'1': 1, '2': [a]}
            Array(Tuple(x Nullable(Int8))) | [(1),(NULL)]                       | STRUCT(x TINYINT)[]      | [{'x': 1}, {'x': NULL}]
            Decimal(50, 2)               | -1.25                                | DOUBLE                   | -1.25
            JSON                         | {}                                   | JSON                     | {}
            """)
    void storesEachTypeAsOtherReadersKnowIt(String typeName, String text, String duckType, String duckText)
            throws Exception {
        DataType type = SqlParser.type(typeName);
        Column column = type.newColumn();
        byte[] bytes = text.getBytes(UTF_8);
        TextCodecs.parser(type, StatementSettings.DEFAULTS).parse(bytes, 0, bytes.length, column);
        Path file = write(new Block(List.of(new Field("v", type)), List.of(column), 1));

        assertThat(ask("SELECT typeof(v) || ' ' || v::VARCHAR FROM read_parquet(?)", file))
                .containsExactly(duckType + " " + duckText);
        assertThat(ask("SELECT decode(key) || ': ' || decode(value) FROM parquet_kv_metadata(?)", file))
                .containsExactly("shardgate.format: 1", "shardgate.type.v: " + typeName);
    }

    @ParameterizedTest
    @CsvSource({
        "DateTime, TIMESTAMP_MILLIS",
        "DateTime64(3), TIMESTAMP_MILLIS",
        "DateTime64(4), TIMESTAMP_MICROS",
        "Array(Nullable(DateTime64(6))), TIMESTAMP_MICROS",
        "DateTime64(9),"
    })
    void givesTimesTheLegacyAnnotationThatTheFormatHas(String typeName, String annotation) throws Exception {
        DataType type = SqlParser.type(typeName);
        Column column = type.newColumn();
        column.appendZero();

        Path file = write(new Block(List.of(new Field("v", type)), List.of(column), 1));

        assertThat(ask("SELECT converted_type FROM parquet_schema(?) WHERE type = 'INT64'", file))
                .containsExactly(annotation);
    }

    @Test
    void choosesEncodingsAndBoundsRowGroups() throws Exception {
        int rows = 140_000;
        LongColumn sorted = new LongColumn(LongStream.range(0, rows).toArray());
        BytesColumn repeated = new BytesColumn(0);
        IntStream.range(0, rows).forEach(row -> repeated.append("kind" + row % 3));
        List<Field> fields = List.of(new Field("n", SimpleType.UINT32), new Field("s", SimpleType.STRING));
        Path file = write(new Block(fields, List.of(sorted, repeated), rows));

        assertThat(ask(
                        "SELECT concat_ws(' ', num_values, stats_min_value, stats_max_value, encodings) FROM parquet_metadata(?)",
                        file))
                .containsExactly(
                        "131072 0 131071 PLAIN, RLE, DELTA_BINARY_PACKED",
                        "131072 kind0 kind2 PLAIN, RLE, RLE_DICTIONARY",
                        "8928 131072 139999 PLAIN, RLE, DELTA_BINARY_PACKED",
                        "8928 kind0 kind2 PLAIN, RLE, RLE_DICTIONARY");
    }

    @Test
    void declaresAsTextOnlyTheLeavesThatAreUtf8InEveryRowGroup() throws Exception {
        int rows = 140_000;
        BytesColumn text = new BytesColumn(0);
        BytesColumn cut = new BytesColumn(0);
        IntStream.range(0, rows).forEach(row -> text.append("é"));
        cut.appendRange(text, 0, rows - 2);
        // Each half of this character is invalid, although the two lie side by side in the column.
        cut.append(text.bytes(), 0, 1);
        cut.append(text.bytes(), 1, 2);
        Field field = new Field("t", SqlParser.type("Tuple(text String, cut String)"));

        Path file = write(new Block(List.of(field), List.of(new TupleColumn(List.of(text, cut))), rows));

        assertThat(ask(
                        "SELECT typeof(t) || hex(max(t.cut)) || hex(min(t.cut)) FROM read_parquet(?) GROUP BY typeof(t)",
                        file))
                .containsExactly("STRUCT(\"text\" VARCHAR, cut BLOB)C3A9A9");
        assertThat(PartReader.binaryLeaves(file)).containsExactly(false, true);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"Int128 | 0", "UInt256 | 0", "JSON | 0", "AggregateFunction(count) | 0", "Decimal256(2) | 1"})
    void writesBoundsOnlyWhereParquetKnowsTheOrder(String typeName, String chunksWithBounds) throws Exception {
        DataType type = SqlParser.type(typeName);
        Column column = type.newColumn();
        type.appendDefault(column);

        Path file = write(new Block(List.of(new Field("v", type)), List.of(column), 1));

        assertThat(ask("SELECT count(stats_min_value) FROM parquet_metadata(?)", file))
                .containsExactly(chunksWithBounds);
    }

    private Path write(Block block) throws IOException {
        Path file = folder.resolve("part.parquet");
        try (FileChannel channel = FileChannel.open(file, CREATE_NEW, WRITE)) {
            ParquetWriter writer = new ParquetWriter(block.fields(), Channels.newOutputStream(channel));
            writer.append(block);
            writer.finish();
            assertThat(channel.isOpen()).isTrue();
        }
        return file;
    }

    private static List<String> ask(String query, Path file) throws SQLException {
        try (PreparedStatement statement = duckDb.prepareStatement(query)) {
            statement.setString(1, file.toString());
            List<String> answers = new ArrayList<>();
            for (ResultSet rows = statement.executeQuery(); rows.next(); ) {
                answers.add(rows.getString(1));
            }
            return answers;
        }
    }
}
