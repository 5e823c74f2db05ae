package io.shardgate.function.kernel;

import static io.shardgate.type.WideIntegerType.carryOf;

import io.shardgate.binary.LittleEndian;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.function.LongBinaryOperator;

/**
 * A mutable integer of 320 bits, in which a loop computes with the 128- and 256-bit types without allocating. It holds
 * every value of every integer type, and the unscaled value of every decimal, with room to spare. It is not thread-safe.
 */
public final class WideNumber {
    private static final int WORDS = 5;
    private static final int LARGEST_TYPE_BITS = 256;
    private static final long LOW_HALF = 0xFFFF_FFFFL;

    /** Two's complement, from the lowest word up. */
    private final long[] words = new long[WORDS];

    private final long[] scratch = new long[WORDS];

    public WideNumber set(long value) {
        Arrays.fill(words, value >> (Long.SIZE - 1));
        words[0] = value;
        return this;
    }

    public WideNumber set(WideNumber other) {
        System.arraycopy(other.words, 0, words, 0, WORDS);
        return this;
    }

    /** Throws {@link ArithmeticException} if the value is too large for any type. */
    public WideNumber set(BigInteger value) {
        NumericValues.requireFits(value.bitLength() <= LARGEST_TYPE_BITS);
        Arrays.setAll(words, i -> value.shiftRight(i * Long.SIZE).longValue());
        return this;
    }

    /** Reads a value that is stored as an integer of any width. */
    public WideNumber set(Column column, int row, boolean signed) {
        if (column instanceof LongColumn longs) {
            return set(longs.get(row)).wrap(Long.BYTES, signed);
        }
        BytesColumn numbers = (BytesColumn) column;
        int width = numbers.length(row);
        for (int i = 0; i < width / Long.BYTES; i++) {
            words[i] = LittleEndian.readLong(numbers.bytes(), numbers.start(row) + i * Long.BYTES);
        }
        return wrap(width, signed);
    }

    /** Drops the fraction. A float that is too large for any type, or infinite, gives an integer that is too. */
    public WideNumber setTruncated(double value) {
        NumericValues.requireFits(!Double.isNaN(value));
        int exponent = Math.getExponent(value);
        if (exponent < Long.SIZE - 1) {
            return set((long) value);
        }
        int shift = exponent - (Long.SIZE - 2);
        return set((long) Math.scalb(value, -shift)).shiftLeft(Math.min(shift, LARGEST_TYPE_BITS - Integer.SIZE));
    }

    /** Appends the lowest bytes, as many as the column's values have. */
    public void appendTo(Column column) {
        if (column instanceof BytesColumn numbers) {
            int start = numbers.beginValue(numbers.fixedWidth());
            for (int i = 0; i < numbers.fixedWidth() / Long.BYTES; i++) {
                LittleEndian.writeLong(numbers.bytes(), start + i * Long.BYTES, words[i]);
            }
            numbers.endValue(start + numbers.fixedWidth());
        } else {
            ((LongColumn) column).append(words[0]);
        }
    }

    /** Returns the lowest 64 bits. */
    public long longValue() {
        return words[0];
    }

    /** Returns the nearest double. */
    public double doubleValue() {
        if (isNegative()) {
            double magnitude = negate().doubleValue();
            negate();
            return -magnitude;
        }
        int top = Math.max(0, bitLength() - 1) / Long.SIZE;
        if (top == 0) {
            return NumericValues.unsignedToDouble(words[0]);
        }
        int zeros = Long.numberOfLeadingZeros(words[top]);
        long leading = words[top] << zeros | words[top - 1] >>> 1 >>> (Long.SIZE - 1 - zeros);
        long rest = words[top - 1] << zeros;
        for (int i = 0; i < top - 1; i++) {
            rest |= words[i];
        }
        // The lowest bit stands for all that follow, so that a value just above a tie is rounded up.
        return Math.scalb(NumericValues.unsignedToDouble(leading | (rest == 0 ? 0 : 1)), top * Long.SIZE - zeros);
    }

    public boolean isNegative() {
        return words[WORDS - 1] < 0;
    }

    public boolean isZero() {
        return !isNegative() && bitLength() == 0;
    }

    /** Whether an integer type of this many bytes holds the value. */
    public boolean fits(int width, boolean signed) {
        return signed ? bitLength() < width * Byte.SIZE : !isNegative() && bitLength() <= width * Byte.SIZE;
    }

    /** Returns -1, 0 or 1. */
    public int compareWith(WideNumber other) {
        if (isNegative() != other.isNegative()) {
            return isNegative() ? -1 : 1;
        }
        int word = WORDS - 1;
        while (word > 0 && words[word] == other.words[word]) {
            word--;
        }
        return Long.compareUnsigned(words[word], other.words[word]);
    }

    /** Keeps the lowest bytes, and reads them as an integer of that width. */
    public WideNumber wrap(int width, boolean signed) {
        int top = (width - 1) / Long.BYTES;
        int unused = -width * Byte.SIZE & (Long.SIZE - 1);
        words[top] = signed ? words[top] << unused >> unused : words[top] << unused >>> unused;
        Arrays.fill(words, top + 1, WORDS, signed ? words[top] >> (Long.SIZE - 1) : 0);
        return this;
    }

    public WideNumber add(WideNumber other) {
        long carry = 0;
        for (int i = 0; i < WORDS; i++) {
            long sum = words[i] + other.words[i] + carry;
            carry = carryOf(words[i], other.words[i], sum);
            words[i] = sum;
        }
        return this;
    }

    public WideNumber subtract(WideNumber other) {
        return not().add(other).not();
    }

    public WideNumber negate() {
        boolean carries = true;
        for (int i = 0; i < WORDS; i++) {
            words[i] = carries ? -words[i] : ~words[i];
            carries &= words[i] == 0;
        }
        return this;
    }

    public WideNumber abs() {
        return isNegative() ? negate() : this;
    }

    /** Keeps the lowest 320 bits of the product. */
    public WideNumber multiply(WideNumber other) {
        Arrays.fill(scratch, 0);
        for (int shift = 0; shift < WORDS; shift++) {
            addProduct(other.words[shift], shift);
        }
        System.arraycopy(scratch, 0, words, 0, WORDS);
        return this;
    }

    /** Multiplies by a power of ten. Once the result is too large for any type, it stops growing and stays so. */
    public WideNumber scaleUp(int digits) {
        for (int left = digits; left > 0 && bitLength() <= LARGEST_TYPE_BITS + 1; left -= 18) {
            Arrays.fill(scratch, 0);
            addProduct(NumericValues.powerOfTen(Math.min(left, 18)), 0);
            System.arraycopy(scratch, 0, words, 0, WORDS);
        }
        return this;
    }

    /** Divides by a power of ten, towards zero. Returns whether only zeros were dropped. */
    public boolean scaleDown(int digits) {
        boolean negative = isNegative();
        abs();
        long dropped = 0;
        for (int left = digits; left > 0; left -= 9) {
            dropped |= divideByInt(NumericValues.powerOfTen(Math.min(left, 9)));
        }
        negateIf(negative);
        return dropped == 0;
    }

    /**
     * Divides towards zero, and leaves the remainder, which has the dividend's sign. The divisor must not be zero, and
     * becomes its absolute value.
     */
    public WideNumber divideInto(WideNumber quotient, WideNumber divisor) {
        boolean negative = isNegative();
        boolean signsDiffer = negative != divisor.isNegative();
        abs();
        if (divisor.abs().fits(Integer.BYTES, true)) {
            set(quotient.set(this).divideByInt(divisor.longValue()));
        } else {
            int shift = Math.max(0, bitLength() - divisor.bitLength());
            quotient.set(0);
            divisor.shiftLeft(shift);
            for (; shift >= 0; divisor.shiftRight(shift-- > 0 ? 1 : 0)) {
                if (compareWith(divisor) >= 0) {
                    subtract(divisor);
                    quotient.words[shift / Long.SIZE] |= 1L << shift;
                }
            }
        }
        quotient.negateIf(signsDiffer);
        return negateIf(negative);
    }

    public WideNumber not() {
        for (int i = 0; i < WORDS; i++) {
            words[i] = ~words[i];
        }
        return this;
    }

    /** Applies a bitwise operator. */
    public WideNumber combine(WideNumber other, LongBinaryOperator operator) {
        for (int i = 0; i < WORDS; i++) {
            words[i] = operator.applyAsLong(words[i], other.words[i]);
        }
        return this;
    }

    public WideNumber shiftLeft(int bits) {
        for (int i = WORDS - 1; i >= 0; i--) {
            words[i] = wordAt(i * Long.SIZE - bits);
        }
        return this;
    }

    /** Extends the sign. */
    public WideNumber shiftRight(int bits) {
        for (int i = 0; i < WORDS; i++) {
            words[i] = wordAt(i * Long.SIZE + bits);
        }
        return this;
    }

    public int bitCount() {
        int count = 0;
        for (long word : words) {
            count += Long.bitCount(word);
        }
        return count;
    }

    /** Returns the number of bits without the sign, as {@link BigInteger#bitLength} does. */
    private int bitLength() {
        long sign = isNegative() ? -1 : 0;
        int top = WORDS - 1;
        while (top > 0 && words[top] == sign) {
            top--;
        }
        return (top + 1) * Long.SIZE - Long.numberOfLeadingZeros(words[top] ^ sign);
    }

    private WideNumber negateIf(boolean negates) {
        return negates ? negate() : this;
    }

    /** Returns the 64 bits that start at this one. Zeros lie below the number, and its sign above. */
    private long wordAt(int bit) {
        int index = Math.floorDiv(bit, Long.SIZE);
        int offset = Math.floorMod(bit, Long.SIZE);
        return word(index) >>> offset | word(index + 1) << 1 << (Long.SIZE - 1 - offset);
    }

    private long word(int index) {
        return index < 0 ? 0 : index < WORDS ? words[index] : words[WORDS - 1] >> (Long.SIZE - 1);
    }

    /** Adds this number times an unsigned factor to the scratch words, starting at one of them. */
    private void addProduct(long factor, int start) {
        long carry = 0;
        for (int i = start; i < WORDS && factor != 0; i++) {
            long word = words[i - start];
            long low = word * factor;
            // multiplyHigh is signed, so each operand with its top bit set needs the other added once more.
            long high = Math.multiplyHigh(word, factor) + (word < 0 ? factor : 0) + (factor < 0 ? word : 0);
            long partial = low + carry;
            long sum = partial + scratch[i];
            carry = high + carryOf(low, carry, partial) + carryOf(partial, scratch[i], sum);
            scratch[i] = sum;
        }
    }

    /** Divides a number that is not negative by one below 2^31, half a word at a time, and returns the remainder. */
    private long divideByInt(long divisor) {
        long remainder = 0;
        for (int i = Math.max(0, bitLength() - 1) / Long.SIZE; i >= 0; i--) {
            long high = remainder << Integer.SIZE | words[i] >>> Integer.SIZE;
            long low = (high % divisor) << Integer.SIZE | (words[i] & LOW_HALF);
            words[i] = (high / divisor) << Integer.SIZE | (low / divisor);
            remainder = low % divisor;
        }
        return remainder;
    }
}
