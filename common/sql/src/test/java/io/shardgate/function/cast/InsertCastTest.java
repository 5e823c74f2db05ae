package io.shardgate.function.cast;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.column.Column;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.expression.TestExpressions;
import io.shardgate.sql.parser.SqlParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The conversions of an insert, which differ from CAST in that nothing wraps and no fraction becomes an integer. */
class InsertCastTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            UInt64          | [255]                        | UInt8             | 255
            Float64         | [0.29]                       | Decimal(9, 2)     | 0.29
            Float64         | [0.30000000000000004]        | Decimal(9, 2)     | 0.3
            Float64         | [-1.239]                     | Decimal(38, 2)    | -1.23
            Decimal(9, 3)   | [1.239]                      | Decimal(9, 2)     | 1.23
            Decimal(38, 3)  | [1.239]                      | Decimal(9, 2)     | 1.23
            String          | ['1.239']                    | Decimal(9, 2)     | 1.23
            String          | ['12.0']                     | UInt8             | 12
            Float64         | [1e19]                       | UInt64            | 10000000000000000000
            Decimal(38, 10) | [-7]                         | Int8              | -7
            String          | ['12']                       | Nullable(UInt8)   | 12
            Nullable(UInt8) | [1]                          | Bool              | true
            DateTime64(3)   | ['2025-01-30 10:00:00.999']  | DateTime          | 2025-01-30 10:00:00
            Enum8('a' = 1)  | ['a']                        | Enum16('a' = 300) | a
            Array(UInt8)    | [[1,2]]                      | Array(String)     | ['1','2']
            Int8            | [-1]                         | Int256            | -1
            Float64         | [1e20]                       | UInt128           | 100000000000000000000
            Float64         | [19.99]                      | Decimal(76, 40)   | 19.99
            UInt256         | [255]                        | UInt8             | 255
            Map(Int8, Int8) | [{1:2}]                      | JSON              | {"1":2}
            IPv4            | ['1.2.3.4']                  | IPv6              | ::ffff:1.2.3.4
            """)
    void aValueThatFitsIsKept(String from, String values, String to, String expected) {
        assertThat(TestExpressions.texts(cast(from, values, to), SqlParser.type(to)))
                .containsExactly(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            UInt16           | [1,256]                       | UInt8
            Int8             | [1,-1]                        | UInt64
            UInt64           | [1,9223372036854775808]       | Int64
            UInt8            | [1,2]                         | Bool
            Float64          | [1,1.5]                       | Int32
            Float64          | [1,nan]                       | Int32
            Float64          | [1,1e300]                     | Float32
            Decimal(9, 2)    | [1,1000]                      | Decimal(5, 2)
            Date32           | ['1970-01-01','1969-12-31']   | Date
            String           | ['a','abc']                   | FixedString(2)
            Int8             | [1,2]                         | Enum8('a' = 1)
            Nullable(UInt8)  | [1,NULL]                      | UInt8
            Nullable(UInt16) | [NULL,256]                    | Nullable(UInt8)
            Int8             | [1,-1]                        | UInt128
            UInt128          | [1,18446744073709551616]      | UInt64
            Int256           | [1,-1]                        | UInt256
            Float64          | [1,1.5]                       | Int128
            Float64          | [1,1e39]                      | UInt128
            UInt128          | [1,100000000000]              | Decimal(50, 40)
            Decimal(50, 2)   | [1,1.5]                       | Int256
            Tuple(Int16)     | [(1),(256)]                   | Tuple(UInt8)
            Array(UInt16)    | [[1,2,3],[4,256]]             | Array(UInt8)
            """)
    void aValueThatDoesNotFitIsRefusedWithItsRow(String from, String values, String to) {
        assertThatThrownBy(() -> cast(from, values, to))
                .isInstanceOfSatisfying(
                        ShardgateException.class,
                        failure -> assertThat(failure.details())
                                .containsEntry("row", 2L)
                                .containsKey("value"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            toDecimal32('1.23', 2) IN (1.239)   | UInt8\t0
            toDecimal32('1.23', 2) = '1.239'    | !69
            toInt32('1.0')                      | !6
            toInt32OrZero('1.0')                | Int32\t0
            """)
    void queriesDoNotTakeTheLibertiesOfAnInsert(String expression, String outcome) {
        assertThat(TestExpressions.outcome(expression)).isEqualTo(outcome);
    }

    @Test
    void aTupleThatSharesNoNameWithTheColumnIsRefused() {
        assertThat(TestExpressions.texts(
                        cast("Tuple(a UInt8, b UInt8)", "[(1,2)]", "Tuple(b String, c UInt8)"),
                        SqlParser.type("Tuple(String, UInt8)")))
                .containsExactly("('2',0)");
        assertThatThrownBy(() -> cast("Tuple(a UInt8)", "[(1)]", "Tuple(b UInt8)"))
                .hasMessageContaining("share no element's name");
    }

    private static Column cast(String from, String values, String to) {
        return InsertCast.cast(TestExpressions.column(from, values), SqlParser.type(from), SqlParser.type(to));
    }
}
