package io.shardgate.column;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class ColumnDictionaryTest {
    @Property(tries = 200, seed = "1")
    void numbersEachDistinctStringAsItFirstAppears(@ForAll long seed) {
        Random random = new Random(seed);
        BytesColumn column = new BytesColumn(0);
        List<String> values = new ArrayList<>();
        for (int row = random.nextInt(300); row > 0; row--) {
            // Zeros, so that strings differ in nothing but their length, around the length that fits in two words.
            byte[] value = new byte[random.nextInt(20)];
            if (value.length > 0) {
                value[random.nextInt(value.length)] = (byte) (0x80 >> random.nextInt(9));
            }
            column.append(value, 0, value.length);
            values.add(HexFormat.of().formatHex(value));
        }
        List<String> distinct = values.stream().distinct().toList();

        ColumnDictionary dictionary = ColumnDictionary.of(column);

        assertThat(dictionary.codes())
                .containsExactly(values.stream().mapToInt(distinct::indexOf).toArray());
        assertThat(dictionary.entries().size()).isEqualTo(distinct.size());
        assertThat(distinct.isEmpty() || ColumnDictionary.of(column, distinct.size() - 1) == null)
                .isTrue();
    }
}
