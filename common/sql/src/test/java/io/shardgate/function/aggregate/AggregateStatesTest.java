package io.shardgate.function.aggregate;

import static io.shardgate.function.expression.TestExpressions.column;
import static io.shardgate.function.expression.TestExpressions.texts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.type.AggregateFunctionType;
import io.shardgate.type.DataType;
import io.shardgate.type.SimpleType;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AggregateStatesTest {
    private static final DataType NUMBER = SimpleType.UINT64;

    /** These bytes are in users' parts, so they must never change. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            count         | UInt8              | [1,2,3]                   | 01a5a02d4103
            sum           | Decimal(9, 1)      | [1.5,-2]                  | 01fbe02b29fbffffffffffffffffffffffffffffff
            avg           | UInt8              | [1,2]                     | 01ab35308d020300000000000000
            varPop        | UInt8              | [1,2]                     | 01bc007c0202000000000000f83f000000000000e03f
            max           | Tuple(String, Array(Nullable(Int8))) | [('a',[NULL,-1])] | 01ad2f72f00161020001ffffffffffffffff
            uniq          | String             | ['a','b','a']             | 01bb3b1e1d02cafeb699fcf022a3bb90d2a9a71c
            uniqExact     | String             | ['b','a','b']             | 01a93453f502020161020162
            groupArray    | FixedString(2)     | ['bb','aa']               | 015045699f0262626161
            quantile      | UInt8              | [2,1,2]                   | 01f67b0e3102000000000000f03f01000000000000004002
            sumMap        | Map(String, Nullable(UInt8)) | [{'b':1,'a':NULL}] | 013ca51fa60202016100020162010100000000000000
            sum           | Nullable(UInt8)    | [NULL]                    | ""
            """)
    void aStateKeepsItsStoredForm(String function, String type, String values, String hex) {
        BytesColumn state = (BytesColumn) aggregate(function + "State", SqlParser.type(type), column(type, values));

        assertThat(HexFormat.of().formatHex(state.bytes(), 0, state.end(0))).isEqualTo(hex);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "count",
                "sum",
                "avg",
                "min",
                "any",
                "anyLast",
                "groupBitAnd",
                "uniq",
                "uniqExact",
                "sumDistinct",
                "groupArray",
                "groupArray(5)",
                "groupArrayLast(3)",
                "quantiles(0.1, 0.5)",
                "quantileExact(0.9)",
                "sumOrNull"
            })
    void mergedStatesGiveWhatAllTheRowsGive(String function) {
        Random random = new Random(function.hashCode());
        Column values = new LongColumn(random.longs(300, 0, 100).toArray());
        int[] offsets = IntStream.concat(IntStream.of(0, values.size()), random.ints(40, 0, values.size()))
                .sorted()
                .toArray();
        AggregateFunction whole = AggregateFunctions.resolve(function, List.of(NUMBER));
        Column states =
                AggregateFunctions.resolve(function, List.of(NUMBER), "State").aggregateRuns(List.of(values), offsets);

        Column fewer = AggregateFunctions.mergingIntoState(whole.stateType())
                .aggregateRuns(List.of(states), new int[] {0, 7, 7, states.size()});

        assertThat(texts(overAll(AggregateFunctions.merging(whole.stateType()), fewer), whole.resultType()))
                .isEqualTo(texts(overAll(whole, values), whole.resultType()));
    }

    @Test
    void uniqIsExactForSmallCountsAndBoundedForLargeOnes() {
        assertThat(((LongColumn) aggregate("uniq", NUMBER, range(0, 65_536))).get(0))
                .isEqualTo(65_536);
        assertThat(aggregate("uniqState", NUMBER, range(0, 65_536)).byteSize()).isLessThan(330 << 10);
        assertThat(((LongColumn) aggregate("uniq", NUMBER, range(0, 500_000))).get(0))
                .isCloseTo(500_000, within(5_000L));
        assertThat(aggregate("uniqState", NUMBER, range(0, 500_000)).byteSize()).isLessThan(65 << 10);
    }

    @Test
    void aUniqStateDoesNotDependOnHowItWasMerged() {
        AggregateFunction uniq = AggregateFunctions.resolve("uniqState", List.of(NUMBER));
        Column values = range(0, 200_000);
        Column states = uniq.aggregateRuns(List.of(values), new int[] {0, 10, 40_000, 150_000, 200_000});

        BytesColumn merged = (BytesColumn)
                aggregate("uniqMergeState", uniq.resultType(), states.gather(new int[] {3, 0, 2, 1, 3}, 0, 5));

        BytesColumn direct = (BytesColumn) overAll(uniq, values);
        assertThat(Arrays.copyOf(merged.bytes(), merged.end(0)))
                .isEqualTo(Arrays.copyOf(direct.bytes(), direct.end(0)));
    }

    @Test
    void aQuantileStateIsBoundedAndStaysCloseThroughManyMerges() {
        int count = 200_000;
        AggregateFunction quantile = AggregateFunctions.resolve("quantileState", List.of(NUMBER));
        // Multiplying by a prime shuffles the numbers below the count.
        Column values = new LongColumn(
                LongStream.range(0, count).map(i -> i * 7919 % count).toArray());
        Column states = quantile.aggregateRuns(
                List.of(values),
                IntStream.rangeClosed(0, 40).map(i -> i * count / 40).toArray());
        Column merged = quantile.resultType().newColumn();
        for (int i = 0; i < states.size(); i++) {
            merged.appendRange(states, i, i + 1);
            merged = aggregate("quantileMergeState", quantile.resultType(), merged);
        }

        assertThat(merged.byteSize()).isLessThan(90 << 10);
        for (double level : new double[] {0, 0.01, 0.5, 0.99, 1}) {
            LongColumn found = (LongColumn) aggregate("quantileMerge(" + level + ")", quantile.resultType(), merged);
            assertThat(found.getDouble(0)).isCloseTo(level * (count - 1), within(count / 1000.0));
        }
    }

    @Test
    void aDamagedOrNewerStateIsAnError() {
        BytesColumn state = (BytesColumn) aggregate("uniqExactState", NUMBER, range(0, 2));
        byte[] bytes = Arrays.copyOf(state.bytes(), state.end(0));
        for (int at = 1; at < bytes.length; at++) {
            byte[] flipped = bytes.clone();
            flipped[at] ^= 1;
            assertRefused("uniqExact", flipped, ErrorCode.CORRUPTED_DATA);
            assertRefused("uniqExact", Arrays.copyOf(bytes, at), ErrorCode.CORRUPTED_DATA);
        }
        assertRefused("sum", bytes, ErrorCode.CORRUPTED_DATA);
        bytes[0] = 2;
        assertRefused("uniqExact", bytes, ErrorCode.UNKNOWN_FORMAT_VERSION);
    }

    private static void assertRefused(String function, byte[] state, ErrorCode code) {
        Column states = new BytesColumn(0, state, new int[] {0, state.length});
        assertThatThrownBy(() -> overAll(
                        AggregateFunctions.merging(new AggregateFunctionType(function, List.of(NUMBER))), states))
                .isInstanceOfSatisfying(
                        ShardgateException.class,
                        refusal -> assertThat(refusal.code()).isEqualTo(code));
    }

    private static Column range(long from, long to) {
        return new LongColumn(LongStream.range(from, to).toArray());
    }

    private static Column aggregate(String function, DataType type, Column values) {
        return overAll(AggregateFunctions.resolve(function, List.of(type)), values);
    }

    private static Column overAll(AggregateFunction function, Column values) {
        return function.aggregateRuns(List.of(values), new int[] {0, values.size()});
    }
}
