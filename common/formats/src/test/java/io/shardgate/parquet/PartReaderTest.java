package io.shardgate.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.block.Block;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.rowhash.RowHashes;
import io.shardgate.testkit.RandomBlocks;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class PartReaderTest {
    /** Few rows are stored plain, many repeats in a dictionary, and many distinct values as deltas. */
    @Property(tries = 400, seed = "1")
    void readsWhatWasWrittenInEveryEncoding(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        Block distinct = new RandomBlocks(random)
                .withBinaryStrings()
                .withStates()
                .next(1 + random.nextInt(random.nextBoolean() ? 12 : 400));
        int[] rows = random.ints(random.nextInt(600), 0, distinct.rows()).toArray();
        if (random.nextBoolean()) {
            Arrays.sort(rows);
        }

        assertReadsBack(random.nextBoolean() ? distinct : distinct.gather(rows, 0, rows.length));
    }

    @Example
    void readsSeveralRowGroups() throws IOException {
        Random random = new Random(1);
        long[] wide = random.longs(300_000).map(bits -> bits >>> 3).toArray();
        long[] rising = LongStream.range(0, wide.length)
                .map(row -> 4_000_000_000L + row)
                .toArray();

        assertReadsBack(new Block(
                List.of(new Field("wide", SimpleType.UINT64), new Field("rising", SimpleType.UINT32)),
                List.of(new LongColumn(wide), new LongColumn(rising)),
                wide.length));
    }

    /** From a thousand rows on, strings that repeat are joined as a dictionary. */
    @Property(tries = 150, seed = "1")
    void readsJoinedRowsInTheirOrder(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        Block distinct = new RandomBlocks(random)
                .withBinaryStrings()
                .withStates()
                .next(1 + random.nextInt(random.nextBoolean() ? 12 : 1500));
        List<Block> blocks = Stream.generate(() ->
                        random.ints(1 + random.nextInt(900), 0, distinct.rows()).toArray())
                .limit(1 + random.nextInt(5))
                .map(rows -> distinct.gather(rows, 0, rows.length))
                .toList();

        assertJoinedReadsBack(blocks, random);
    }

    @Property(seed = "1")
    void eachRowGroupOfJoinedRowsHasItsOwnDictionary(@ForAll @IntRange(max = 4) int choice) throws IOException {
        int distinct = new int[] {3, 1000, 20_000, 100_000, 100_000_000}[choice];
        Random random = new Random(distinct);
        BytesColumn strings = new BytesColumn(0);
        random.ints(100_000, 0, distinct)
                .forEach(value -> strings.append(value % 2 == 0 ? "" + value : "a longer " + value));
        Block block = new Block(List.of(new Field("text", SimpleType.STRING)), List.of(strings), strings.size());

        assertJoinedReadsBack(List.of(block, block, block), random);
    }

    @Example
    void longRowsThatTheOrderBringsTogetherMakeNoLargeGroup() throws IOException {
        BytesColumn strings = new BytesColumn(0);
        IntStream.range(0, 20_000).forEach(row -> strings.append(row < 200 ? "x".repeat(100_000) : ""));
        Block block = new Block(List.of(new Field("text", SimpleType.STRING)), List.of(strings), strings.size());

        long largestGroupBytes = assertReadsBack(
                block,
                writer -> writer.append(
                        block.dictionaryEncoded(),
                        IntStream.range(0, block.rows()).toArray()));

        assertThat(largestGroupBytes).isBetween(2L << 20, 5L << 20);
    }

    @Example
    void stringsThatRepeatInThePartButNotInARowGroupReadBack() throws IOException {
        BytesColumn strings = new BytesColumn(0);
        IntStream.range(0, 20_000).forEach(row -> strings.append("x".repeat(1000) + row % 5000));
        Block block = new Block(List.of(new Field("text", SimpleType.STRING)), List.of(strings), strings.size());

        assertJoinedReadsBack(List.of(block), new Random(1));
    }

    private interface Contents {
        void appendTo(ParquetWriter writer) throws IOException;
    }

    private static void assertJoinedReadsBack(List<Block> blocks, Random random) throws IOException {
        Block concatenated = Block.concat(blocks).dictionaryEncoded();
        int[] order = IntArrays.shuffle(IntStream.range(0, concatenated.rows()).toArray(), random);

        assertReadsBack(
                Block.concat(blocks).gather(order, 0, order.length), writer -> writer.append(concatenated, order));
    }

    private static void assertReadsBack(Block block) throws IOException {
        assertReadsBack(block, writer -> writer.append(block));
    }

    /** Returns the memory that the largest row group takes. */
    private static long assertReadsBack(Block block, Contents contents) throws IOException {
        Path file = Files.createTempFile(Path.of("target"), "part", ".parquet");
        try (OutputStream out = Files.newOutputStream(file)) {
            ParquetWriter writer = new ParquetWriter(block.fields(), out);
            contents.appendTo(writer);
            writer.finish();
        }
        try (PartReader reader = new PartReader(file)) {
            List<Block> groups =
                    Stream.generate(reader::next).takeWhile(Objects::nonNull).toList();
            Block read = groups.isEmpty() ? Block.empty(block.fields()) : Block.concat(groups);
            assertThat(RowHashes.of(read.columns(), read.rows()).orderedDigest())
                    .as("%d rows of %s", block.rows(), block.fields())
                    .isEqualTo(RowHashes.of(block.columns(), block.rows()).orderedDigest());
            return groups.stream().mapToLong(Block::byteSize).max().orElse(0);
        } finally {
            Files.delete(file);
        }
    }
}
