package io.shardgate.function.scalar.logic;

import static io.shardgate.type.SimpleType.BOOL;
import static io.shardgate.type.SimpleType.DATE32;
import static io.shardgate.type.SimpleType.FLOAT64;
import static io.shardgate.type.SimpleType.INT64;
import static io.shardgate.type.SimpleType.STRING;
import static io.shardgate.type.SimpleType.UINT64;
import static io.shardgate.type.SimpleType.UINT8;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.cast.CommonType;
import io.shardgate.function.cast.StringCast;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.eval.NullPropagation;
import io.shardgate.function.eval.NumberLiterals;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.function.kernel.NumericValues;
import io.shardgate.function.kernel.TypeTraits;
import io.shardgate.function.kernel.ValueComparator;
import io.shardgate.function.kernel.WideDecimals;
import io.shardgate.text.codec.TextCodecs;
import io.shardgate.type.DataType;
import io.shardgate.type.DateTime64Type;
import io.shardgate.type.DecimalType;
import io.shardgate.type.EnumType;
import io.shardgate.type.FixedStringType;
import io.shardgate.type.TupleType;
import io.shardgate.type.WideIntegerType;
import java.util.List;

/**
 * The comparison operators, {@code least} and {@code greatest}. Integers compare by value whatever their types. A
 * string constant is parsed as the type of the other operand.
 */
public final class ComparisonFunctions {
    private ComparisonFunctions() {}

    public static void register(FunctionRegistry registry) {
        for (Comparison operator : Comparison.values()) {
            registry.strict(
                    operator.function(),
                    2,
                    2,
                    arguments -> compareValues(arguments.get(0), arguments.get(1), operator));
        }
        registry.nullAware("in", 1, FunctionRegistry.ANY, InFunction::bind);
        registry.nullAware(
                "notIn", 1, FunctionRegistry.ANY, arguments -> ConditionalFunctions.not(InFunction.bind(arguments)));
        registry.nullAware("isNotDistinctFrom", 2, 2, arguments -> isNotDistinct(arguments.get(0), arguments.get(1)));
        registry.nullAware(
                "isDistinctFrom",
                2,
                2,
                arguments -> ConditionalFunctions.not(isNotDistinct(arguments.get(0), arguments.get(1))));
        registry.nullAware("least", 1, FunctionRegistry.ANY, arguments -> extreme(arguments.all(), -1));
        registry.nullAware("greatest", 1, FunctionRegistry.ANY, arguments -> extreme(arguments.all(), 1));
    }

    /** Builds {@code a = b}. The operands may be Nullable. */
    public static ExpressionNode equal(ExpressionNode a, ExpressionNode b) {
        return compare(a, b, Comparison.EQUALS);
    }

    static ExpressionNode compare(ExpressionNode a, ExpressionNode b, Comparison operator) {
        return NullPropagation.bind(
                List.of(
                        a.reinterpretAs(a.type().withoutLowCardinality()),
                        b.reinterpretAs(b.type().withoutLowCardinality())),
                present -> compareValues(present.get(0), present.get(1), operator));
    }

    /** Builds an equality test in which NULL equals NULL and nothing else. */
    static ExpressionNode isNotDistinct(ExpressionNode a, ExpressionNode b) {
        if (a.type() instanceof TupleType && b.type() instanceof TupleType) {
            return ConditionalFunctions.all(TupleComparisons.pairs(a, b, ComparisonFunctions::isNotDistinct));
        }
        ExpressionNode bothNull = ConditionalFunctions.not(ConditionalFunctions.any(
                List.of(ConditionalFunctions.isNotNull(a), ConditionalFunctions.isNotNull(b))));
        return ConditionalFunctions.coalesce(List.of(equal(a, b), bothNull));
    }

    private static ExpressionNode compareValues(ExpressionNode left, ExpressionNode right, Comparison operator) {
        ExpressionNode a = parseConstantAs(right.type(), NumberLiterals.beside(right.type(), left));
        ExpressionNode b = parseConstantAs(left.type(), NumberLiterals.beside(left.type(), right));
        if (a.type() instanceof TupleType && b.type() instanceof TupleType) {
            return TupleComparisons.compare(a, b, operator);
        }
        if (countsAsInteger(a.type(), b.type()) && countsAsInteger(b.type(), a.type())) {
            return test(a, b, integers(a.type(), b.type()), operator);
        }
        if (a.type().isInteger() && TypeTraits.isFloat(b.type())) {
            return test(
                    a,
                    b,
                    ValueComparator.ofLongs((x, y) -> compareExactly(x, a.type(), NumericValues.toDouble(y))),
                    operator);
        }
        if (TypeTraits.isIntegerOfAnyWidth(b.type()) && TypeTraits.isFloat(a.type())) {
            return compareValues(b, a, operator.mirrored());
        }
        if (a.type() instanceof FixedStringType || b.type() instanceof FixedStringType) {
            return test(unpadded(a, b), unpadded(b, a), ValueComparator.of(STRING), operator);
        }
        DataType common = commonType(a.type(), b.type());
        if (a.type() instanceof WideIntegerType ? TypeTraits.isNumber(common) : TypeTraits.isWide(common)) {
            return WideComparisons.compare(a, b, operator);
        }
        return test(a.cast(common), b.cast(common), ValueComparator.of(common), operator);
    }

    /**
     * Compares an integer with a float. Neighbouring large integers round to the same float, so if the two are equal as
     * floats, this compares them again as integers.
     */
    private static int compareExactly(long integer, DataType type, double real) {
        boolean isLarge = type == UINT64 && integer < 0;
        int order = ValueComparator.compareDoubles(
                isLarge ? NumericValues.unsignedToDouble(integer) : (double) integer, real);
        if (order != 0) {
            return order;
        }
        double signed = isLarge ? real - 0x1p64 : real;
        return signed >= (isLarge ? 0 : 0x1p63) ? -1 : Long.compare(integer, (long) signed);
    }

    /** A comparison with a FixedString ignores trailing zero bytes, so this strips them from an operand. */
    private static ExpressionNode unpadded(ExpressionNode string, ExpressionNode other) {
        return string.cast(commonType(string.type(), other.type())).mapStrings(StringCast::writeWithoutPadding);
    }

    private static ExpressionNode test(
            ExpressionNode a, ExpressionNode b, ValueComparator comparator, Comparison operator) {
        return ExpressionNode.of(
                UINT8,
                List.of(a, b),
                (columns, rows) -> ColumnLoops.flags(
                        rows, row -> operator.holds(comparator.compare(columns.get(0), row, columns.get(1), row))));
    }

    /**
     * Parses a string constant as the other operand's type, and leaves any other node unchanged. It uses the widest
     * type of that kind, so that {@code day > '1900-01-01'} holds for a Date.
     */
    private static ExpressionNode parseConstantAs(DataType other, ExpressionNode node) {
        if (node.type() != STRING || !node.isConstant() || TextCodecs.isString(other)) {
            return node;
        }
        if (other instanceof EnumType enumeration
                && !enumeration.names().containsValue(((BytesColumn) node.value()).getString(0))) {
            return node;
        }
        DataType type = other;
        if (other.isInteger()) {
            type = other == UINT64 ? UINT64 : INT64;
        } else if (TypeTraits.isTemporal(other)) {
            type = TypeTraits.isDate(other)
                    ? DATE32
                    : new DateTime64Type(TypeTraits.scale(other), TypeTraits.declaredZone(other));
        }
        return ExpressionNode.constant(type, node.castExactly(type).value());
    }

    private static boolean countsAsInteger(DataType type, DataType other) {
        return type.isInteger()
                || type == BOOL
                || (TypeTraits.isIntegral(type) && !TypeTraits.isDate(type) && other.isInteger());
    }

    private static ValueComparator integers(DataType a, DataType b) {
        if (a == UINT64) {
            return ValueComparator.ofLongs(
                    b == UINT64 ? Long::compareUnsigned : (x, y) -> x < 0 ? 1 : Long.compare(x, y));
        }
        return ValueComparator.ofLongs(b == UINT64 ? (x, y) -> y < 0 ? -1 : Long.compare(x, y) : Long::compare);
    }

    private static DataType commonType(DataType a, DataType b) {
        if (isQuantity(a, b) && isQuantity(b, a)) {
            if (TypeTraits.isFloat(a) || TypeTraits.isFloat(b)) {
                return FLOAT64;
            }
            int scale = Math.max(TypeTraits.scale(a), TypeTraits.scale(b));
            return WideDecimals.typeFor(scale + Math.max(wholeDigits(a), wholeDigits(b)), scale);
        }
        try {
            return CommonType.of(List.of(a, b));
        } catch (ShardgateException e) {
            throw ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT.exception(a + " cannot be compared with " + b, e);
        }
    }

    private static boolean isQuantity(DataType type, DataType other) {
        return TypeTraits.isNumber(type) || (TypeTraits.isTime(type) && TypeTraits.isNumber(other));
    }

    private static int wholeDigits(DataType type) {
        return type instanceof DecimalType decimal
                ? decimal.precision() - decimal.scale()
                : 3 * NumericValues.width(type);
    }

    /**
     * Builds {@code least} ({@code better} is -1) or {@code greatest} (1). The result is NULL only if all values are.
     */
    private static ExpressionNode extreme(List<ExpressionNode> nodes, int better) {
        DataType type = ExpressionNode.commonType(nodes);
        ValueComparator comparator = ValueComparator.of(type);
        return ExpressionNode.of(
                type, nodes.stream().map(node -> node.cast(type)).toList(), (columns, rows) -> {
                    Column result = type.newColumn();
                    for (int row = 0; row < rows; row++) {
                        Column best = columns.get(0);
                        for (int i = 1; i < columns.size(); i++) {
                            Column other = columns.get(i);
                            if (ColumnLoops.isNull(best, row)
                                    || (!ColumnLoops.isNull(other, row)
                                            && comparator.compare(other, row, best, row) == better)) {
                                best = other;
                            }
                        }
                        result.appendRange(best, row, row + 1);
                    }
                    return result;
                });
    }
}
