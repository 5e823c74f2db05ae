package io.shardgate.collapse;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.block.Block;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.sort.SortKeys;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A row is written as its key, its value and its sign or is_deleted. The expected rows are ClickHouse 26.7's. */
class CollapseRulesTest {
    private static final Field KEY = new Field("k", SimpleType.UINT8);
    private static final Field VALUE = new Field("v", SimpleType.UINT32);
    private static final Field SIGN = new Field("s", SimpleType.INT8);
    private static final List<Field> FIELDS = List.of(KEY, VALUE, SIGN);

    private static final CollapseRule COLLAPSING = new CollapsingRule(SIGN);
    private static final CollapseRule VERSIONED = new VersionedCollapsingRule(SIGN, KEY);
    private static final CollapseRule REPLACING = new ReplacingRule(VALUE, new Field("s", SimpleType.UINT8));

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1 1 -1, 1 2 1                 | 1 1 -1, 1 2 1 | 1 2 1
            1 1 1, 1 1 -1                 | ''            | ''
            1 1 1, 1 2 1                  | 1 2 1         | 1 2 1
            1 1 -1, 1 2 -1                | 1 1 -1        | ''
            1 1 1, 1 2 1, 1 3 -1          | 1 2 1         | 1 2 1
            1 1 1, 1 2 -1, 1 3 -1         | 1 2 -1        | ''
            1 1 1, 1 2 -1, 1 3 -1, 1 4 1  | 1 2 -1, 1 4 1 | 1 4 1
            1 1 1, 2 1 -1                 | 1 1 1, 2 1 -1 | 1 1 1
            """)
    void collapsingKeepsWhatTheSignsLeave(String rows, String merged, String inFinal) {
        Block collapsed = COLLAPSING.collapse(parse(rows), CollapseRulesTest::keys);

        assertThat(print(collapsed)).isEqualTo(merged);
        assertThat(print(COLLAPSING.withoutDeleteMarkers(collapsed))).isEqualTo(inFinal);
    }

    @Test
    void versionedCollapsingCancelsPairsInEitherOrder() {
        Block rows = parse("1 1 -1, 1 2 1, 4 1 -1, 4 2 -1, 5 1 1, 5 2 1, 5 3 -1, 6 1 1, 6 2 1");

        assertThat(print(VERSIONED.collapse(rows, CollapseRulesTest::keys)))
                .isEqualTo("4 1 -1, 4 2 -1, 5 1 1, 6 1 1, 6 2 1");
    }

    @Test
    void aDeletedRowSurvivesAMergeAndHidesOlderVersions() {
        Block collapsed = REPLACING.collapse(parse("1 2 1, 1 1 0, 2 1 1, 2 1 0"), CollapseRulesTest::keys);

        assertThat(print(collapsed)).isEqualTo("1 2 1, 2 1 0");
        assertThat(print(REPLACING.withoutDeleteMarkers(collapsed))).isEqualTo("2 1 0");
    }

    @Test
    void theBordersOfBlocksChangeNothing() {
        List<AggregatedColumn> last = List.of(new AggregatedColumn("v", CollapseRulesTest::lastOfEachRun, true));
        List<CollapseRule> rules = List.of(
                COLLAPSING,
                VERSIONED,
                REPLACING,
                new AggregatingRule(last),
                new SummingRule(FIELDS, List.of(), Set.of("k"), last));
        Random random = new Random(1);
        for (int round = 0; round < 500; round++) {
            StringJoiner text = new StringJoiner(", ");
            for (int row = 0, key = 0; row < 30; row++, key += random.nextInt(4) / 3) {
                text.add(key + " " + random.nextInt(50) + (random.nextBoolean() ? " 1" : " -1"));
            }
            Block rows = parse(text.toString());
            CollapseRule rule = rules.get(round % rules.size());
            Collapser collapser = rule.open(FIELDS, CollapseRulesTest::keys);
            List<Block> streamed = new ArrayList<>();
            for (int from = 0; from < rows.rows(); ) {
                int to = Math.min(rows.rows(), from + random.nextInt(4));
                streamed.add(collapser.add(rows.slice(from, to)));
                from = to;
            }
            Optional.ofNullable(collapser.flush()).ifPresent(streamed::add);

            assertThat(print(Block.concat(streamed)))
                    .as("%s of %s", rule, text)
                    .isEqualTo(print(rule.collapse(rows, CollapseRulesTest::keys)));
        }
    }

    private static Column lastOfEachRun(Column values, int[] offsets) {
        return values.gather(Arrays.stream(offsets).map(end -> end - 1).toArray(), 1, offsets.length);
    }

    private static SortKeys keys(Block rows) {
        return new SortKeys(List.of(rows.column(0)), List.of(KEY.type()));
    }

    private static Block parse(String rows) {
        List<Column> columns = Block.newColumns(FIELDS);
        String[] values = rows.split(",? ", -1);
        for (int i = 0; i < values.length; i++) {
            ((LongColumn) columns.get(i % FIELDS.size())).append(Long.parseLong(values[i]));
        }
        return new Block(FIELDS, columns, values.length / FIELDS.size());
    }

    private static String print(Block rows) {
        return IntStream.range(0, rows.rows())
                .mapToObj(row -> rows.columns().stream()
                        .map(column -> "" + ((LongColumn) column).get(row))
                        .collect(Collectors.joining(" ")))
                .collect(Collectors.joining(", "));
    }
}
