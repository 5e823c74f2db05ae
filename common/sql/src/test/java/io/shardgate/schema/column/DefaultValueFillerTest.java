package io.shardgate.schema.column;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.block.Block;
import io.shardgate.block.InputBlock;
import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.rowhash.Hash128;
import io.shardgate.schema.TestSchemas;
import io.shardgate.type.Field;
import java.io.IOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class DefaultValueFillerTest {
    private static final Instant NOW = Instant.ofEpochSecond(1000);
    private static final Hash128 TOKEN = Hash128.of("token");

    @Test
    void evaluatesAnExpressionOnlyForTheRowsThatOmitTheColumn() {
        TableColumns table = columns("a Int64, b Int64 DEFAULT intDiv(100, a), c Int64");
        BitSet second = BitSet.valueOf(new long[] {0b10});
        Block rows = rows(table, new long[] {0, 5}, new long[] {7, 0});

        Block filled = fill(table, new InputBlock(rows, List.of(new BitSet(), second)), TOKEN)
                .block();

        assertThat(values(filled, "b")).containsExactly(7, 20);
        assertThat(values(filled, "c")).containsExactly(0, 0);
        assertThatThrownBy(() -> fill(table, given(table, new long[] {0}), TOKEN))
                .hasMessageContaining("The default of column b failed");
    }

    @Test
    void evaluatesADefaultAfterThoseThatItReads() {
        TableColumns table = columns("a Int64, c Int64 DEFAULT b + 1, b Int64 DEFAULT a * 10");

        assertThat(values(fill(table, given(table, new long[] {2}), TOKEN).block(), "c"))
                .containsExactly(21);
    }

    @Test
    void anEphemeralColumnFeedsDefaultsAndIsNotStored() {
        TableColumns table =
                columns("a Int64, e Int64 EPHEMERAL intDiv(8, a), twice ALIAS e * 2, m MATERIALIZED twice + 1");
        List<Field> listed = InsertColumnList.resolve(List.of("a", "e"), table, TestSchemas.name("t"));
        Block rows =
                new Block(listed, List.of(new LongColumn(new long[] {0, 4}), new LongColumn(new long[] {5, 0})), 2);

        Block filled = fill(
                        table, new InputBlock(rows, List.of(new BitSet(), BitSet.valueOf(new long[] {0b10}))), TOKEN)
                .block();
        Block onShard = DefaultValueFiller.fillAccepted(table, InputBlock.complete(filled), NOW, TOKEN, Set.of())
                .block();

        assertThat(onShard.fields()).extracting(Field::name).containsExactly("a", "m");
        assertThat(values(onShard, "m")).containsExactly(11, 5);
    }

    @Test
    void reportsTheColumnsThatFollowFromTheClock() {
        TableColumns table =
                columns("a Int64, at DateTime DEFAULT now(), later DateTime DEFAULT at + 1, b Int64 DEFAULT a");

        DefaultValueFiller.Filled filled = fill(table, given(table, new long[] {1}), TOKEN);

        assertThat(values(filled.block(), "later")).containsExactly(1001);
        assertThat(filled.clockColumns()).containsExactlyInAnyOrder("at", "later");
    }

    @Test
    void computesAMaterializedValueAgainUnlessItIsVolatile() {
        TableColumns table = columns("a Int64, twice Int64 MATERIALIZED a * 2, at DateTime MATERIALIZED now()");

        Block filled = fill(table, given(table, new long[] {4}, new long[] {-1}, new long[] {500}), TOKEN)
                .block();

        assertThat(values(filled, "twice")).containsExactly(8);
        assertThat(values(filled, "at")).containsExactly(500);
    }

    @Test
    void aMergeAddsColumnsAndChangesNoStoredValue() {
        TableColumns table = columns("a Int64, twice Int64 MATERIALIZED a * 2, added Int64 DEFAULT twice + 1");

        Block filled = DefaultValueFiller.addColumns(table, rows(table, new long[] {4}, new long[] {50}), NOW);

        assertThat(values(filled, "twice")).containsExactly(50);
        assertThat(values(filled, "added")).containsExactly(51);
    }

    @Test
    void randomValuesFollowFromTheTokenAndTheRowsButNotFromTheCurrentNames() throws IOException {
        TableColumns table = columns("a Int64, r UInt64 DEFAULT rand64()");
        TableColumns renamed = TestSchemas.withHistory(
                        "x Int64, y UInt64 DEFAULT rand64()", "[1, 2]", "{\"1\": \"a\", \"2\": \"r\"}")
                .table(TestSchemas.name("t"))
                .columns();
        long[] rows = {1, 1, 2};

        long[] first = values(fill(table, given(table, rows), TOKEN).block(), "r");

        assertThat(first).doesNotHaveDuplicates();
        assertThat(values(fill(renamed, given(renamed, rows), TOKEN).block(), "y"))
                .containsExactly(first);
        assertThat(values(fill(table, given(table, rows), Hash128.of("other")).block(), "r"))
                .doesNotContain(first);
    }

    @Test
    void readsTheKafkaRecordIfThereIsOne() {
        TableColumns table = columns("a Int64, position UInt64 DEFAULT _offset");
        InputBlock input = given(table, new long[] {1});

        Block fromKafka = DefaultValueFiller.fillInput(
                        table, input, NOW, () -> new long[2], column -> new LongColumn(new long[] {42}), bytes -> {})
                .block();

        assertThat(values(fromKafka, "position")).containsExactly(42);
        assertThat(values(fill(table, input, TOKEN).block(), "position")).containsExactly(0);
    }

    @Test
    void padsAnOmittedArrayToTheSizeOfItsSibling() {
        TableColumns table = columns("a Int64, `n.x` Array(Int64) DEFAULT [a, a, a], `n.y` Array(Int64)");

        ListColumn padded = (ListColumn)
                fill(table, given(table, new long[] {1}), TOKEN).block().column("n.y");

        assertThat(padded.end(0)).isEqualTo(3);
    }

    private static DefaultValueFiller.Filled fill(TableColumns table, InputBlock input, Hash128 token) {
        return DefaultValueFiller.fillAccepted(table, input, NOW, token, Set.of());
    }

    private static TableColumns columns(String columns) {
        return TestSchemas.of("CREATE TABLE t (" + columns + ") ENGINE = Null")
                .table(TestSchemas.name("t"))
                .columns();
    }

    private static InputBlock given(TableColumns table, long[]... values) {
        return InputBlock.complete(rows(table, values));
    }

    /** Rows with values for the table's first columns. */
    private static Block rows(TableColumns table, long[]... values) {
        return new Block(
                table.fields().subList(0, values.length),
                Arrays.stream(values).<Column>map(LongColumn::new).toList(),
                values[0].length);
    }

    private static long[] values(Block block, String column) {
        return Arrays.copyOf(((LongColumn) block.column(column)).values(), block.rows());
    }
}
