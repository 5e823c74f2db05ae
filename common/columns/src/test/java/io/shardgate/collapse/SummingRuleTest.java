package io.shardgate.collapse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.block.Block;
import io.shardgate.column.Column;
import io.shardgate.settings.StatementSettings;
import io.shardgate.sort.SortKeys;
import io.shardgate.text.TextBuffer;
import io.shardgate.text.codec.TextCodecs;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.DecimalType;
import io.shardgate.type.EnumType;
import io.shardgate.type.Field;
import io.shardgate.type.LowCardinalityType;
import io.shardgate.type.NullableType;
import io.shardgate.type.SimpleType;
import io.shardgate.type.WideIntegerType;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** A row is written with spaces between its values. The first column is the table's key. */
class SummingRuleTest {
    private static final Field KEY = new Field("k", SimpleType.UINT8);
    private static final List<Field> PORTS = List.of(
            KEY,
            array("pMap.port", SimpleType.UINT16),
            array("pMap.bytes", SimpleType.INT8),
            new Field("total", SimpleType.UINT8));

    @Test
    void mapsAreSummedByKeyAndSorted() {
        assertThat(sum(PORTS, "1 [443,80] [7,10] 1", "1 [80,0] [5,1] 2", "2 [3,1,3] [1,2,3] 0"))
                .containsExactly("1 [0,80,443] [1,15,7] 3", "2 [1,3] [2,4] 0");
    }

    @Test
    void anEntryOfZerosIsDroppedAndItsRowIsKept() {
        assertThat(sum(PORTS, "1 [1] [1] 0", "1 [1] [-1] 0", "2 [] [] 0")).containsExactly("1 [] [] 0", "2 [] [] 0");
    }

    @Test
    void entriesWhoseSumWouldOverflowStayApart() {
        assertThat(sum(PORTS, "1 [1,2] [100,1] 1", "1 [1,2] [100,1] 1")).containsExactly("1 [1,1,2] [100,100,2] 2");
    }

    @Test
    void aStoredRowOfUnequalArraysIsLeftAlone() {
        assertThat(sum(PORTS, "1 [1] [1] 1", "1 [2,1] [] 1", "1 [1] [2] 1", "1 [1] [3] 1", "2 [] [9] 1"))
                .containsExactly("1 [1] [1] 1", "1 [2,1] [] 1", "1 [1] [5] 2", "2 [] [9] 1");
    }

    @Test
    void aKeyMayHaveSeveralArrays() {
        List<Field> columns = List.of(
                KEY,
                array("aMap.name", new LowCardinalityType(SimpleType.STRING)),
                array("aMap.n", new NullableType(new DecimalType(38, 1))),
                array("aMap.siteID", SimpleType.UINT8),
                array("aMap.seen", SimpleType.BOOL));
        assertThat(sum(
                        columns,
                        "1 ['b','a','a'] [1,2,NULL] [1,2,1] [1,0,1]",
                        "1 ['a','b'] [0.5,-1] [1,1] [1,1]",
                        "2 [] [] [] []"))
                .containsExactly("1 ['a','a','b'] [0.5,2,0] [1,2,1] [true,false,true]", "2 [] [] [] []");
        assertThat(sum(columns, "2 [] [] [] []")).containsExactly("2 [] [] [] []");
    }

    @Test
    void otherArraysKeepTheFirstRowsValues() {
        DataType enumeration = new EnumType(1, new TreeMap<>(Map.of(1, "x")));
        for (List<Field> columns : List.of(
                List.of(KEY, array("p.a", SimpleType.UINT8), array("p.b", SimpleType.UINT8)),
                List.of(KEY, array("pMap.a", SimpleType.FLOAT64), array("pMap.b", SimpleType.UINT8)),
                List.of(KEY, array("pMap.a", SimpleType.UINT8), array("pMap.b", enumeration)))) {
            assertThat(sum(columns, "1 [1] [1]", "1 [2] [1]"))
                    .singleElement()
                    .asString()
                    .startsWith("1 [1] ");
        }
    }

    @Test
    void wideNumbersCarryBetweenWordsAndStayApartIfTheyWouldOverflow() {
        String word = "18446744073709551615";
        String largest = BigInteger.TWO.pow(256).subtract(BigInteger.ONE).toString();
        assertThat(sum(
                        List.of(KEY, new Field("n", WideIntegerType.UINT256)),
                        "1 " + word,
                        "1 1",
                        "2 " + largest,
                        "2 1"))
                .containsExactly("1 18446744073709551616", "2 " + largest, "2 1");
        assertThat(sum(List.of(KEY, new Field("n", WideIntegerType.INT128)), "1 -" + word, "1 -2", "2 -1", "2 1"))
                .containsExactly("1 -18446744073709551617");
        String nines = "9".repeat(40);
        assertThat(sum(List.of(KEY, new Field("n", new DecimalType(40, 0))), "1 -" + nines, "1 1", "1 -2"))
                .containsExactly("1 -" + "9".repeat(39) + "8", "1 -2");
    }

    private static Field array(String name, DataType element) {
        return new Field(name, new ArrayType(element));
    }

    private static List<String> sum(List<Field> fields, String... rows) {
        List<Column> columns = Block.newColumns(fields);
        for (String row : rows) {
            for (int i = 0; i < fields.size(); i++) {
                byte[] text = row.split(" ", -1)[i].getBytes(UTF_8);
                TextCodecs.parser(fields.get(i).type(), StatementSettings.DEFAULTS)
                        .parse(text, 0, text.length, columns.get(i));
            }
        }
        SummingRule summing = new SummingRule(fields, List.of(), Set.of("k"), List.of());
        SortKeys keys =
                new SortKeys(columns.subList(0, 1), List.of(fields.get(0).type()));
        Block sums = summing.collapse(new Block(fields, columns, rows.length), all -> keys);
        List<String> lines = new ArrayList<>();
        for (int row = 0; row < sums.rows(); row++) {
            TextBuffer line = new TextBuffer();
            for (int i = 0; i < fields.size(); i++) {
                TextCodecs.printer(fields.get(i).type()).print(sums.column(i), row, line.append(' '));
            }
            lines.add(line.toString().strip());
        }
        return lines;
    }
}
