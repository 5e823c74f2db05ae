package io.shardgate.function.eval;

import static io.shardgate.type.SimpleType.FLOAT64;
import static io.shardgate.type.WideIntegerType.INT256;

import io.shardgate.column.Column;
import io.shardgate.function.cast.CastMode;
import io.shardgate.function.kernel.NumericValues;
import io.shardgate.function.kernel.TypeTraits;
import io.shardgate.function.kernel.WideNumber;
import io.shardgate.type.DataType;
import java.math.BigInteger;
import java.util.Optional;

/**
 * Gives a number that is written out its type. An integer of more than 64 bits is a Float64, as in ClickHouse, but it
 * keeps all its digits where it meets a type that has room for them.
 */
public final class NumberLiterals {
    /** The sign and the digits of the widest integers. */
    private static final int MAX_LENGTH = 78;

    private record LongInteger(ExpressionNode exactly) implements ExpressionNode.Origin {
        @Override
        public Optional<ExpressionNode> convert(CastMode mode, DataType to) {
            return TypeTraits.isWide(to.baseType()) ? Optional.of(exactly.convert(mode, to)) : Optional.empty();
        }
    }

    private NumberLiterals() {}

    /** A whole number gets the narrowest type that holds it, unsigned if possible. Any other number is a Float64. */
    public static ExpressionNode of(String text) {
        boolean isInteger = text.length() <= MAX_LENGTH
                && text.chars().skip(text.startsWith("-") ? 1 : 0).allMatch(Character::isDigit);
        Optional<ExpressionNode> integer = isInteger ? integer(new BigInteger(text)) : Optional.empty();
        if (integer.isPresent() && integer.get().type().isInteger()) {
            return integer.get();
        }
        double value = Double.parseDouble(text.replace("inf", "Infinity").replace("nan", "NaN"));
        ExpressionNode real = ExpressionNode.constant(FLOAT64, NumericValues.toBits(value));
        return integer.map(exactly -> real.withOrigin(new LongInteger(exactly))).orElse(real);
    }

    /** Returns a long integer literal with all its digits if the other operand is wide, and any other node unchanged. */
    public static ExpressionNode beside(DataType other, ExpressionNode node) {
        return node.origin().orElse(null) instanceof LongInteger literal && TypeTraits.isWide(other.baseType())
                ? literal.exactly()
                : node;
    }

    private static Optional<ExpressionNode> integer(BigInteger value) {
        boolean signed = value.signum() < 0;
        int bits = value.bitLength() + (signed ? 1 : 0);
        int width = 1;
        while (width * Byte.SIZE < bits) {
            width *= 2;
        }
        if (width > INT256.width()) {
            return Optional.empty();
        }
        DataType type = NumericValues.integerOfAnyWidth(width, signed);
        Column column = type.newColumn();
        new WideNumber().set(value).appendTo(column);
        return Optional.of(ExpressionNode.constant(type, column));
    }
}
