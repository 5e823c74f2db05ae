package io.shardgate.compression;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.binary.ByteWriter;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class Lz4BlocksTest {
    @ParameterizedTest
    @CsvSource({"256, false", "4, true"})
    void compressesLongInputOnlyIfItShrinksWell(int randomBytesIn256, boolean isCompressed) {
        byte[] source = new byte[1 << 20];
        Random random = new Random(1);
        for (int at = 0; at < source.length; at++) {
            // A quarter is always zeros, so that LZ4 would gain something.
            source[at] = at % 256 < randomBytesIn256 && at % 1024 >= 256 ? (byte) random.nextInt() : 0;
        }
        ByteWriter block = new ByteWriter();

        Lz4Blocks.compress(source, source.length, block);

        assertThat(block.size() < source.length).isEqualTo(isCompressed);
        assertThat(block.size()).isLessThanOrEqualTo(Lz4Blocks.maxCompressedLength(source.length));
        assertThat(Lz4Blocks.DECOMPRESSOR.decompress(block.toBytes(), source.length))
                .isEqualTo(source);
    }

    @Test
    void writesABlockThatTheLibraryReadsAtEveryShortLength() {
        byte[] source = new byte[1100];
        new Random(1).nextBytes(source);
        for (int length = 1; length <= source.length; length++) {
            ByteWriter block = new ByteWriter();
            Lz4Blocks.compress(source, length, block);
            assertThat(block.size()).isLessThanOrEqualTo(Lz4Blocks.maxCompressedLength(length));
            assertThat(Lz4Blocks.DECOMPRESSOR.decompress(block.toBytes(), length))
                    .isEqualTo(Arrays.copyOf(source, length));
        }
    }
}
