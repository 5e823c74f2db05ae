package io.shardgate.schema.engine;

import static java.util.Comparator.comparing;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.block.Block;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.TestSchemas;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SortKeyTest {
    private static final int ROWS = 5000;

    private final BytesColumn kinds = new BytesColumn(0);
    private final LongColumn amounts = new LongColumn();

    SortKeyTest() {
        Random random = new Random(1);
        for (int row = 0; row < ROWS; row++) {
            kinds.append("kind " + random.nextInt(200));
            amounts.append(random.nextInt(-5, 5));
        }
    }

    @Test
    void sortsEncodedStringsByTheirValuesAndKeepsTheOrderOfEqualRows() {
        assertOrder("(kind, amount)", comparing(kinds::getString).thenComparing(amounts::get));
    }

    @Test
    void evaluatesAnExpressionOfEncodedStrings() {
        assertOrder("(length(kind), amount)", comparing(kinds::length).thenComparing(amounts::get));
    }

    @Test
    void checkingRowsRaisesTheErrorThatSortingThemWould() {
        LocalTable table = table("intDiv(1, amount)");

        assertThatThrownBy(() -> table.sortKey().check(rowsOf(table))).hasMessageContaining("zero");
    }

    private void assertOrder(String key, Comparator<Integer> expected) {
        LocalTable table = table(key);
        Block rows = rowsOf(table).dictionaryEncoded();
        assertThat(((BytesColumn) rows.column(0)).dictionary()).isNotNull();

        assertThat(IntStream.of(table.sortKey().orderOf(rows)).boxed().toList())
                .isEqualTo(IntStream.range(0, ROWS).boxed().sorted(expected).toList());
    }

    private Block rowsOf(LocalTable table) {
        return new Block(table.columns().fields(), List.of(kinds, amounts), ROWS);
    }

    private static LocalTable table(String key) {
        return TestSchemas.of("CREATE TABLE t (kind String, amount Int32) ENGINE = MergeTree ORDER BY " + key)
                .storageOf(TestSchemas.name("t"));
    }
}
