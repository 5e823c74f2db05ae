package io.shardgate.format;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.block.Block;
import io.shardgate.column.LongColumn;
import io.shardgate.sort.RowSorter;
import io.shardgate.sort.SortKeys;
import io.shardgate.testkit.RandomBlocks;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class RowSorterTest {
    /** Merges compare the rows that inserts sorted without comparing, so the two orders must be one. */
    @Property(tries = 500, seed = "1")
    void sortsStablyInTheOrderThatKeysCompareBy(@ForAll long seed) {
        Random random = new Random(seed);
        Block few = new RandomBlocks(random).next();
        Block block = few.rows() == 0
                ? few
                : few.gather(random.ints(300, 0, few.rows()).toArray(), 0, 300);
        List<Field> key = block.fields().stream()
                .filter(field -> RowSorter.canSortBy(field.type()))
                .toList();
        SortKeys keys = new SortKeys(
                key.stream().map(field -> block.column(field.name())).toList(),
                key.stream().map(Field::type).toList());
        long[] numbers = LongStream.range(0, block.rows()).toArray();

        RowSorter sorter = new RowSorter(block.rows());
        for (int i = key.size() - 1; i >= 0; i--) {
            sorter.sortBy(keys.columns().get(i), keys.types().get(i));
        }
        Block sorted = sorter.apply(new Block(
                List.of(new Field("row", SimpleType.UINT32)), List.of(new LongColumn(numbers)), numbers.length));

        assertThat(((LongColumn) sorted.column(0)).values())
                .containsExactly(LongStream.of(numbers)
                        .boxed()
                        .sorted((one, other) -> keys.compare(one.intValue(), keys, other.intValue()))
                        .mapToLong(Long::longValue)
                        .toArray());
    }
}
