package io.shardgate.function.expression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.block.Block;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.function.eval.EvaluationContext;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.parser.SqlParser;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DefaultTimeZoneTest {
    private static final Instant NOW = Instant.parse("2024-01-01T20:00:00Z");

    /** The expected values are those of ClickHouse 26.7 in the zone Asia/Kolkata. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            today() | 2024-01-02
            toHour(now64()) | 1
            toDate(1704139200) | 2024-01-02
            CAST(1704139200, 'Date') | 2024-01-02
            fromUnixTimestamp(1704139200) | 2024-01-02 01:30:00
            fromUnixTimestamp(1704139200, '%H') | 01
            toUInt32(toStartOfDay(toDate('2024-01-01'))) | 1704047400
            toUnixTimestamp('2024-01-01 00:00:00') | 1704047400
            CAST(toDateTime(1704139200, 'UTC'), 'DateTime') | 2024-01-01 20:00:00
            """)
    void anExpressionThatNamesNoZoneIsInTheServers(String expression, String expected) {
        Expression text = Expression.Call.of("toString", inKolkata(expression));
        Column value = CompiledExpression.compile(text, List.of())
                .evaluate(new Block(List.of(), List.of(), 1), EvaluationContext.random(NOW, 1));
        assertThat(((BytesColumn) value).getString(0)).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "addHours(today(), 1)",
                "dateDiff('second', today(), now())",
                "toDateOrDefault(1704139200)",
                "arrayMap(x -> toDate(x), [1704139200])"
            })
    void whatWouldBeComputedInUtcIsRefused(String expression) {
        assertThatThrownBy(() -> inKolkata(expression)).hasMessageContaining("Asia/Kolkata");
    }

    private static Expression inKolkata(String expression) {
        return DefaultTimeZone.apply(ZoneId.of("Asia/Kolkata"), SqlParser.expression(expression), List.of());
    }
}
