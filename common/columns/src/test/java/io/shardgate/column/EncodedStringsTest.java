package io.shardgate.column;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class EncodedStringsTest {
    @Property(tries = 100, seed = "1")
    void anyMixOfEncodedAndPlainRangesKeepsItsValuesAndItsSize(@ForAll long seed) {
        Random random = new Random(seed);
        List<ColumnRange> ranges = new ArrayList<>();
        List<Object> expected = new ArrayList<>();
        Column plain = newNested();
        for (int count = 1 + random.nextInt(4); count > 0; count--) {
            Column source = nested(random);
            int from = random.nextInt(source.size());
            int to = random.nextInt(from, source.size() + 1);
            ranges.add(new ColumnRange(random.nextInt(4) == 0 ? source : source.dictionaryEncoded(), from, to));
            expected.addAll(valuesOf(source).subList(from, to));
            plain.appendRange(source, from, to);
        }
        int[] order = random.ints(random.nextInt(expected.size() + 1), 0, Math.max(1, expected.size()))
                .toArray();

        Column joined = plain.concat(ranges);
        Column gathered = joined.gather(order, 0, order.length);

        assertThat(joined.byteSize()).isEqualTo(plain.byteSize());
        assertThat(gathered.byteSize())
                .isEqualTo(plain.gather(order, 0, order.length).byteSize());
        assertThat(valuesOf(joined)).isEqualTo(expected);
        assertThat(valuesOf(gathered))
                .isEqualTo(IntStream.of(order).mapToObj(expected::get).toList());
    }

    @Example
    void onlyManyStringsThatRepeatAreEncoded() {
        assertThat(strings(5000, row -> "a" + row % 100).dictionaryEncoded().dictionary())
                .isNotNull();
        assertThat(strings(5000, row -> "a" + row).dictionaryEncoded().dictionary())
                .isNull();
        assertThat(strings(50, row -> "a").dictionaryEncoded().dictionary()).isNull();
    }

    @Example
    void movingAndComparingRowsDecodesNothing() {
        BytesColumn one = strings(5000, row -> "a" + row % 100).dictionaryEncoded();
        BytesColumn other = strings(5000, row -> "a" + (50 + row % 100)).dictionaryEncoded();

        BytesColumn joined = one.concat(List.of(new ColumnRange(one, 0, 5000), new ColumnRange(other, 0, 5000)));
        BytesColumn gathered = joined.gather(IntStream.range(0, 200).toArray(), 0, 200);

        assertThat(one.compare(50, other, 0)).isZero();
        assertThat(one.compare(49, other, 0)).isNegative();
        assertThat(List.of(one, other, joined, gathered))
                .extracting(BytesColumn::dictionary)
                .doesNotContainNull();
        assertThat(ColumnDictionary.of(joined).entries().size()).isEqualTo(150);
        assertThat(ColumnDictionary.of(gathered).entries().size()).isEqualTo(100);
    }

    @Example
    void aFewRowsDoNotHoldOnToALargeDictionary() {
        BytesColumn encoded = strings(5000, row -> "a" + row / 4).dictionaryEncoded();

        assertThat(encoded.dictionary()).isNotNull();
        assertThat(encoded.gather(new int[] {9, 1}, 0, 2).dictionary()).isNull();
    }

    @Example
    void shortRowsDoNotHoldOnToADictionaryWithALongEntry() {
        BytesColumn encoded =
                strings(5000, row -> row == 0 ? "x".repeat(1 << 20) : "a").dictionaryEncoded();

        BytesColumn gathered = encoded.gather(new int[] {9, 1}, 0, 2);

        assertThat(gathered.dictionary()).isNull();
        assertThat(valuesOf(gathered)).containsExactly("a", "a");
        assertThat(encoded.concat(List.of(new ColumnRange(encoded, 1, 100))).dictionary())
                .isNull();
        assertThat(encoded.concat(List.of(new ColumnRange(encoded, 0, 100))).dictionary())
                .isNotNull();
    }

    @Example
    void changingAnEncodedColumnLeavesThoseThatShareItsDictionaryAlone() {
        BytesColumn encoded = strings(5000, row -> "a" + row % 3).dictionaryEncoded();
        BytesColumn gathered = encoded.gather(new int[] {2, 1, 0}, 0, 3);

        gathered.truncate(2);
        gathered.append("b");

        assertThat(valuesOf(gathered)).containsExactly("a2", "a1", "b");
        assertThat(gathered.byteSize()).isEqualTo(5 + 3 * Integer.BYTES);
        assertThat(valuesOf(encoded)).startsWith("a0", "a1", "a2").hasSize(5000);
    }

    private static BytesColumn strings(int rows, IntFunction<String> value) {
        BytesColumn column = new BytesColumn(0);
        IntStream.range(0, rows).mapToObj(value).forEach(column::append);
        return column;
    }

    /** The layout of {@code Array(Tuple(Nullable(String), UInt64))}. */
    private static ListColumn newNested() {
        return new ListColumn(
                List.of(new TupleColumn(List.of(new NullableColumn(new BytesColumn(0)), new LongColumn()))));
    }

    private static Column nested(Random random) {
        ListColumn lists = newNested();
        NullableColumn strings = (NullableColumn) lists.child(0).children().get(0);
        int distinct = 1 << random.nextInt(13);
        for (int row = 1 + random.nextInt(3000); row > 0; row--) {
            for (int element = random.nextInt(4); element > 0; element--) {
                int number = random.nextInt(distinct);
                if (number % 7 == 6) {
                    strings.appendZero();
                } else {
                    ((BytesColumn) strings.values()).append("é".repeat(number % 11) + number);
                }
                ((LongColumn) lists.child(0).children().get(1)).append(number);
            }
            lists.endRow();
        }
        return lists;
    }

    private static List<Object> valuesOf(Column column) {
        return IntStream.range(0, column.size())
                .mapToObj(row -> valueOf(column, row))
                .toList();
    }

    private static Object valueOf(Column column, int row) {
        if (column instanceof ListColumn lists) {
            return IntStream.range(lists.start(row), lists.end(row))
                    .mapToObj(element -> valueOf(lists.child(0), element))
                    .toList();
        } else if (column instanceof TupleColumn tuples) {
            return List.of(valueOf(tuples.child(0), row), valueOf(tuples.child(1), row));
        } else if (column instanceof NullableColumn nullable) {
            return nullable.isNull(row) ? "NULL" : valueOf(nullable.values(), row);
        }
        return column instanceof BytesColumn strings ? strings.getString(row) : ((LongColumn) column).get(row);
    }
}
