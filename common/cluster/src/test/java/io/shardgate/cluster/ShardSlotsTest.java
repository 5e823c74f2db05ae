package io.shardgate.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.block.RowGrouping;
import io.shardgate.column.LongColumn;
import io.shardgate.sql.parser.SqlParser;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShardSlotsTest {
    private final ShardSlots slots = new ShardSlots(List.of(1, 0, 6));

    /** As ClickHouse 26.7 does: narrow keys widen to Int32, and every key is then read as unsigned. */
    @ParameterizedTest
    @CsvSource({"Int8, -4", "Int16, -4", "Int32, -4", "Int64, -2", "UInt8, 7", "UInt64, -2"})
    void givesTheFirstSlotToOneKeyInSeven(String type, long first) {
        RowGrouping shards = slots.groupByShard(
                ShardSlots.toUnsigned(new LongColumn(new long[] {first - 1, first, first + 1}), SqlParser.type(type)));

        assertThat(IntStream.range(0, 3).map(shards::groupOf))
                .as("a shard of weight 0 gets nothing")
                .containsExactly(2, 0, 2);
    }
}
