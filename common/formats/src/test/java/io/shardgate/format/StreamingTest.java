package io.shardgate.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.block.Block;
import io.shardgate.block.InputBlock;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.registry.InputFormat;
import java.io.ByteArrayInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StreamingTest {
    private static final List<String> FORMATS =
            List.of("JSONEachRow", "JSONCompactEachRow", "CSV", "TSV", "Values", "RowBinary", "Native");

    private final Block block = FormatFixture.of("TSV", "k Int32", "v String")
            .block(IntStream.range(0, 5000)
                    .mapToObj(i -> i + "\t" + "é\"\\\\".repeat(i == 77 ? 50_000 : i % 23) + "\n")
                    .collect(joining())
                    .getBytes(UTF_8));

    @Test
    void blocksCloseAtTheSameRowsInEveryFormatAndChunking() {
        Set<List<Integer>> outcomes = new HashSet<>();
        for (String format : FORMATS) {
            RowReader reader = reading(format).open(new ByteArrayInputStream(FormatFixture.write(format, block)) {
                @Override
                public synchronized int read(byte[] into, int offset, int length) {
                    return super.read(into, offset, Math.min(length, format.length()));
                }
            });
            List<Block> blocks = Stream.generate(() -> reader.read(900, 50_000))
                    .takeWhile(Objects::nonNull)
                    .map(InputBlock::block)
                    .toList();
            assertThat(FormatFixture.write("RowBinary", Block.concat(blocks)))
                    .isEqualTo(FormatFixture.write("RowBinary", block));
            outcomes.add(blocks.stream().map(Block::rows).toList());
        }
        assertThat(outcomes).hasSize(1);
        assertThat(outcomes.iterator().next()).startsWith(78).contains(893);
    }

    @Test
    void failuresOfTheStreamAreNeverSkipped() {
        ShardgateException corrupt = ErrorCode.CANNOT_DECOMPRESS.exception("Corrupt");
        for (String format : FORMATS) {
            FormatFixture lenient = reading(format).with("input_format_allow_errors_num", "100");
            assertThat(lenient.refusal(failing(format, () -> {
                        throw corrupt;
                    })))
                    .isSameAs(corrupt);
            assertThat(lenient.refusal(failing(format, () -> {
                                throw new IOException("Reset");
                            }))
                            .code())
                    .isEqualTo(ErrorCode.CANNOT_READ_ALL_DATA);
        }
    }

    @Test
    void anEndlessRowIsRefusedAtTheLimit() {
        Map.of("JSONEachRow", "{\"v\":\"", "CSV", "1,\"", "TSV", "1\t", "Values", "(1,'")
                .forEach((format, start) -> {
                    ByteArrayInputStream body = new ByteArrayInputStream((start + "x".repeat(3 << 20)).getBytes(UTF_8));
                    assertThat(reading(format).refusal(body).code()).isEqualTo(ErrorCode.LIMIT_EXCEEDED);
                    assertThat(body.available()).isGreaterThan(1 << 20);
                });
    }

    @Test
    void nestingStopsAt64Levels() {
        assertThat(reading("JSONEachRow").rows("{\"k\":1,\"x\":" + "[".repeat(64) + "]".repeat(64) + "}"))
                .isEqualTo("(1,'')");
        assertThat(reading("JSONEachRow")
                        .refusal("{\"v\":" + "[".repeat(100_000))
                        .code())
                .isEqualTo(ErrorCode.TOO_DEEP_RECURSION);
        assertThat(reading("Values").refusal("(".repeat(100_000)).code()).isEqualTo(ErrorCode.TOO_DEEP_RECURSION);
    }

    @Test
    void aFewBytesCannotStandForAHugeArray() {
        assertThat(FormatFixture.of("JSONCompactEachRow", "v Array(FixedString(65536))")
                        .refusal("[[" + "\"\",".repeat(100_000))
                        .code())
                .isEqualTo(ErrorCode.LIMIT_EXCEEDED);
    }

    private FormatFixture reading(String format) {
        return FormatFixture.of(InputFormat.named(format), block.fields());
    }

    private interface Failure {
        int raise() throws IOException;
    }

    private InputStream failing(String format, Failure failure) {
        return new FilterInputStream(new ByteArrayInputStream(FormatFixture.write(format, block), 0, 300_000)) {
            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
                return in.available() > 0 ? in.read(into, offset, length) : failure.raise();
            }
        };
    }
}
