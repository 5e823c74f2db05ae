package io.shardgate.format.rowbinary;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.block.Block;
import io.shardgate.block.InputBlock;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.FormatFixture;
import io.shardgate.format.InputContext;
import io.shardgate.format.RowReader;
import io.shardgate.format.registry.InputFormat;
import io.shardgate.testkit.RandomBlocks;
import io.shardgate.text.TextBuffer;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** Runs begin after the first 1,024 rows of a body. A reader that is asked for single rows never uses them. */
class ColumnwiseRowReaderTest {
    private static final int BEYOND_THE_START = 1500;

    @Property(tries = 300, seed = "1")
    void runsGiveTheBlocksAndTheErrorThatSingleRowsDo(@ForAll long seed) {
        Random random = new Random(seed);
        Block sent = new RandomBlocks(random).next(BEYOND_THE_START + random.nextInt(2000));
        String format = random.nextBoolean() ? "RowBinary" : "RowBinaryWithNamesAndTypes";
        List<Field> fields = new ArrayList<>(sent.fields());
        if (!format.equals("RowBinary")) {
            fields.set(random.nextInt(fields.size()), new Field("absent", SimpleType.STRING));
        }
        FormatFixture table = FormatFixture.of(InputFormat.named(format), fields);
        byte[] body = damagedOrNot(FormatFixture.write(format, sent), random);
        int maxRows = 1 + random.nextInt(4000);
        int maxBytes = 1 + random.nextInt(300_000);

        assertThat(inBlocks(table.open(new ByteArrayInputStream(body)), maxRows, maxBytes))
                .isEqualTo(rowByRow(table.open(new ByteArrayInputStream(body)), maxRows, maxBytes));
    }

    @Test
    void stringsAreReadWhateverTheirLengthsTake() {
        Map.of("7f", 127, "8001", 128, "ff7f", 16_383, "808001", 16_384, "8100", 1)
                .forEach((prefix, length) -> {
                    byte[] body = hex("00".repeat(BEYOND_THE_START) + prefix + "61".repeat(length) + "0162");
                    assertThat(FormatFixture.of("RowBinary", "v String").rows(body))
                            .isEqualTo("(''),".repeat(BEYOND_THE_START) + "('" + "a".repeat(length) + "'),('b')");
                });
    }

    @Test
    void theFirstBadValueIsNamedThoughALaterRowHasOneInAnEarlierColumn() {
        assertThat(refusal("0000".repeat(BEYOND_THE_START) + "0007" + "0900", "a Bool", "b Bool")
                        .details())
                .containsEntry("row", BEYOND_THE_START + 1L)
                .containsEntry("column", "b");
    }

    @Test
    void aRowPastTheLimitIsRefused() {
        FormatFixture usual = FormatFixture.of("RowBinary", "v String");
        FormatFixture strict = new FormatFixture(
                usual.format(), usual.fields(), usual.settings(), new InputContext(FormatFixture.NOW, null, 10));
        ShardgateException refusal =
                strict.refusal(hex("00".repeat(BEYOND_THE_START) + "09" + "61".repeat(9) + "0a" + "61".repeat(10)));

        assertThat(refusal.code()).isEqualTo(ErrorCode.LIMIT_EXCEEDED);
        assertThat(refusal.details()).containsEntry("row", BEYOND_THE_START + 2L);
    }

    private static ShardgateException refusal(String body, String... columns) {
        return FormatFixture.of("RowBinary", columns).refusal(hex(body));
    }

    private static byte[] hex(String digits) {
        return HexFormat.of().parseHex(digits);
    }

    private static byte[] damagedOrNot(byte[] body, Random random) {
        for (int edits = random.nextInt(3); edits > 0; edits--) {
            body[random.nextInt(body.length / 2, body.length)] = (byte) random.nextInt();
        }
        return random.nextInt(5) == 0 ? Arrays.copyOf(body, random.nextInt(body.length)) : body;
    }

    private static List<List<String>> inBlocks(RowReader reader, int maxRows, int maxBytes) {
        List<List<String>> blocks = new ArrayList<>();
        try {
            for (InputBlock next = reader.read(maxRows, maxBytes);
                    next != null;
                    next = reader.read(maxRows, maxBytes)) {
                blocks.add(rowsOf(next));
            }
        } catch (ShardgateException refused) {
            blocks.add(List.of(refused.message()));
        }
        return blocks;
    }

    private static List<List<String>> rowByRow(RowReader reader, int maxRows, int maxBytes) {
        List<List<String>> blocks = new ArrayList<>();
        List<String> open = new ArrayList<>();
        long bytes = 0;
        try {
            for (InputBlock next = reader.read(1, maxBytes); next != null; next = reader.read(1, maxBytes)) {
                open.addAll(rowsOf(next));
                bytes += next.block().byteSize();
                if (open.size() == maxRows || bytes >= maxBytes) {
                    blocks.add(open);
                    open = new ArrayList<>();
                    bytes = 0;
                }
            }
        } catch (ShardgateException refused) {
            open = List.of(refused.message());
        }
        if (!open.isEmpty()) {
            blocks.add(open);
        }
        return blocks;
    }

    private static List<String> rowsOf(InputBlock input) {
        Block block = input.block();
        List<BinaryValueCodec> codecs = block.fields().stream()
                .map(Field::type)
                .map(BinaryValueCodec::forWriting)
                .toList();
        return IntStream.range(0, block.rows())
                .mapToObj(row -> {
                    TextBuffer text = new TextBuffer();
                    for (int i = 0; i < codecs.size(); i++) {
                        text.append(input.omitted().get(i).get(row) ? 1 : 0);
                        codecs.get(i).print(block.column(i), row, text);
                    }
                    return HexFormat.of().formatHex(text.bytes(), 0, text.end());
                })
                .toList();
    }
}
