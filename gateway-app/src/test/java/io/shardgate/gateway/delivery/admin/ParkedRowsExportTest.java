package io.shardgate.gateway.delivery.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.block.Block;
import io.shardgate.block.BlockSource;
import io.shardgate.block.InputBlock;
import io.shardgate.block.OmissionMasks;
import io.shardgate.format.InputContext;
import io.shardgate.format.registry.InputFormat;
import io.shardgate.format.registry.OutputFormat;
import io.shardgate.settings.StatementSettings;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.testkit.RandomBlocks;
import io.shardgate.type.Field;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Instant;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ParkedRowsExportTest {
    @Test
    void everyValueInsertsBackTheSame() throws IOException {
        for (int seed = 0; seed < 300; seed++) {
            assertInsertsBack(
                    new RandomBlocks(new Random(seed)).withBinaryStrings().next());
        }
        assertInsertsBack(new RandomBlocks(new Random(0)).withBinaryStrings().ofEveryType(200));
    }

    @Test
    void soDoTheHourThatRepeatsAndNumbersThatJsonLacks() throws IOException {
        List<Field> fields = List.of(
                new Field("at", SqlParser.type("DateTime('Europe/Berlin')")),
                new Field("ratios", SqlParser.type("Array(Nullable(Float64))")));

        assertInsertsBack(
                read("CSV", fields, "1761438600,\"[nan,NULL,-0]\"\n1761442200,\"[inf,-inf]\"".getBytes(UTF_8)));
    }

    @Test
    void aValueThatTheShardWasToComputeStaysOmitted() throws IOException {
        List<Field> fields =
                List.of(new Field("id", SqlParser.type("UInt8")), new Field("tags", SqlParser.type("Array(UInt8)")));
        Block rows = read("CSV", fields, "1,[]\n2,[]\n3,[]\n4,[4]".getBytes(UTF_8));
        BitSet omitted = new BitSet();
        omitted.set(1, 3);

        assertThat(new String(
                        write(
                                OmissionMasks.attach(new InputBlock(rows, List.of(new BitSet(), omitted))),
                                "JSONEachRow"),
                        UTF_8))
                .isEqualTo("{\"id\":1,\"tags\":[]}\n{\"id\":2}\n{\"id\":3}\n{\"id\":4,\"tags\":[4]}\n");
    }

    private static void assertInsertsBack(Block rows) throws IOException {
        byte[] exported = write(rows, "JSONEachRow");

        assertThat(bytesOf(read("JSONEachRow", rows.fields(), exported)))
                .as(() -> rows.fields() + "\n" + new String(exported, UTF_8))
                .isEqualTo(bytesOf(rows));
    }

    private static byte[] bytesOf(Block rows) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        OutputFormat.named("RowBinary")
                .write(
                        BlockSource.of(rows),
                        out,
                        StatementSettings.DEFAULTS.with(Map.of("output_format_binary_write_json_as_string", "1")));
        return out.toByteArray();
    }

    private static byte[] write(Block rows, String format) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ParkedRowsExport.write(rows, OutputFormat.named(format), out);
        return out.toByteArray();
    }

    private static Block read(String format, List<Field> fields, byte[] body) {
        InputBlock rows = InputFormat.named(format)
                .open(
                        new ByteArrayInputStream(body),
                        fields,
                        StatementSettings.DEFAULTS.with(Map.of("input_format_allow_invalid_utf8", "1")),
                        new InputContext(Instant.EPOCH, null, 1 << 24))
                .read(Integer.MAX_VALUE, Long.MAX_VALUE);
        return rows == null ? Block.empty(fields) : rows.block();
    }
}
