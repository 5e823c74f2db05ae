package io.shardgate.insert;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.block.Block;
import io.shardgate.block.InputBlock;
import io.shardgate.column.LongColumn;
import io.shardgate.column.NullableColumn;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.type.Field;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BlockConverterTest {
    private static final long ROWS_BEFORE = 1000;

    @Test
    void aNullCountsAsOmittedWhereTheColumnIsNotNullable() {
        InputBlock converted = convert("UInt8", 7L, null, 9L);

        assertThat(valuesOf(converted)).containsExactly(7L, 0L, 9L);
        assertThat(converted.omitted().get(0).stream()).containsExactly(1);
    }

    @Test
    void allRowsMayBeNull() {
        InputBlock converted = convert("UInt8", null, null);

        assertThat(valuesOf(converted)).containsExactly(0L, 0L);
        assertThat(converted.omitted().get(0).stream()).containsExactly(0, 1);
    }

    @Test
    void aNullStaysAValueWhereTheColumnIsNullable() {
        InputBlock converted = convert("Nullable(UInt8)", 7L, null);

        assertThat(((NullableColumn) converted.block().column(0)).nulls().stream())
                .containsExactly(1);
        assertThat(converted.omitted().get(0).stream()).isEmpty();
    }

    @Test
    void aValueThatDoesNotFitIsLocatedInTheWholeInsert() {
        for (String type : List.of("UInt8", "Nullable(UInt8)")) {
            assertThatThrownBy(() -> convert(type, null, 7L, null, 300L))
                    .hasMessageContaining("Row 1004, column amount")
                    .hasMessageContaining("300");
        }
    }

    @Test
    void withoutNullAsDefaultOnlyARowThatIsNullIsRefused() {
        assertThat(valuesOf(convert(false, "UInt8", 7L, 9L))).containsExactly(7L, 9L);
        assertThat(convert(false, "Nullable(UInt8)", 7L, null).block().rows()).isEqualTo(2);
        assertThatThrownBy(() -> convert(false, "UInt8", 7L, null))
                .hasMessageContainingAll("Row 1002, column amount: NULL does not fit", "insert_null_as_default=1");
    }

    private static InputBlock convert(String type, Long... values) {
        return convert(true, type, values);
    }

    private static InputBlock convert(boolean nullIsOmitted, String type, Long... values) {
        long[] numbers = new long[values.length];
        BitSet nulls = new BitSet();
        for (int row = 0; row < values.length; row++) {
            nulls.set(row, values[row] == null);
            // What lies under a NULL fits no UInt8, so that a cast of it would fail.
            numbers[row] = values[row] == null ? -1 : values[row];
        }
        Block block = new Block(
                List.of(new Field("result", SqlParser.type("Nullable(Int64)"))),
                List.of(new NullableColumn(new LongColumn(numbers), nulls)),
                values.length);
        return BlockConverter.byPosition(
                block, List.of(new Field("amount", SqlParser.type(type))), ROWS_BEFORE, nullIsOmitted);
    }

    private static List<Long> valuesOf(InputBlock converted) {
        LongColumn column = (LongColumn) converted.block().column(0);
        return IntStream.range(0, column.size()).mapToObj(column::get).toList();
    }
}
