package io.shardgate.format.parquet;

import static io.shardgate.format.parquet.SampleFiles.ORDERS;
import static io.shardgate.format.parquet.SampleFiles.file;
import static io.shardgate.format.parquet.SampleFiles.table;
import static io.shardgate.format.parquet.SampleFiles.withFooter;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.block.Block;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.FileAccess;
import io.shardgate.format.FormatFixture;
import io.shardgate.format.InputContext;
import io.shardgate.format.ReaderInput;
import io.shardgate.format.RowReader;
import io.shardgate.format.registry.InputFormat;
import io.shardgate.format.registry.OutputFormat;
import io.shardgate.settings.RequestLimits;
import io.shardgate.type.Field;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Util;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UntrustedParquetTest {
    private static final byte[] MAGIC = "PAR1".getBytes(UTF_8);
    private static final byte[] PLAIN = file("arrow-orders-pages");

    @ParameterizedTest
    @ValueSource(
            strings = {
                "arrow-orders-pages",
                "arrow-orders-v2-none",
                "arrow-orders-snappy",
                "arrow-orders-brotli",
                "spark-orders-legacy-lz4",
                "duckdb-orders-v2-zstd"
            })
    void aDamagedFileGivesValidRowsOrARefusal(String name) {
        Random random = new Random(name.hashCode());
        byte[] whole = file(name);
        for (int tries = Integer.getInteger("damages", 50); tries > 0; tries--) {
            byte[] damaged = whole.clone();
            for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
                int at = random.nextInt(damaged.length);
                // A run of 0xFF makes a varint claim a huge size.
                int end = Math.min(damaged.length, at + 1 + random.nextInt(4));
                Arrays.fill(damaged, at, end, (byte) (random.nextBoolean() ? 0xFF : random.nextInt()));
            }
            Block read;
            try {
                read = ORDERS.block(damaged);
            } catch (ShardgateException refused) {
                assertThat(refused.isTransient()).as(refused::message).isFalse();
                continue;
            }
            // RowBinary checks every value against its type.
            // A damaged name may have left out one of the Nested arrays.
            List<Field> unrelated = ORDERS.fields().stream()
                    .map(field -> new Field(field.name().replace('.', '_'), field.type()))
                    .toList();
            FormatFixture checking = FormatFixture.of(InputFormat.ROW_BINARY, unrelated);
            assertThat(checking.block(FormatFixture.write("RowBinary", read)).rows())
                    .isEqualTo(120);
        }
    }

    @Test
    void saysWhyDataIsNoWholeFile() {
        assertThat(ORDERS.refusal("").message()).contains("it is empty");
        assertThat(ORDERS.refusal("id,name\n").message()).contains("it begins with 'id,n'");
        assertThat(ORDERS.refusal("PARE....PARE").message()).contains("encryption");
        assertThat(ORDERS.refusal(Arrays.copyOf(PLAIN, 1000)).message()).contains("cut off");
    }

    @ParameterizedTest
    @CsvSource({
        "arrow-orders-snappy, arrow-orders-snappy",
        "arrow-orders-snappy, arrow-empty",
        "arrow-empty, spark-orders-snappy",
        "duckdb-orders-snappy, clickhouse-orders-zstd"
    })
    void refusesSeveralFilesInARow(String first, String second) {
        ByteArrayOutputStream joined = new ByteArrayOutputStream();
        joined.writeBytes(file(first));
        joined.writeBytes(file(second));

        assertThat(table("id UInt32").refusal(joined.toByteArray()).message()).contains("several Parquet files");
    }

    @Test
    void valuesThatLookLikeTheEndOfAFileAreRead() throws IOException {
        FormatFixture text = FormatFixture.of("Values", "site FixedString(4)");
        String rows = "('a\\0\\0\\0'),('\\b\\0\\0\\0'),('PAR1'),('PAR1')";
        byte[] file = FormatFixture.write(
                OutputFormat.named("Parquet"),
                text.block(rows.getBytes(UTF_8)),
                text.with("output_format_parquet_compression_method", "none").settings());
        ByteArrayOutputStream footer = new ByteArrayOutputStream();
        Util.writeFileMetaData(SampleFiles.footerOf(file), footer);

        // The zeros stand for indexes, which make the reader look for an earlier file.
        byte[] indexed =
                SampleFiles.join(Arrays.copyOf(Arrays.copyOf(file, file.length - 8), 1000), footer.toByteArray());

        assertThat(new String(file, ISO_8859_1)).contains("PAR1PAR1");
        assertThat(table("site FixedString(4)").rows(indexed)).isEqualTo(rows);
    }

    @Test
    void checksAPagesChecksum() {
        byte[] file = file("arrow-orders-checksums");
        file[200]++;

        assertThat(ORDERS.refusal(file).message()).contains("column id", "checksum");
    }

    @Test
    void refusesAFooterThatDisagreesWithThePages() throws IOException {
        for (int more : new int[] {-1, 1}) {
            byte[] file = withFooter(PLAIN, footer -> {
                footer.setNum_rows(120 + more).getRow_groups().get(0).setNum_rows(70 + more);
            });
            assertThat(table("tags Array(String)").refusal(file).message()).contains("rows than its row group");
        }
    }

    @Test
    void neverOpensAFileThatTheFooterNames() throws IOException {
        byte[] file = withFooter(PLAIN, footer -> firstChunk(footer).setFile_path("other.parquet"));

        assertThat(ORDERS.refusal(file).message()).contains("columns in other files");
    }

    @Test
    void refusesDeepNesting() {
        assertThat(table("v String").refusal(file("arrow-deep")).code()).isEqualTo(ErrorCode.TOO_DEEP_RECURSION);

        // Each of these bytes begins an unknown field that is a struct.
        byte[] structs = new byte[100_000];
        Arrays.fill(structs, (byte) 0xFC);
        assertThat(ORDERS.refusal(SampleFiles.join(MAGIC, structs)).message()).contains("nested too deeply");
    }

    @Test
    void refusesValuesThatInflatePastTheLimits() {
        byte[] file = file("arrow-inflating");
        assertThat(table("list Array(Int8)").refusal(file).message()).contains("Row 1,", "shardgate.limits.row");

        FormatFixture table = table("v String");
        RowReader reader = InputFormat.PARQUET.open(new ReaderInput(
                new ByteArrayInputStream(file),
                table.fields(),
                0,
                table.settings(),
                table.context(),
                new FileAccess(FileAccess.IN_MEMORY.opener(), 5_000_000)));
        assertThatThrownBy(() -> table.block(reader)).hasMessageContainingAll("Row 50:", "shardgate.limits.body");
    }

    @Test
    void reservesMemoryForAPageBeforeItInflates() {
        FormatFixture table = table("long String");
        LongConsumer budget = bytes -> {
            if (bytes > 600_000) {
                throw ErrorCode.MEMORY_LIMIT_EXCEEDED.exception("No room for " + bytes / 100_000);
            }
        };
        InputContext context =
                new InputContext(FormatFixture.NOW, -1, null, RequestLimits.DEFAULTS, Map.of(), ZoneOffset.UTC, budget);

        assertThat(new FormatFixture(table.format(), table.fields(), table.settings(), context)
                        .refusal(file("spark-types")))
                .hasMessage("No room for 6");
    }

    @ParameterizedTest
    @ValueSource(strings = {"String", "FixedString(16)"})
    void reservesMemoryForTextThatIsParsedIntoLargeArrays(String type) {
        byte[] file = SampleFiles.written("v " + type, "('[''a'',''b'',''c'']'),".repeat(10));
        FormatFixture table = table("v Array(FixedString(65536))");
        AtomicLong reserved = new AtomicLong();
        InputContext context = new InputContext(
                FormatFixture.NOW, -1, null, RequestLimits.DEFAULTS, Map.of(), ZoneOffset.UTC, reserved::set);

        Block read = new FormatFixture(table.format(), table.fields(), table.settings(), context).block(file);

        assertThat(reserved).hasValueGreaterThan(read.byteSize());
    }

    @Test
    void refusesAClaimOfTooManyRowsBeforeReadingAny() throws IOException {
        byte[] file = withFooter(PLAIN, footer -> {
            footer.setNum_rows((1L << 40) + 50).getRow_groups().get(0).setNum_rows(1L << 40);
            firstChunk(footer).getMeta_data().setNum_values(1L << 40);
        });

        assertThat(table("id UInt8").refusal(file).message()).startsWith("Decoded, the Parquet file is larger");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            PLAIN               | 2000000000 | 020000000201 07000000           | shardgate.limits.body
            PLAIN               | 0          | 05000000 ffffffff0f             | past the end of its page
            PLAIN               | 0          | 01000000 03                     | too few values
            PLAIN               | 0          | 020000000202 07000000           | out of range
            DELTA_BINARY_PACKED | 0          | 020000000201 8001 04 ffffffff07 | impossible header
            DELTA_BINARY_PACKED | 0          | 020000000201 8080808004 04 01   | impossible header
            RLE_DICTIONARY      | 0          | 020000000201 01 0200            | dictionary that is missing
            """)
    void checksWhatAPageClaimsBeforeAllocatingIt(Encoding encoding, int claimedSize, String hex, String cause)
            throws IOException {
        byte[] page = HexFormat.of().parseHex(hex.replace(" ", ""));
        ByteArrayOutputStream pages = new ByteArrayOutputStream();
        pages.write(MAGIC);
        Util.writePageHeader(
                new PageHeader(PageType.DATA_PAGE, Math.max(claimedSize, page.length), page.length)
                        .setData_page_header(new DataPageHeader(1, encoding, Encoding.RLE, Encoding.RLE)),
                pages);
        pages.write(page);
        FormatFixture table = FormatFixture.of("Values", "n Nullable(Int32)");
        FileMetaData footer = SampleFiles.footerOf(FormatFixture.write("Parquet", table.block("(7)".getBytes(UTF_8))));
        firstChunk(footer).getMeta_data().setTotal_compressed_size(pages.size() - MAGIC.length);
        ByteArrayOutputStream footerBytes = new ByteArrayOutputStream();
        Util.writeFileMetaData(footer, footerBytes);

        byte[] file = SampleFiles.join(pages.toByteArray(), footerBytes.toByteArray());
        assertThat(table("n Int32").refusal(file).message()).contains(cause);
    }

    private static ColumnChunk firstChunk(FileMetaData footer) {
        return footer.getRow_groups().get(0).getColumns().get(0);
    }
}
