package io.shardgate.query;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.block.Block;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.query.context.Relation;
import io.shardgate.rowhash.Hash128;
import io.shardgate.rowhash.RowHashes;
import io.shardgate.testkit.RandomBlocks;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.lifecycle.AfterContainer;
import net.jqwik.api.lifecycle.BeforeContainer;
import org.apache.commons.io.file.PathUtils;

class PartRoundTripTest {
    private static Path folder;
    private static QueryFixture fixture;

    @BeforeContainer
    static void start() throws IOException {
        folder = Files.createTempDirectory("parts");
        fixture = new QueryFixture(folder);
    }

    @AfterContainer
    static void stop() throws IOException {
        fixture.close();
        PathUtils.deleteDirectory(folder);
    }

    @Property(tries = 25, seed = "1", shrinking = ShrinkingMode.OFF)
    void everyTypeComesBackFromAPart(@ForAll long seed, @ForAll @IntRange(min = 1, max = 700) int rows) {
        Block written = new RandomBlocks(new Random(seed))
                .withBinaryStrings()
                .withStates()
                .ofEveryType(rows);

        assertSame(fixture.query("SELECT * FROM t", Map.of("t", fixture.parts(written, 1))), written);
    }

    @Property(tries = 15, seed = "2", shrinking = ShrinkingMode.OFF)
    void everyTypeComesBackFromDuckDb(@ForAll long seed, @ForAll @IntRange(min = 1, max = 300) int rows) {
        Block written = new RandomBlocks(new Random(seed))
                .withBinaryStrings()
                .withStates()
                .ofEveryType(rows);
        List<Field> fields = new ArrayList<>(written.fields());
        List<Column> columns = new ArrayList<>(written.columns());
        fields.add(new Field("position", SimpleType.UINT32));
        columns.add(new LongColumn(LongStream.range(0, rows).toArray()));
        Block numbered = new Block(fields, columns, rows);

        assertSame(
                fixture.query("SELECT * FROM t ORDER BY position", Map.of("t", new Relation.InMemory(numbered))),
                numbered);
    }

    @Property(tries = 10, seed = "3", shrinking = ShrinkingMode.OFF)
    void statisticsHideNoRow(@ForAll long seed) {
        List<DataType> integers =
                RandomBlocks.SCALAR_TYPES.stream().filter(DataType::isInteger).toList();
        Block written = new RandomBlocks(new Random(seed)).ofTypes(integers, 40);
        Map<String, Relation> tables = Map.of("t", fixture.parts(written, 1));
        String[] firstRow = QueryFixture.lines(written).get(0).split("\t", -1);

        for (int i = 0; i < firstRow.length; i++) {
            String query = "SELECT count() FROM t WHERE c" + i + " >= " + firstRow[i];
            assertSame(fixture.query(query, tables), fixture.query(query, Map.of("t", new Relation.InMemory(written))));
        }
    }

    private static void assertSame(Block read, Block written) {
        assertThat(read.fields()).isEqualTo(written.fields());
        assertThat(read.rows()).isEqualTo(written.rows());
        for (int i = 0; i < written.fields().size(); i++) {
            assertThat(digestOf(read.column(i)))
                    .as("%s", written.fields().get(i))
                    .isEqualTo(digestOf(written.column(i)));
        }
    }

    private static Hash128 digestOf(Column column) {
        return RowHashes.of(List.of(column), column.size()).orderedDigest();
    }
}
