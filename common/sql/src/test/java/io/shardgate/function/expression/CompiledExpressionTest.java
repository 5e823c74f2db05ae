package io.shardgate.function.expression;

import static java.util.Map.entry;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.shardgate.block.Block;
import io.shardgate.column.Column;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.eval.EvaluationContext;
import io.shardgate.function.scalar.StandardFunctions;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CompiledExpressionTest {
    private static final EvaluationContext SEEDED = new EvaluationContext(
            TestExpressions.NOW, () -> LongStream.range(0, 8).toArray(), 1);

    /** Four rows of awkward values for each type. */
    private static final Map<String, String> COLUMNS = new TreeMap<>(Map.ofEntries(
            entry("UInt8", "[0,1,2,255]"),
            entry("Int32", "[-2147483648,-1,3,7]"),
            entry("UInt64", "[0,2,9223372036854775808,18446744073709551615]"),
            entry("Nullable(Int64)", "[NULL,5,-9223372036854775808,NULL]"),
            entry("Float64", "[nan,-0.5,1e300,2]"),
            entry("Bool", "[true,false,false,true]"),
            entry("Decimal(9, 2)", "[0,-1.25,9999999.99,3]"),
            entry("Decimal(38, 20)", "[0,-1.25,999999999999999999.5,3]"),
            entry("Decimal(70, 40)", "[0,-1.25,999999999999999999999999999999.5,3]"),
            entry("Int128", "[0,-170141183460469231731687303715884105728,-1,7]"),
            entry(
                    "UInt256",
                    "[0,2,18446744073709551616,115792089237316195423570985008687907853269984665640564039457584007913129639935]"),
            entry("Tuple(a Nullable(UInt8), day String)", "[(NULL,''),(1,'a'),(1,'b'),(2,'2')]"),
            entry("JSON", "['{}','{\"a\":1}','{\"a\":{\"b\":[1]}}','{\"day\":\"x\"}']"),
            entry("String", "['','é%','12','{\"a\":[1]}']"),
            entry("LowCardinality(Nullable(String))", "['a',NULL,'2025-01-30','a']"),
            entry("FixedString(2)", "['','a','ab','1']"),
            entry("Enum8('a' = -1, 'b' = 2)", "['a','b','b','a']"),
            entry("Date", "['1970-01-01','2024-02-29','2025-01-30','2149-06-06']"),
            entry("DateTime('Europe/Berlin')", "[0,1743296400,1761438600,4294967295]"),
            entry(
                    "DateTime64(9)",
                    "['1900-01-01 00:00:00','1969-12-31 23:59:59.5','2025-01-30 10:00:00','2262-01-01 00:00:00']"),
            entry("IPv6", "['::','::1','::ffff:1.2.3.4','2001:db8::']"),
            entry("Array(Nullable(String))", "[[],['b',NULL,'a'],[''],['a','a']]"),
            entry("Array(UInt8)", "[[2,1],[],[0],[3,3]]"),
            entry("Map(String, UInt8)", "[{},{'a':1},{'':2,'12':3},{}]")));

    private static final List<String> CONSTANTS = List.of(
            "0",
            "1",
            "3",
            "-2",
            "99",
            "1.5",
            "NULL",
            "''",
            "'a'",
            "'day'",
            "'UTC'",
            "'%F'",
            "[]",
            "(1, 2)",
            "INTERVAL 2 DAY");

    @Test
    void anyCallGivesForABlockWhatItGivesForEachRowOrACataloguedError() {
        List<Field> fields = new ArrayList<>();
        List<Column> columns = new ArrayList<>();
        COLUMNS.forEach((type, values) -> {
            fields.add(new Field("c" + fields.size(), SqlParser.type(type)));
            columns.add(TestExpressions.column(type, values));
        });
        Block block = new Block(fields, columns, 4);
        List<String> names = StandardFunctions.REGISTRY.names().stream()
                .filter(name -> !name.matches("rand.*|generate.*|repeat|range|.*[pP]ad"))
                .toList();
        Random random = new Random(1);
        int computed = 0;
        for (int round = 0; round < Integer.getInteger("fuzz.rounds", 1) * 40_000; round++) {
            String call = call(random, names, 2);
            List<List<String>> together = new ArrayList<>();
            Throwable failure = catchThrowable(() -> together.add(TestExpressions.evaluate(call, block, SEEDED)));
            if (failure != null) {
                assertThat(failure).as(call).isInstanceOf(ShardgateException.class);
                continue;
            }
            computed++;
            assertThat(IntStream.range(0, 4)
                            .mapToObj(row -> TestExpressions.evaluate(call, block.slice(row, row + 1), SEEDED)
                                    .get(0)))
                    .as(call)
                    .isEqualTo(together.get(0));
            assertThat(TestExpressions.evaluate(call, block.slice(0, 0), SEEDED))
                    .as(call)
                    .isEmpty();
        }
        assertThat(computed).isGreaterThan(2000);
    }

    private static String call(Random random, List<String> names, int depth) {
        return Stream.generate(() -> switch (random.nextInt(depth > 1 ? 8 : 7)) {
                    case 0, 1, 2, 3, 4 -> "c" + random.nextInt(COLUMNS.size());
                    case 5, 6 -> CONSTANTS.get(random.nextInt(CONSTANTS.size()));
                    default -> call(random, names, depth - 1);
                })
                .limit(1 + random.nextInt(5) / 2)
                .collect(joining(", ", names.get(random.nextInt(names.size())) + "(", ")"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "if(x != 0, intDiv(6, x), 0)",
                "multiIf(x = 0, 0, x > 0, intDiv(6, x), 9)",
                "ifNull(intDiv(6, nullIf(x, 0)), 0)"
            })
    void aBranchSeesOnlyTheRowsThatTakeIt(String guarded) {
        assertThat(TestExpressions.evaluate(guarded, TestExpressions.block("UInt8", "[3,0,2]"), SEEDED))
                .containsExactly("2", "0", "3");
    }

    @Test
    void aFailureInABranchNamesTheRowOfTheBlock() {
        Block block = TestExpressions.block("Nullable(String)", "['x',NULL,'1','oops']");

        assertThatThrownBy(() -> TestExpressions.evaluate("if(x = 'x', 0, toUInt8(x))", block, SEEDED))
                .isInstanceOfSatisfying(
                        ShardgateException.class,
                        failure -> assertThat(failure.details()).containsEntry("row", 4L));
    }

    @Test
    void theClockIsThatOfTheCircumstances() {
        assertThat(TestExpressions.outcome("concat_ws(' | ', now('Asia/Tokyo'), now64(4), today(), yesterday())"))
                .isEqualTo("String\t2025-03-04 14:06:07 | 2025-03-04 05:06:07.1234 | 2025-03-04 | 2025-03-03");
    }

    /** A retry that reaches another release must get the values, and so the shards, of its first attempt. */
    @Test
    void randomValuesNeverChangeForTheSameSeeds() {
        assertThat(TestExpressions.evaluate(
                        "concat_ws(' ', rand(), rand(), rand(1), rand64(), randCanonical(), generateUUIDv4(), generateUUIDv7())",
                        TestExpressions.block("UInt8", "[0]"),
                        SEEDED))
                .containsExactly("334260720 334260720 2243262335 15615121749896117379 0.3524676631199358"
                        + " 700c3a67-64c5-4dae-b772-a724aac5ee39 01955f8c-0693-78c1-a8e9-9fe02c9755ce");
    }

    @Test
    void aRowsRandomValueDoesNotDependOnWhichOthersTakeItsBranch() {
        List<String> all =
                TestExpressions.evaluate("if(x, rand64(), 0)", TestExpressions.block("UInt8", "[1,1,1]"), SEEDED);

        assertThat(all).doesNotHaveDuplicates();
        assertThat(TestExpressions.evaluate("if(x, rand64(), 0)", TestExpressions.block("UInt8", "[0,0,1]"), SEEDED))
                .containsExactly("0", "0", all.get(2));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            nullIf(          | , 1)
            (                | IN (x, x))
            moduloOrZero(1,  | )
            ((               | , 1) < (1, 2))
            """)
    void nestingThatDoublesTheWorkIsRefused(String before, String after) {
        String nested = before.repeat(25) + " x " + after.repeat(25);

        assertThatThrownBy(() -> TestExpressions.evaluate(nested, TestExpressions.block("UInt8", "[1]"), SEEDED))
                .hasMessageContaining("steps");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            repeat('ab', 1000000000)                     | !290
            leftPad('', 18446744073709551615)            | !290
            range(10000000000)                           | !290
            match('a', '((a{1000}){1000}){1000}')        | !427
            formatDateTime(now(), '%r')                  | !48
            """)
    void whatIsTooLargeOrUnsupportedIsRefused(String expression, String outcome) {
        assertThat(TestExpressions.outcome(expression)).isEqualTo(outcome);
    }

    @Test
    void thePaddingOfAFixedStringIsPartOfAKey() {
        String map = "map(toFixedString('ab', 3), 7)";
        assertThat(TestExpressions.outcome(map + "[toFixedString('ab', 3)]")).isEqualTo("UInt8\t7");
        assertThat(TestExpressions.outcome(map + "['ab\\0']")).isEqualTo("UInt8\t7");
        assertThat(TestExpressions.outcome(map + "[toFixedString('ab', 2)]")).isEqualTo("UInt8\t0");
        assertThat(TestExpressions.outcome("mapContains(" + map + ", 'ab')")).isEqualTo("UInt8\t0");
        assertThat(TestExpressions.outcome("mapContains(materialize(" + map + "), 'ab')"))
                .isEqualTo("UInt8\t1");
    }
}
