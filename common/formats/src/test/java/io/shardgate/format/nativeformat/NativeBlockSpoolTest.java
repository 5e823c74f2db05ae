package io.shardgate.format.nativeformat;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.block.Block;
import io.shardgate.block.InputBlock;
import io.shardgate.column.LongColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.format.FormatFixture;
import io.shardgate.format.FormatOutput;
import io.shardgate.format.InputContext;
import io.shardgate.format.RowReader;
import io.shardgate.format.registry.InputFormat;
import io.shardgate.io.Spool;
import io.shardgate.testkit.RandomBlocks;
import io.shardgate.text.TextBuffer;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** The way of a connection's blocks through the scanner, the spool and the reader, compared with RowBinary. */
class NativeBlockSpoolTest {
    private static final Path SCRATCH = Path.of("target");

    @Property(tries = 150, seed = "1")
    void blocksOfAnyRevisionArriveWholeAndNothingAfterThemIsRead(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        Block block = new RandomBlocks(random).next();
        NativeRevision revision =
                new NativeRevision(List.of(54032, 54380, 54412, 54460).get(random.nextInt(4)));
        ByteArrayOutputStream sent = new ByteArrayOutputStream();
        sent.writeBytes(write(block, revision));
        sent.writeBytes(write(Block.empty(List.of()), revision));
        WireInput input = new WireInput() {
            private final InputStream bytes = new ByteArrayInputStream(sent.toByteArray());

            @Override
            protected void fill() throws IOException {
                assertThat(bytes.available())
                        .as("bytes that the client has sent")
                        .isPositive();
                byte[] chunk = bytes.readNBytes(1 + random.nextInt(40));
                setChunk(chunk, chunk.length);
            }
        };

        ByteArrayOutputStream plain = new ByteArrayOutputStream();
        NativeBlockScanner scanner = new NativeBlockScanner(revision, block.fields(), sent.size());
        assertThat(scanner.copyBlock(input, plain)).isTrue();
        assertThat(scanner.copyBlock(input, plain)).isFalse();

        assertThat(input.offset()).isEqualTo(sent.size());
        assertSameRows(plain.toByteArray(), block);
    }

    @Property(tries = 150, seed = "2")
    void theSlicesOfABlockHaveItsRows(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        Block block = new RandomBlocks(random).next();
        ByteArrayOutputStream slices = new ByteArrayOutputStream();
        try (Spool spool = new Spool(SCRATCH)) {
            spool.write(write(block, NativeRevision.PLAIN));
            NativeBlockSlicer slicer =
                    new NativeBlockSlicer(spool, 0, (1 + random.nextInt(6)) * NativeBlockSlicer.SLICE_BYTES);
            int count = 0;
            while (slicer.writeNext(slices)) {
                count++;
            }
            assertThat(count).isGreaterThanOrEqualTo(Math.min(2, block.rows()));
        }
        assertSameRows(slices.toByteArray(), block);
    }

    @Property(tries = 150, seed = "5")
    void slicesRepeatNoMoreThanTheBytesThatTheScannerFindsShared(@ForAll long seed) throws IOException {
        Block block = new RandomBlocks(new Random(seed)).next();
        try (Spool spool = new Spool(SCRATCH)) {
            spool.write(write(block, NativeRevision.PLAIN));
            NativeBlockScanner scanner = new NativeBlockScanner(NativeRevision.PLAIN, block.fields(), spool.size());
            scanner.copyBlock(new SpoolInput(spool, 0, new byte[64]), OutputStream.nullOutputStream());
            NativeBlockSlicer slicer = new NativeBlockSlicer(spool, 0, 5 * NativeBlockSlicer.SLICE_BYTES);
            ByteArrayOutputStream slices = new ByteArrayOutputStream();
            long bound = spool.size();
            while (slicer.writeNext(slices)) {
                bound += scanner.sharedBytes() + NativeBlockSpool.COUNTS_BYTES;
            }
            assertThat((long) slices.size()).isLessThanOrEqualTo(bound);
        }
    }

    @Property(tries = 25, seed = "3")
    void rowsAreCutIntoTheSameBlocksAsInRowBinary(@ForAll long seed) {
        Random random = new Random(seed);
        Block few = new RandomBlocks(random).next(20);
        int[] rows = random.ints(4000, 0, few.rows()).toArray();
        Block block = new Block(
                few.fields(),
                few.columns().stream()
                        .map(column -> column.gather(rows, 0, rows.length))
                        .toList(),
                rows.length);
        int maxRows = 200 + random.nextInt(1000);
        long maxBytes = block.byteSize() / (2 + random.nextInt(9));

        assertThat(cut("Native", block, maxRows, maxBytes)).isEqualTo(cut("RowBinary", block, maxRows, maxBytes));
    }

    @Test
    void aBlockThatIsTooLargeToDecodeWholeIsReadInSlices() throws IOException {
        FormatFixture table = FormatFixture.of("Native", "v UInt8");
        long[] values = new Random(4).longs(600_000, 0, 256).toArray();
        Block large = new Block(table.fields(), List.of(new LongColumn(values)), values.length);
        Block small = new Block(table.fields(), List.of(new LongColumn(new long[] {7})), 1);
        assertThat(table.refusal(write(large, NativeRevision.PLAIN)).code()).isEqualTo(ErrorCode.LIMIT_EXCEEDED);

        List<Block> sent = List.of(small, large, large, small);
        try (NativeBlockSpool spool = new NativeBlockSpool(SCRATCH)) {
            for (Block block : sent) {
                spool.output().write(write(block, NativeRevision.PLAIN));
                spool.endBlock(0);
            }
            assertThat(FormatFixture.write("RowBinary", table.block(table.open(spool.open()))))
                    .isEqualTo(FormatFixture.write("RowBinary", Block.concat(sent)));
        }
    }

    private static List<String> cut(String format, Block block, int maxRows, long maxBytes) {
        RowReader reader = InputFormat.named(format)
                .open(
                        new ByteArrayInputStream(FormatFixture.write(format, block)),
                        block.fields(),
                        FormatFixture.SETTINGS,
                        new InputContext(FormatFixture.NOW, null, 16 << 20));
        List<String> blocks = new ArrayList<>();
        for (InputBlock next = reader.read(maxRows, maxBytes); next != null; next = reader.read(maxRows, maxBytes)) {
            blocks.add(next.block().rows() + " rows, " + next.block().byteSize() + " bytes, hash "
                    + Arrays.hashCode(FormatFixture.write("RowBinary", next.block())));
        }
        return blocks;
    }

    private static void assertSameRows(byte[] plain, Block expected) {
        assertThat(FormatFixture.write(
                        "RowBinary",
                        FormatFixture.of(InputFormat.NATIVE, expected.fields()).block(plain)))
                .as("%s", expected.fields())
                .isEqualTo(FormatFixture.write("RowBinary", expected));
    }

    private static byte[] write(Block block, NativeRevision revision) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        FormatOutput output = new FormatOutput(block.fields(), FormatFixture.SETTINGS, new TextBuffer(), bytes);
        new NativeWriter(output, revision).writeBlock(block);
        output.flush();
        return bytes.toByteArray();
    }
}
