package io.shardgate.function.expression;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.block.Block;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.eval.EvaluationContext;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.sql.ast.Expression.Lambda;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.type.Field;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LambdaTest {
    private static final EvaluationContext SEEDED = new EvaluationContext(
            TestExpressions.NOW, () -> LongStream.range(0, 8).toArray(), 1);

    private static final Block ROWS = new Block(
            List.of(new Field("a", SqlParser.type("Array(UInt8)")), new Field("n", SqlParser.type("UInt8"))),
            List.of(
                    TestExpressions.column("Array(UInt8)", "[[3,1,2],[],[0,6],[4]]"),
                    TestExpressions.column("UInt8", "[2,0,3,1]")),
            4);

    /** The expected values are those of ClickHouse 26.7. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            arrayMap(x -> x * n, a)                                    | [6,2,4] [] [0,18] [4]
            arrayMap(n -> n + 1, a)                                    | [4,2,3] [] [1,7] [5]
            arrayMap(x -> n, a)                                        | [2,2,2] [] [3,3] [1]
            arrayMap(x -> x + n, [10, 20])                             | [12,22] [10,20] [13,23] [11,21]
            arrayMap(x -> arrayCount(y -> y + n > x, a), a)            | [2,3,3] [] [2,1] [1]
            arrayMap(x -> arraySum(x -> x * n, range(x)), a)           | [6,0,2] [] [0,45] [6]
            arrayFilter((x, i) -> x > a[i - 1], a, arrayEnumerate(a))  | [3,2] [] [6] [4]
            arrayFold((sum, x) -> sum * n + x, a, toUInt64(1))         | 24 1 15 5
            arraySort(x -> x % (n + 1), a)                             | [3,1,2] [] [0,6] [4]
            arraySplit(x -> x > n, a)                                  | [[3,1,2]] [] [[0],[6]] [[4]]
            arrayFill(x -> x > n, a)                                   | [3,3,3] [] [0,6] [4]
            arrayIntersect(a, [n, 6])                                  | [2] [] [6] []
            if(n > 1, arrayMap(x -> x + n, a), [])                     | [5,3,4] [] [3,9] []
            mapApply((k, v) -> (k + n, v), mapFromArrays(a, a))        | {5:3,3:1,4:2} {} {3:0,9:6} {5:4}
            """)
    void eachElementSeesItsOwnRow(String expression, String rows) {
        assertThat(String.join(" ", TestExpressions.evaluate(expression, ROWS, SEEDED)))
                .isEqualTo(rows);
    }

    @Test
    void aParameterIsNoInput() {
        assertThat(CompiledExpression.compile(SqlParser.expression("arrayMap(n -> n + 1, a)"), ROWS.fields())
                        .inputs())
                .containsExactly("a");
    }

    @Test
    void whatALambdaCapturesIsComputedOnlyForTheElementsThatNeedIt() {
        assertThat(TestExpressions.evaluate("arrayMap(x -> x + intDiv(6, n), a)", ROWS, SEEDED))
                .containsExactly("[6,4,5]", "[]", "[2,8]", "[10]");
        assertThat(TestExpressions.evaluate("arrayMap(x -> if(x = 4, 0, intDiv(6, n - 1)), a)", ROWS, SEEDED))
                .containsExactly("[6,6,6]", "[]", "[3,3]", "[0]");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "arrayMap(x -> intDiv(6, x), a)",
                "arrayMap(x -> x + intDiv(6, n - 3), a)",
                "arrayMap(x -> arrayMap(y -> y + intDiv(6, x), [1, 2]), a)",
                "if(n != 2, arrayMap(x -> if(x < 3, intDiv(6, x), 0), a), [])",
                "arrayFold((sum, x) -> toUInt8(intDiv(6, x)), a, 0)",
                "arrayMap((x, y) -> x, a, if(n = 3, [1], a))"
            })
    void aFailureNamesTheRowAndNotTheElement(String expression) {
        assertThatThrownBy(() -> TestExpressions.evaluate(expression, ROWS, SEEDED))
                .isInstanceOfSatisfying(
                        ShardgateException.class,
                        failure -> assertThat(failure.details()).containsEntry("row", 3L));
    }

    @Test
    void anElementsRandomValueDependsOnlyOnItsRowAndItsPosition() {
        List<String> all = TestExpressions.evaluate("arrayMap(x -> rand64(x), a)", ROWS, SEEDED);

        assertThat(String.join("", all).split("\\D+", -1))
                .filteredOn(value -> !value.isEmpty())
                .hasSize(6)
                .doesNotHaveDuplicates();
        assertThat(TestExpressions.evaluate("if(n = 3, arrayMap(x -> rand64(x), a), [])", ROWS, SEEDED))
                .containsExactly("[]", "[]", all.get(2), "[]");
    }

    /** A copy of the array for each of its elements would take 320 GB. */
    @Test
    void aLargeCapturedValueIsNotCopiedForEachElement() {
        String numbers = IntStream.range(0, 200_000).mapToObj(Integer::toString).collect(joining(",", "[[", "]]"));

        assertThat(TestExpressions.evaluate(
                        "arraySum(i -> x[i], arrayEnumerate(x))",
                        TestExpressions.block("Array(UInt32)", numbers),
                        SEEDED))
                .containsExactly("19999900000");
    }

    /** Together the copies take 160 MB, which is more than one column may. */
    @Test
    void elementsWhoseValuesAreTooLargeTogetherAreComputedInSmallerBatches() {
        Block text = TestExpressions.block("String", "['" + "a".repeat(40_000) + "']");

        assertThat(TestExpressions.evaluate("arraySum(i -> length(substring(x, i + 1, 2)), range(4000))", text, SEEDED))
                .containsExactly("8000");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            arrayMap(x -> x + c, a)                            | arrayMap(x_ -> x_ + x, a)
            arrayMap((x, x_) -> x + x_ + c, a, a)              | arrayMap((x__, x_) -> x__ + x_ + x, a, a)
            arrayMap(x -> arrayMap(x_ -> x + x_ + c, a), a)    | arrayMap(x__ -> arrayMap(x_ -> x__ + x_ + x, a), a)
            arrayMap(x -> arrayMap(x -> x, [x, c]), a)         | arrayMap(x_ -> arrayMap(x -> x, [x_, x]), a)
            """)
    void aParameterIsPrintedSoThatItHidesNoColumn(String written, String printed) {
        assertThat(SqlPrinter.print(withColumnX(SqlParser.expression(written)))).isEqualTo(printed);
    }

    /** Puts the column x in the place of the column c, as the expansion of an alias may. */
    private static Expression withColumnX(Expression expression) {
        if (expression instanceof Call call) {
            return new Call(
                    call.function(),
                    call.arguments().stream().map(LambdaTest::withColumnX).toList());
        } else if (expression instanceof Lambda lambda) {
            return new Lambda(lambda.parameters(), withColumnX(lambda.body()));
        }
        return expression.equals(Identifier.of("c")) ? Identifier.of("x") : expression;
    }
}
