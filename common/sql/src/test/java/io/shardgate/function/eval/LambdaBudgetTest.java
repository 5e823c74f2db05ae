package io.shardgate.function.eval;

import static io.shardgate.type.SimpleType.UINT8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.column.LongColumn;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LambdaBudgetTest {
    /** The innermost body only claims to have searched 1 GiB, which keeps the test quick. */
    @Test
    void nestedLambdasShareOneBudgetAndDoNotRetryOnceItIsSpent() {
        AtomicInteger batches = new AtomicInteger();
        ExpressionNode body = ExpressionNode.varying(UINT8, rows -> {
            batches.incrementAndGet();
            rows.account(1 << 30);
            return new LongColumn(new long[rows.size()]);
        });
        ExpressionNode nested = overHundredElements(overHundredElements(overHundredElements(body)));

        assertThatThrownBy(() -> nested.evaluate(new RowSelection(List.of(), 1, RowSelection.ONE.context())))
                .hasMessageContaining("more than 4096 MiB");
        assertThat(batches).hasValue(4);
    }

    private static ExpressionNode overHundredElements(ExpressionNode body) {
        return new LambdaFunction(body, /* isConstant= */ false)
                .call(UINT8, List.of(ExpressionNode.constant(UINT8, 0)), (columns, lambda) -> {
                    int[] owners = IntStream.range(0, 100 * columns.get(0).size())
                            .map(element -> element / 100)
                            .toArray();
                    lambda.apply(List.of(), owners, element -> element % 100);
                    return columns.get(0);
                });
    }
}
