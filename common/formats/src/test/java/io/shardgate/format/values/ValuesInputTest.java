package io.shardgate.format.values;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.error.ErrorCode;
import io.shardgate.format.FormatFixture;
import io.shardgate.format.InputContext;
import io.shardgate.settings.RequestLimits;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ValuesInputTest {
    private final FormatFixture values = FormatFixture.of("Values", "k Int64", "v String");

    @Test
    void rowsMayHaveCommentsAndAFinalSemicolon() {
        assertThat(values.rows("( -1 ,'a;)' ) , -- it's\n(/* ) */ '2', 'b''c') (NULL, default); # done"))
                .isEqualTo("(-1,'a;)'),(2,'b\\'c'),(0,'')");
        assertThat(values.refusal("(1,'a'); (2,'b')")).hasMessageContaining("after the ';'");
    }

    @Test
    void malformedRowsAreRefused() {
        for (String body :
                List.of("(1)", "()", "(1,'a',2)", "(,1,'a')", "1,'a'", "(1,'a'", "(1,'a)", "(1],'a')", "(1,a)")) {
            assertThat(values.refusal(body).details()).as(body).containsEntry("row", 1L);
        }
    }

    @Test
    void aNumberThatDoesNotFitIsNotRoundedUntilItDoes() {
        assertThat(values.refusal("(-9223372036854775809,'')")).hasMessageContaining("outside the type's range");
        assertThat(values.refusal("(1.9,'')").details()).containsEntry("value", "1.9");
    }

    @Test
    void expressionsAreComputedAndConvertedExactly() {
        assertThat(
                        values.rows(
                                "(1 + 2, concat('a', 'b')), (2.0, 5), (toInt8(-1), unhex('41')), (nullIf(1, 1), toString(now()))"))
                .isEqualTo("(3,'ab'),(2,'5'),(-1,'A'),(0,'2026-03-10 00:00:00')");
        assertThat(values.refusal("(1, ''), (3 / 2, '')").details())
                .containsEntry("row", 2L)
                .containsEntry("value", "3 / 2");
    }

    @Test
    void whatJdbcSendsIsRead() {
        FormatFixture table = FormatFixture.of(
                "Values", "t DateTime", "d Decimal(9, 2)", "b Bool", "m Map(String, Int32)", "f FixedString(2)");
        assertThat(table.rows("(fromUnixTimestamp64Nano(1700000000123000000), 1.50, 1, {'k': 1}, unhex('4142'))"))
                .isEqualTo("('2023-11-14 22:13:20',1.5,true,{'k':1},'AB')");
    }

    @Test
    void containersMayHoldExpressions() {
        assertThat(FormatFixture.of("Values", "a Array(Int64)", "n Nullable(Int8)")
                        .rows("([1, 2.0], 1 + 1), ([1 + 1], NULL)"))
                .isEqualTo("([1,2],2),([2],NULL)");
    }

    @Test
    void parametersAreValuesAndNeverSql() {
        InputContext context = new InputContext(
                FormatFixture.NOW,
                -1,
                null,
                RequestLimits.DEFAULTS,
                Map.of("k", "7", "v", "'), (8, '"),
                ZoneOffset.UTC,
                bytes -> {});
        FormatFixture given = new FormatFixture(values.format(), values.fields(), values.settings(), context);
        assertThat(given.rows("({k:Int32}, {v: String})")).isEqualTo("(7,'\\'), (8, \\'')");
        assertThat(given.refusal("({x:Int32}, '')").code()).isEqualTo(ErrorCode.UNKNOWN_QUERY_PARAMETER);
    }

    @Test
    void aLackOfMemoryIsNoBadRowToSkip() {
        InputContext context = new InputContext(
                FormatFixture.NOW, -1, null, RequestLimits.DEFAULTS, Map.of(), ZoneOffset.UTC, bytes -> {
                    throw ErrorCode.MEMORY_LIMIT_EXCEEDED.exception("The budget is taken");
                });
        FormatFixture lenient =
                FormatFixture.of("Values", "v Array(Int32)").with("input_format_allow_errors_num", "10");
        FormatFixture starved = new FormatFixture(lenient.format(), lenient.fields(), lenient.settings(), context);

        assertThat(starved.refusal("([1 + 1])").code()).isEqualTo(ErrorCode.MEMORY_LIMIT_EXCEEDED);
    }

    @Test
    void numbersAreReadWithoutPassingThroughAFloat() {
        FormatFixture numbers = FormatFixture.of("Values", "n Int64", "d Decimal(9, 2)");
        assertThat(numbers.rows("(9007199254740993.0, 1.239), (1e3, 0.1 + 0.2)"))
                .isEqualTo("(9007199254740993,1.23),(1000,0.3)");
        assertThat(numbers.refusal("(9007199254740993.5, 0)")).hasMessageContaining("expected a whole number");
    }
}
