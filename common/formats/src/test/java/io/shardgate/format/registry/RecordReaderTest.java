package io.shardgate.format.registry;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.block.Block;
import io.shardgate.block.InputBlock;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.FormatFixture;
import io.shardgate.format.InputContext;
import io.shardgate.settings.StatementSettings;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RecordReaderTest {
    private static final List<Field> FIELDS =
            List.of(new Field("id", SimpleType.UINT8), new Field("text", SimpleType.STRING));

    @Test
    void aRecordThatFailsLeavesNoRowAndNoOpenArray() {
        RecordReader reader = open(InputFormat.JSON_EACH_ROW, 1 << 20);

        assertThat(read(reader, "{\"id\": 1, \"text\": \"a\"}")).isOne();
        assertThatThrownBy(() -> read(reader, "[{\"id\": 2}, {\"id\": 3, \"text\": \"c\"}"))
                .hasMessageContaining("closing ']'");
        assertThatThrownBy(() -> read(reader, "{\"id\": 4} {\"text\": \"cut")).hasMessageContaining("Row 2");
        assertThat(read(reader, "{\"id\": 5, \"text\": \"e\"} {\"id\": 6}")).isEqualTo(2);

        InputBlock block = reader.takeBlock();
        assertThat(rowsOf(block)).containsExactly("1 a", "5 e", "6 ");
        assertThat(block.omitted().get(1).stream()).containsExactly(2);
    }

    @Test
    void aHeaderASeparatorAndAnEncodingHoldOnlyForTheirOwnRecord() {
        RecordReader reader = open(InputFormat.CSV, 1 << 20);

        read(reader, "text;id\na;1");
        read(reader, "2,b");
        reader.read("3,c".getBytes(StandardCharsets.UTF_16));
        read(reader, "4," + "d".repeat(100_000));

        assertThat(rowsOf(reader.takeBlock())).containsExactly("1 a", "2 b", "3 c", "4 " + "d".repeat(100_000));
    }

    @Test
    void readsTheBinaryFormats() {
        RecordReader rowBinary = open(InputFormat.ROW_BINARY, 1 << 20);
        read(rowBinary, "\1\1a");
        assertThatThrownBy(() -> read(rowBinary, "\2\1b\3\5c")).isInstanceOf(ShardgateException.class);
        read(rowBinary, "\4\1d");
        assertThat(rowsOf(rowBinary.takeBlock())).containsExactly("1 a", "4 d");

        RecordReader blocks = open(InputFormat.NATIVE, 1 << 20);
        read(blocks, "\2\1\2id\5UInt8\1\4text\6String\1a");
        read(blocks, "\1\2\2id\5UInt8\2\3");
        InputBlock block = blocks.takeBlock();
        assertThat(rowsOf(block)).containsExactly("1 a", "2 ", "3 ");
        assertThat(block.omitted().get(1).stream()).containsExactly(1, 2);
    }

    @Test
    void theLimitIsOnEachRecord() {
        RecordReader reader = open(InputFormat.JSON_EACH_ROW, 1200);

        assertThat(read(reader, "{}".repeat(100)) + read(reader, "{}".repeat(100)))
                .isEqualTo(200);
        assertThatThrownBy(() -> read(reader, "{}".repeat(101))).hasMessageContaining("The rows of one record");
        assertThat(reader.takeBlock().block().rows()).isEqualTo(200);
    }

    private static RecordReader open(InputFormat format, long maxBytes) {
        return new RecordReader(
                format, FIELDS, StatementSettings.DEFAULTS, new InputContext(Instant.EPOCH, null, 1 << 20), maxBytes);
    }

    private static int read(RecordReader reader, String record) {
        return reader.read(record.getBytes(UTF_8));
    }

    private static List<String> rowsOf(InputBlock input) {
        Block block = input.block();
        return IntStream.range(0, block.rows())
                .mapToObj(row ->
                        ((LongColumn) block.column(0)).get(row) + " " + ((BytesColumn) block.column(1)).getString(row))
                .toList();
    }

    @Test
    void eachRecordHasItsOwnEncodingTitleAndHeader() {
        FormatFixture csv = FormatFixture.of("CSV", "user_id Int32", "name String");
        RecordReader records = new RecordReader(csv.format(), csv.fields(), csv.settings(), csv.context(), 1 << 20);

        assertThat(records.read("Report\nname,User ID\nann,1.0".getBytes(UTF_16)))
                .isOne();
        assertThat(records.read("2,bob".getBytes(UTF_8))).isOne();
        assertThatThrownBy(() -> records.read("3,\nuser_id,name".getBytes(UTF_8)))
                .hasMessageContaining("could be a row");
        assertThatThrownBy(() -> records.read("4,cy".getBytes(UTF_16LE))).hasMessageContaining("NUL");

        assertThat(FormatFixture.write("Values", records.takeBlock().block()))
                .asString(UTF_8)
                .isEqualTo("(1,'ann'),(2,'bob')");
        assertThat(records.skippedRows()).isOne();
    }
}
