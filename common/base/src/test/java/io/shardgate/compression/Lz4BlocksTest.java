package io.shardgate.compression;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.binary.ByteWriter;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class Lz4BlocksTest {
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
