package io.shardgate.compression;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.error.ShardgateException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CompressionTest {
    private final MemoryBudget memory = new MemoryBudget(64 << 20);

    @ParameterizedTest
    @EnumSource
    void joinedStreamsReadAsOne(Compression compression) throws IOException {
        byte[] first = text(new Random(1), 300_000);
        byte[] second = text(new Random(2), 5);
        assertThat(decode(compression, join(encode(compression, first), encode(compression, second))))
                .isEqualTo(join(first, second));
    }

    @ParameterizedTest
    @EnumSource
    void aStreamThatIsCutOffOrFollowedByOtherBytesIsRefused(Compression compression) throws IOException {
        byte[] whole = encode(compression, text(new Random(3), 200));
        for (int length = 1; length < whole.length; length++) {
            byte[] part = Arrays.copyOf(whole, length);
            assertThatThrownBy(() -> decode(compression, part)).isInstanceOf(ShardgateException.class);
            assertThatThrownBy(() -> decode(compression, join(whole, part))).isInstanceOf(ShardgateException.class);
        }
        assertThatThrownBy(() -> decode(compression, join(whole, "1,2\n".getBytes(UTF_8))))
                .isInstanceOf(ShardgateException.class);
    }

    @ParameterizedTest
    @EnumSource
    void damageGivesOnlyCataloguedErrors(Compression compression) throws IOException {
        Random random = new Random(4);
        byte[] whole = compression == Compression.LZ4 ? linked() : encode(compression, text(random, 2000));
        int refused = 0;
        for (int i = 0; i < 500; i++) {
            byte[] damaged = whole.clone();
            damaged[random.nextInt(i % 2 == 0 ? 30 : whole.length)] ^= (byte) (1 + random.nextInt(255));
            try {
                decode(compression, damaged);
            } catch (ShardgateException refusal) {
                assertThat(refusal.isTransient()).isFalse();
                refused++;
            }
        }
        assertThat(refused).isPositive();
    }

    @Test
    void blocksAreThoseOfTheJavaClient() throws IOException {
        HexFormat hex = HexFormat.of();
        byte[] sent =
                hex.parseHex("31f02f077cc2203ae46406fe62b339e5901a0000000800000028b52ffd200841000053454c4543542031");
        assertThat(decode(Compression.BLOCKS, sent)).asString().isEqualTo("SELECT 1");
        assertThat(hex.formatHex(encode(Compression.BLOCKS, "1\n".getBytes(UTF_8))))
                .isEqualTo("de79cf087fb635049db816df195b016b820c0000000200000020310a");
    }

    @Test
    void linkedLz4BlocksAreRead() throws IOException {
        assertThat(decode(Compression.LZ4, linked()))
                .asString()
                .isEqualTo("the quick brown fox jumps over the lazy dog\n".repeat(4000));
    }

    @ParameterizedTest
    @EnumSource
    void emptyInputAndEmptyStreamsReadAsNothing(Compression compression) throws IOException {
        byte[] row = "1\n".getBytes(UTF_8);
        byte[] empty = encode(compression, new byte[0]);
        ByteArrayOutputStream streams = new ByteArrayOutputStream();
        for (int i = 0; i < 30_000; i++) {
            streams.write(empty);
        }
        streams.write(encode(compression, row));

        assertThat(decode(compression, new byte[0])).isEmpty();
        assertThat(decode(compression, streams.toByteArray())).isEqualTo(row);
    }

    @Test
    void rowsAfterAnEmptyLz4BlockAreRead() throws IOException {
        byte[] frame =
                HexFormat.of().parseHex("04224d18604082" + "02000080310a" + "0100000000" + "02000080320a" + "00000000");
        assertThat(decode(Compression.LZ4, frame)).asString().isEqualTo("1\n2\n");
    }

    @Test
    void anOverlongGzipHeaderIsRefusedInAnyMember() throws IOException {
        byte[] overlong = join(HexFormat.of().parseHex("1f8b08080000000002ff"), text(new Random(5), 1 << 20));
        for (byte[] body : List.of(overlong, join(encode(Compression.GZIP, new byte[9]), overlong))) {
            assertThatThrownBy(() -> decode(Compression.GZIP, body))
                    .isInstanceOf(ShardgateException.class)
                    .hasMessage("The data is not whole, valid gzip: a header is longer than 262144 bytes");
        }
    }

    @ParameterizedTest
    @EnumSource
    void incompressibleDataReadsBack(Compression compression) throws IOException {
        byte[] noise = new byte[600_000];
        new Random(6).nextBytes(noise);
        byte[] stream = encode(compression, noise);

        assertThat(decode(compression, join(stream, stream))).isEqualTo(join(noise, noise));
    }

    @Test
    void aFileNameInAGzipHeaderIsPassedOver() throws IOException {
        byte[] named = HexFormat.of().parseHex("1f8b08080000000002ff612e6373760033e4020053fc516702000000");
        assertThat(decode(Compression.GZIP, named)).asString().isEqualTo("1\n");
    }

    /** From Python: {@code lz4.frame.compress(text, content_checksum=True)}. */
    private static byte[] linked() throws IOException {
        try (InputStream frame = CompressionTest.class.getResourceAsStream("linked.lz4")) {
            return frame.readAllBytes();
        }
    }

    private byte[] decode(Compression compression, byte[] encoded) throws IOException {
        try (InputStream plain = compression.decompress(new ByteArrayInputStream(encoded), memory)) {
            return plain.readAllBytes();
        }
    }

    private static byte[] encode(Compression compression, byte[] plain) throws IOException {
        ByteArrayOutputStream encoded = new ByteArrayOutputStream();
        try (OutputStream out = compression.compress(encoded)) {
            out.write(plain);
        }
        return encoded.toByteArray();
    }

    private static byte[] text(Random random, int length) {
        byte[] text = new byte[length];
        for (int i = 0; i < length; i++) {
            text[i] = (byte) ('a' + random.nextInt(3));
        }
        return text;
    }

    private static byte[] join(byte[] first, byte[] second) {
        return ByteBuffer.allocate(first.length + second.length)
                .put(first)
                .put(second)
                .array();
    }
}
