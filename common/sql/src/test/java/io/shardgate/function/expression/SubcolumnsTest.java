package io.shardgate.function.expression;

import static io.shardgate.type.SimpleType.UINT8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.block.Block;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.eval.EvaluationContext;
import io.shardgate.sql.parser.SqlParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SubcolumnsTest {
    private static final Block OBJECTS = TestExpressions.block("JSON", """
            ['{"n":3,"o":{"a":"x,]"}}', '{"n":"7","o":1,"o.a":true}', '{}', '{"n":300.5,"l":[[1],[]]}']""");

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            Tuple(a Tuple(b UInt8))     | [((1)),((2))]        | x.a.b     | 1 2
            Tuple(`a.b` UInt8)          | [(1),(2)]            | `x.a.b`   | 1 2
            Array(Tuple(a UInt8))       | [[(1),(2)],[]]       | x.a       | [1,2] []
            Map(String, Tuple(a UInt8)) | [{'k':(1)},{}]       | x.values.a | [1] []
            Array(Nullable(UInt8))      | [[NULL,1],[]]        | x.size0   | 2 0
            Nullable(UInt8)             | [NULL,1]             | x.null    | 1 0
            Array(JSON)                 | [['{"a":1}','{}'],[]] | x.a      | ['1',NULL] []
            Nullable(JSON)              | [NULL,'{"a":1}']     | x.a::UInt8 | 0 1
            JSON(a.b UInt8)             | ['{"a":{"b":5}}','{}'] | x.a.b + 1 | 6 1
            """)
    void aDottedNameReadsAPartOfItsColumn(String type, String values, String sql, String expected) {
        assertThat(evaluate(sql, TestExpressions.block(type, values))).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            x.n                       | 3 7 NULL 300.5
            x.n::UInt16               | 3 7 0 300
            x.n.:Int64                | 3 NULL NULL NULL
            x.n.:String               | NULL 7 NULL NULL
            x.n > 5                   | 0 1 NULL 1
            x.o                       | NULL 1 NULL NULL
            x.o.a                     | x,] true NULL NULL
            x.^o                      | {"a":"x,]"} {"a":true} {} {}
            x.l::Array(Array(UInt8))  | [] [] [] [[1],[]]
            """)
    void eachValueAtAJsonPathIsConvertedFromItsOwnType(String sql, String expected) {
        assertThat(evaluate(sql, OBJECTS)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            cityHash64(x.n) | Cast it
            x.n < '10'      | Cast it
            x.n + 1         | Cast it
            x.n.:Date       | Write ::Date
            cityHash64(x)   | Hash one of its paths
            """)
    void whatDependsOnAJsonValuesTypeIsRefused(String sql, String remedy) {
        assertThatThrownBy(() -> compile(sql)).hasMessageContaining(remedy);
    }

    @Test
    void anInsertRefusesAJsonValueThatDoesNotFitWithItsRow() {
        CompiledExpression path = compile("x.n");
        assertThat(path.inputs()).containsExactly("x");
        assertThat(path.isColumn()).isFalse();
        assertThatThrownBy(() ->
                        path.castForInsert(UINT8).evaluate(OBJECTS, EvaluationContext.random(TestExpressions.NOW, 4)))
                .isInstanceOfSatisfying(
                        ShardgateException.class,
                        failure -> assertThat(failure.details()).containsEntry("row", 4L));
    }

    private static CompiledExpression compile(String sql) {
        return CompiledExpression.compile(SqlParser.expression(sql), OBJECTS.fields());
    }

    private static String evaluate(String sql, Block block) {
        return String.join(
                " ", TestExpressions.evaluate(sql, block, EvaluationContext.random(TestExpressions.NOW, block.rows())));
    }
}
