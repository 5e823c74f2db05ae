package io.shardgate.function.expression;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.shardgate.block.Block;
import io.shardgate.function.eval.EvaluationContext;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.sql.parser.SqlParser;
import java.lang.management.ManagementFactory;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WideNumberExpressionsTest {
    /** ClickHouse 26.7 reads each of these literals as a Float64 first, and loses its last digits. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            toUInt128(340282366920938463463374607431768211455)                | 340282366920938463463374607431768211455
            toDecimal256(-18446744073709551617, 2)                            | -18446744073709551617
            toUInt128('18446744073709551616') = 18446744073709551617          | 0
            toUInt128('18446744073709551617') IN (1, 18446744073709551617)    | 1
            CAST((18446744073709551617, 'a') AS Tuple(UInt128, String))       | (18446744073709551617,'a')
            toUInt128(1) + 18446744073709551617                               | 18446744073709551618
            """)
    void aLongLiteralKeepsItsDigitsBesideAWideType(String sql, String value) {
        assertThat(TestExpressions.outcome(sql)).endsWith("\t" + value);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            x = 5
            x < 2.5
            toUInt64(x)
            toFloat64(x)
            x % 7
            x + x
            cityHash64(x)
            """)
    void theUsualOperationsAllocateOnlyTheirColumns(String sql) {
        int rows = 1 << 14;
        Block one = TestExpressions.block("UInt128", "[340282366920938463463374607431768211455]");
        Block block = new Block(one.fields(), List.of(ColumnLoops.repeat(one.column("x"), rows)), rows);
        CompiledExpression compiled = CompiledExpression.compile(SqlParser.expression(sql), block.fields());
        EvaluationContext context = EvaluationContext.random(TestExpressions.NOW, rows);
        compiled.evaluate(one, context);

        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadAllocatedBytes();
        compiled.evaluate(block, context);
        // One BigInteger for each row, with the array that it is read from, would take more than this.
        assertThat((threads.getCurrentThreadAllocatedBytes() - before) / rows).isLessThan(100);
    }
}
