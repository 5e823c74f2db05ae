package io.shardgate.text.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.error.ShardgateException;
import io.shardgate.settings.StatementSettings;
import io.shardgate.text.TextBuffer;
import io.shardgate.text.ValueParser;
import io.shardgate.type.DataType;
import io.shardgate.type.DecimalType;
import io.shardgate.type.WideIntegerType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class WideNumberTextTest {
    private final Random random = new Random(1);

    @Test
    void integersAgreeWithBigIntegerUpToTheEndsOfTheirRange() {
        for (WideIntegerType type : WideIntegerType.values()) {
            int bits = Byte.SIZE * type.width() - (type.isSigned() ? 1 : 0);
            BigInteger largest = BigInteger.ONE.shiftLeft(bits).subtract(BigInteger.ONE);
            BigInteger smallest = type.isSigned() ? largest.not() : BigInteger.ZERO;
            List<BigInteger> numbers = new ArrayList<>(List.of(smallest, largest, BigInteger.ZERO));
            for (int length = 1; length <= bits; length++) {
                BigInteger number = new BigInteger(length, random);
                numbers.add(type.isSigned() && random.nextBoolean() ? number.negate() : number);
            }
            for (BigInteger number : numbers) {
                BytesColumn column = (BytesColumn) parse(type, number.toString());
                assertThat(valueOf(column, type.isSigned())).isEqualTo(number);
                assertThat(print(type, column)).isEqualTo(number.toString());
            }
            for (BigInteger outside : List.of(
                    largest.add(BigInteger.ONE),
                    smallest.subtract(BigInteger.ONE),
                    largest.pow(2),
                    largest.shiftLeft(1).negate())) {
                assertThatThrownBy(() -> parse(type, outside.toString()))
                        .hasMessageContaining("outside the type's range, " + smallest + " to " + largest);
            }
        }
    }

    @Test
    void integersHaveTheNotationsOfTheNarrowOnes() {
        WideIntegerType type = WideIntegerType.UINT128;
        for (String text : List.of("+12", "12.0", "0".repeat(100) + "12")) {
            assertThat(print(type, parse(type, text))).isEqualTo("12");
        }
        assertThat(print(type, parse(type, "-0"))).isEqualTo("0");
        for (String text : List.of("", "-", "1.5", "1.000", "1e3", "1,5", "0x1")) {
            assertThatThrownBy(() -> parse(type, text), text).isInstanceOf(ShardgateException.class);
        }
        ValueParser numbers = TextCodecs.numberParser(type, StatementSettings.DEFAULTS);
        assertThat(print(type, parse(numbers, type, "1.5e30"))).isEqualTo("15" + "0".repeat(29));
        assertThat(print(type, parse(numbers, type, "0e99999999999"))).isEqualTo("0");
        assertThatThrownBy(() -> parse(numbers, type, "1e99999999999")).hasMessageContaining("range");
    }

    @Test
    void decimalsOfEveryPrecisionAgreeWithBigDecimal() {
        for (int precision = 1; precision <= 76; precision++) {
            for (int scale : new int[] {0, random.nextInt(precision + 1), precision}) {
                DecimalType type = new DecimalType(precision, scale);
                BigInteger bound = BigInteger.TEN.pow(precision + 2);
                for (BigInteger digits : List.of(
                        BigInteger.ONE.subtract(bound), new BigInteger(1 + random.nextInt(300), random).mod(bound))) {
                    BigDecimal number = new BigDecimal(digits, scale + 2);
                    String cut = number.setScale(scale, RoundingMode.DOWN)
                            .stripTrailingZeros()
                            .toPlainString();
                    assertThat(print(type, parse(type, number.toPlainString()))).isEqualTo(cut);
                    assertThat(print(type, parse(type, digits + "e-" + (scale + 2))))
                            .isEqualTo(cut);
                }
                String tooLarge = "1e" + (precision - scale);
                assertThatThrownBy(() -> parse(type, tooLarge)).hasMessageContaining("digits before the point");
            }
        }
    }

    private static Column parse(DataType type, String text) {
        return parse(TextCodecs.parser(type, StatementSettings.DEFAULTS), type, text);
    }

    private static Column parse(ValueParser parser, DataType type, String text) {
        Column column = type.newColumn();
        parser.parse(text.getBytes(UTF_8), 0, text.length(), column);
        return column;
    }

    private static String print(DataType type, Column column) {
        TextBuffer text = new TextBuffer();
        TextCodecs.printer(type).print(column, 0, text);
        return text.toString();
    }

    private static BigInteger valueOf(BytesColumn column, boolean signed) {
        byte[] bigEndian = new byte[column.length(0)];
        for (int i = 0; i < bigEndian.length; i++) {
            bigEndian[i] = column.bytes()[bigEndian.length - 1 - i];
        }
        return signed ? new BigInteger(bigEndian) : new BigInteger(1, bigEndian);
    }
}
