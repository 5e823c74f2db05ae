package io.shardgate.sort;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.column.Column;
import io.shardgate.settings.StatementSettings;
import io.shardgate.text.codec.TextCodecs;
import io.shardgate.type.AggregateFunctionType;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.DateTime64Type;
import io.shardgate.type.DateTimeType;
import io.shardgate.type.DecimalType;
import io.shardgate.type.EnumType;
import io.shardgate.type.FixedStringType;
import io.shardgate.type.JsonType;
import io.shardgate.type.LowCardinalityType;
import io.shardgate.type.MapType;
import io.shardgate.type.NullableType;
import io.shardgate.type.SimpleType;
import io.shardgate.type.TupleType;
import io.shardgate.type.WideIntegerType;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Merges compare the rows that inserts sorted without comparing, so each case checks both ways of ordering. */
class RowSorterTest {
    private static final int ROWS = 300;

    /** The values of a type in ascending order, as SQL literals with spaces between them. */
    private record Ascending(DataType type, String literals) {
        Column column() {
            Column column = type.newColumn();
            for (String literal : literals.split(" ", -1)) {
                byte[] text = literal.getBytes(UTF_8);
                TextCodecs.literalParser(type, StatementSettings.DEFAULTS).parse(text, 0, text.length, column);
            }
            return column;
        }
    }

    private static final List<Ascending> CASES = List.of(
            new Ascending(SimpleType.UINT8, "0 127 128 255"),
            new Ascending(SimpleType.UINT32, "0 256 2147483648 4294967295"),
            new Ascending(SimpleType.UINT64, "0 9223372036854775807 9223372036854775808 18446744073709551615"),
            new Ascending(SimpleType.INT16, "-32768 -1 0 255 256"),
            new Ascending(SimpleType.INT64, "-9223372036854775808 -1 0 9223372036854775807"),
            new Ascending(SimpleType.FLOAT32, "-inf -2 -1 0 0.5 inf"),
            new Ascending(SimpleType.FLOAT64, "-inf -1e300 -1e-300 -0 0 1e-300 2 inf nan"),
            new Ascending(SimpleType.BOOL, "false true"),
            new Ascending(SimpleType.DATE32, "'1900-01-01' '1970-01-01' '2299-12-31'"),
            new Ascending(SimpleType.IPV4, "'9.0.0.1' '10.0.0.0' '255.0.0.0'"),
            new Ascending(SimpleType.IPV6, "'::1' '::100' '1::' 'ff00::'"),
            new Ascending(SimpleType.STRING, "'' 'a' 'a\\0' 'aaaaaaaaa' 'aaaaaaaab' 'b' 'é'"),
            new Ascending(new FixedStringType(2), "'' 'a' 'ab' '\\xFF'"),
            new Ascending(DateTimeType.UTC, "0 1700000000 4294967295"),
            new Ascending(new DateTime64Type(3, null), "'1900-01-01' '1970-01-01' '1970-01-01T00:00:00.001'"),
            new Ascending(new DecimalType(18, 2), "-10 -0.01 0 3"),
            new Ascending(new DecimalType(38, 0), "-1e30 -1e19 -1 0 255 256 1e19 1e30"),
            new Ascending(new EnumType(1, new TreeMap<>(Map.of(-1, "z", 5, "a"))), "'z' 'a'"),
            new Ascending(new NullableType(SimpleType.INT8), "-1 0 1 NULL"),
            new Ascending(new NullableType(new DecimalType(38, 0)), "-1 0 1 NULL"),
            new Ascending(new LowCardinalityType(new NullableType(SimpleType.STRING)), "'' 'a' NULL"),
            new Ascending(WideIntegerType.INT128, "-170141183460469231731687303715884105728 -1 0 18446744073709551616"),
            new Ascending(
                    WideIntegerType.UINT128, "0 255 18446744073709551616 340282366920938463463374607431768211455"),
            new Ascending(new DecimalType(76, 0), "-1e70 -1e40 -1e20 -1 0 1e20 1e40 1e70"),
            new Ascending(
                    new ArrayType(new NullableType(SimpleType.INT8)), "[] [-1] [-1,0] [-1,NULL] [0] [NULL] [NULL,-1]"),
            new Ascending(
                    new ArrayType(SimpleType.STRING), "[] [''] ['',''] ['','z'] ['\\0'] ['a','z'] ['a\\0'] ['ab']"),
            new Ascending(
                    new ArrayType(new ArrayType(WideIntegerType.INT256)), "[] [[]] [[],[1]] [[-1]] [[1],[2]] [[1,0]]"),
            new Ascending(
                    new MapType(SimpleType.STRING, SimpleType.INT8),
                    "{} {'a':-1} {'a':-1,'z':0} {'a':1} {'b':0,'a':0}"),
            new Ascending(
                    new TupleType(List.of(new ArrayType(SimpleType.UINT8), SimpleType.FLOAT64)),
                    "([],1) ([],nan) ([0],-1) ([0],2)"));

    @Test
    void sortsStablyByEveryPairOfTypesInTheOrderThatKeysCompareBy() {
        Random random = new Random(1);
        for (Ascending major : CASES) {
            for (Ascending minor : CASES) {
                int[] majorRanks = random.ints(ROWS, 0, major.column().size()).toArray();
                int[] minorRanks = random.ints(ROWS, 0, minor.column().size()).toArray();
                Column majorColumn = major.column().gather(majorRanks, 0, ROWS);
                Column minorColumn = minor.column().gather(minorRanks, 0, ROWS);
                int[] expected = sortedRows(Comparator.<Integer>comparingInt(row -> majorRanks[row])
                        .thenComparingInt(row -> minorRanks[row]));

                RowSorter sorter = new RowSorter(ROWS);
                sorter.sortBy(minorColumn, minor.type());
                sorter.sortBy(majorColumn, major.type());
                SortKeys keys = new SortKeys(List.of(majorColumn, minorColumn), List.of(major.type(), minor.type()));

                assertThat(sorter.permutation())
                        .as("sorted by %s, %s", major, minor)
                        .isEqualTo(expected);
                assertThat(sortedRows((one, other) -> keys.compare(one, keys, other)))
                        .as("compared by %s, %s", major, minor)
                        .isEqualTo(expected);
            }
        }
    }

    @Test
    void jsonAndStatesCannotBeInKeys() {
        assertThat(CASES).allMatch(each -> RowSorter.canSortBy(each.type()));
        assertThat(List.of(new JsonType(""), new AggregateFunctionType("count", List.of())))
                .noneMatch(RowSorter::canSortBy)
                .noneMatch(type -> RowSorter.canSortBy(new ArrayType(new TupleType(List.of(SimpleType.INT8, type)))));
    }

    private static int[] sortedRows(Comparator<Integer> order) {
        return IntStream.range(0, ROWS)
                .boxed()
                .sorted(order)
                .mapToInt(Integer::intValue)
                .toArray();
    }
}
