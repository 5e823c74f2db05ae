package io.shardgate.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.block.Block;
import io.shardgate.collapse.SummingRule;
import io.shardgate.column.Column;
import io.shardgate.settings.StatementSettings;
import io.shardgate.sort.SortKeys;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.text.TextBuffer;
import io.shardgate.text.codec.TextCodecs;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Columns and rows are written with spaces between them. The first column is the table's key. */
class SummingRuleTest {
    private static final String PORTS = "k:UInt8 pMap.port:Array(UInt16) pMap.bytes:Array(Int8) total:UInt8";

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
        String columns = "k:UInt8 aMap.name:Array(LowCardinality(String)) aMap.n:Array(Nullable(Decimal(38,1)))"
                + " aMap.siteID:Array(UInt8) aMap.seen:Array(Bool)";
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
        for (String columns : List.of(
                "k:UInt8 p.a:Array(UInt8) p.b:Array(UInt8)",
                "k:UInt8 pMap.a:Array(Float64) pMap.b:Array(UInt8)",
                "k:UInt8 pMap.a:Array(UInt8) pMap.b:Array(Enum8('x'=1))")) {
            assertThat(sum(columns, "1 [1] [1]", "1 [2] [1]"))
                    .singleElement()
                    .asString()
                    .startsWith("1 [1] ");
        }
    }

    private static List<String> sum(String declared, String... rows) {
        List<Field> fields = Stream.of(declared.split(" ", -1))
                .map(column -> column.split(":", 2))
                .map(parts -> new Field(parts[0], SqlParser.type(parts[1])))
                .toList();
        List<Column> columns = Block.newColumns(fields);
        for (String row : rows) {
            for (int i = 0; i < fields.size(); i++) {
                byte[] text = row.split(" ", -1)[i].getBytes(UTF_8);
                TextCodecs.parser(fields.get(i).type(), StatementSettings.DEFAULTS)
                        .parse(text, 0, text.length, columns.get(i));
            }
        }
        SummingRule summing = new SummingRule(fields, List.of(), Set.of("k"));
        SortKeys keys =
                new SortKeys(columns.subList(0, 1), List.of(fields.get(0).type()));
        Block sums = summing.prune(summing.combine(new Block(fields, columns, rows.length), () -> keys));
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
