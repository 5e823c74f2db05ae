package io.shardgate.function.kernel;

import static io.shardgate.type.WideIntegerType.UINT256;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.column.Column;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Random;
import org.junit.jupiter.api.Test;

class WideNumberTest {
    private static final BigInteger MODULUS = BigInteger.ONE.shiftLeft(256);

    private final Random random = new Random(1);

    @Test
    void arithmeticAgreesWithBigInteger() {
        for (int round = 0; round < 3000; round++) {
            BigInteger a = next();
            BigInteger b = next();
            int bits = random.nextInt(256);
            assertSame(of(a).add(of(b)), a.add(b));
            assertSame(of(a).subtract(of(b)), a.subtract(b));
            assertSame(of(a).multiply(of(b)), a.multiply(b));
            assertSame(of(a).shiftLeft(bits), a.shiftLeft(bits));
            assertSame(of(a).shiftRight(bits), a.shiftRight(bits));
            assertThat(of(a).compareWith(of(b))).isEqualTo(a.compareTo(b));
            if (b.signum() != 0) {
                WideNumber quotient = new WideNumber();
                WideNumber divisor = of(b);
                assertSame(of(a).divideInto(quotient, divisor), a.remainder(b));
                assertSame(quotient, a.divide(b));
                assertSame(divisor, b.abs());
            }
        }
    }

    @Test
    void scalingAgreesWithBigIntegerUntilNoTypeHoldsTheResult() {
        for (int round = 0; round < 3000; round++) {
            BigInteger a = next();
            int digits = random.nextInt(77);
            BigInteger power = BigInteger.TEN.pow(digits);
            WideNumber smaller = of(a);
            assertThat(smaller.scaleDown(digits)).isEqualTo(a.remainder(power).signum() == 0);
            assertSame(smaller, a.divide(power));

            WideNumber larger = of(a).scaleUp(digits);
            assertThat(larger.isNegative()).isEqualTo(a.signum() < 0);
            assertThat(larger.fits(32, true)).isEqualTo(a.multiply(power).bitLength() < 256);
            if (larger.fits(32, true)) {
                assertSame(larger, a.multiply(power));
            }
        }
    }

    @Test
    void floatsAreConvertedToTheNearestAndTruncatedExactly() {
        for (int round = 0; round < 3000; round++) {
            BigInteger a = next();
            assertThat(of(a).doubleValue()).isEqualTo(a.doubleValue());
            double real = a.doubleValue() / 3;
            assertSame(new WideNumber().setTruncated(real), new BigDecimal(real).toBigInteger());
        }
        assertThat(new WideNumber().setTruncated(1e300).fits(32, false)).isFalse();
        assertThat(new WideNumber().setTruncated(Double.NEGATIVE_INFINITY).compareWith(of(MODULUS.negate())))
                .isNegative();
    }

    /** Numbers next to a power of two have the long runs of equal bits that carries pass through. */
    private BigInteger next() {
        int bits = random.nextInt(256);
        BigInteger magnitude = random.nextBoolean()
                ? new BigInteger(bits, random)
                : BigInteger.ONE.shiftLeft(bits).add(BigInteger.valueOf(random.nextInt(3) - 1));
        return random.nextBoolean() ? magnitude : magnitude.negate();
    }

    private static WideNumber of(BigInteger value) {
        return new WideNumber().set(value);
    }

    private static void assertSame(WideNumber actual, BigInteger expected) {
        Column column = UINT256.newColumn();
        actual.appendTo(column);
        assertThat(WideDecimals.read(column, 0, UINT256).toBigInteger()).isEqualTo(expected.mod(MODULUS));
    }
}
