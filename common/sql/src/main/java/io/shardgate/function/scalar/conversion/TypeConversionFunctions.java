package io.shardgate.function.scalar.conversion;

import static io.shardgate.type.SimpleType.DATE;
import static io.shardgate.type.SimpleType.INT64;
import static io.shardgate.type.SimpleType.NOTHING;
import static io.shardgate.type.SimpleType.STRING;
import static io.shardgate.type.SimpleType.UINT8;

import io.shardgate.column.Column;
import io.shardgate.function.cast.StringCast;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.kernel.TypeTraits;
import io.shardgate.function.scalar.logic.ConditionalFunctions;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.text.codec.TextCodecs;
import io.shardgate.text.codec.ValueRanges;
import io.shardgate.text.jsonoutput.JsonPrinterSelector;
import io.shardgate.type.DataType;
import io.shardgate.type.DateTime64Type;
import io.shardgate.type.DateTimeType;
import io.shardgate.type.DecimalType;
import io.shardgate.type.FixedStringType;
import io.shardgate.type.LowCardinalityType;
import io.shardgate.type.NullableType;
import io.shardgate.type.SimpleType;
import io.shardgate.type.WideIntegerType;
import java.time.ZoneId;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** {@code CAST}, and the functions that are named after a type, such as {@code toInt32} and {@code toDateOrNull}. */
public final class TypeConversionFunctions {
    static final Map<String, Integer> DECIMAL_DIGITS =
            Map.of("toDecimal32", 9, "toDecimal64", 18, "toDecimal128", 38, "toDecimal256", 76);

    private TypeConversionFunctions() {}

    public static void register(FunctionRegistry registry) {
        for (SimpleType type : EnumSet.complementOf(EnumSet.of(STRING, NOTHING))) {
            conversion(registry, "to" + type, 1, TypeTraits.isDate(type) ? 2 : 1, arguments -> type);
        }
        for (WideIntegerType type : WideIntegerType.values()) {
            conversion(registry, "to" + type, 1, 1, arguments -> type);
        }
        conversion(registry, "toDateTime", 1, 3, TypeConversionFunctions::dateTime);
        conversion(registry, "toDateTime64", 2, 3, TypeConversionFunctions::dateTime64);

        DECIMAL_DIGITS.forEach((name, digits) ->
                conversion(registry, name, 2, 2, arguments -> new DecimalType(digits, arguments.constantInt(1, 0))));
        registry.strict("date", 1, 1, arguments -> arguments.get(0).cast(DATE));
        registry.strict("toString", 1, 2, arguments -> inZone(arguments).cast(STRING));
        registry.strict(
                "toJSONString",
                1,
                1,
                arguments -> arguments
                        .get(0)
                        .transform(STRING, StringCast.print(JsonPrinterSelector.compact(arguments.type(0)))));
        registry.strict("toTimeZone", 2, 2, TypeConversionFunctions::inZone);
        registry.strict(
                "toFixedString",
                2,
                2,
                arguments -> arguments.string(0).cast(new FixedStringType(arguments.constantInt(1, 0))));
        registry.nullAware(
                "toNullable", 1, 1, arguments -> arguments.get(0).cast(TypeTraits.nullable(arguments.type(0))));
        registry.raw(
                "toLowCardinality",
                1,
                1,
                arguments -> arguments
                        .get(0)
                        .reinterpretAs(new LowCardinalityType(arguments.type(0).withoutLowCardinality())));
        registry.raw(
                "toTypeName",
                1,
                1,
                arguments -> ExpressionNode.constant(arguments.type(0).toString()));
        registry.raw(
                "defaultValueOfTypeName",
                1,
                1,
                arguments -> ExpressionNode.defaultOf(SqlParser.type(arguments.constantString(0))));
        registry.raw("materialize", 1, 1, arguments -> arguments.get(0).materialized());
    }

    /**
     * Builds {@code CAST}. A string that is cast to a Nullable type becomes NULL if it cannot be parsed. A time keeps
     * its zone if the target type declares none.
     */
    public static ExpressionNode cast(ExpressionNode value, DataType type) {
        boolean keepsZone = TypeTraits.isTime(type) && TypeTraits.declaredZone(type) == null;
        return value.cast(
                keepsZone ? withZone(type, TypeTraits.declaredZone(value.type().baseType())) : type);
    }

    private static void conversion(
            FunctionRegistry registry, String name, int least, int most, Function<FunctionArguments, DataType> target) {
        registry.strict(name, least, most, arguments -> {
            DataType type = target.apply(arguments);
            return TypeTraits.isDate(type) && arguments.size() > 1
                    ? dateInZone(arguments, type)
                    : arguments.get(0).cast(type);
        });
        registry.strict(
                name + "OrZero",
                least,
                most,
                arguments -> parseOrDefault(arguments.string(0), target.apply(arguments)));
        registry.strict(
                name + "OrNull",
                least,
                most,
                arguments -> parseOrDefault(arguments.string(0), new NullableType(target.apply(arguments))));
    }

    /**
     * Builds {@code toDate(value, zone)}. The zone matters only if the value is a time. A number counts as a time in
     * seconds if it is too large to be a day.
     */
    private static ExpressionNode dateInZone(FunctionArguments arguments, DataType date) {
        ExpressionNode value = arguments.get(0);
        if (TypeTraits.isNumber(value.type())) {
            long lastDay = ValueRanges.of(date).getMaximum();
            ExpressionNode isTime = value.cast(INT64).map(UINT8, number -> number > lastDay ? 1 : 0);
            return ConditionalFunctions.choose(List.of(isTime, inZone(arguments).cast(date), value.cast(date)));
        }
        if (TextCodecs.isString(value.type())) {
            return value.cast(new DateTime64Type(0, arguments.zone(1))).cast(date);
        }
        return (TypeTraits.isTime(value.type()) ? inZone(arguments) : value).cast(date);
    }

    private static DataType dateTime(FunctionArguments arguments) {
        boolean hasPrecision = arguments.size() == 3
                || (arguments.size() == 2 && arguments.type(1).isInteger());
        return hasPrecision && arguments.constantInt(1, 0) != 0
                ? dateTime64(arguments)
                : new DateTimeType(zone(arguments, hasPrecision ? 2 : 1));
    }

    private static DataType dateTime64(FunctionArguments arguments) {
        return new DateTime64Type(arguments.constantInt(1, 3), zone(arguments, 2));
    }

    private static @Nullable ZoneId zone(FunctionArguments arguments, int index) {
        return index < arguments.size() ? arguments.zone(index) : TypeTraits.declaredZone(arguments.type(0));
    }

    /** Returns the first argument as a time in the zone that the second names, or unchanged if there is no second. */
    private static ExpressionNode inZone(FunctionArguments arguments) {
        if (arguments.size() == 1) {
            return arguments.get(0);
        }
        DataType type = arguments.type(0) instanceof DateTime64Type fine ? fine : DateTimeType.UTC;
        return arguments.get(0).cast(withZone(type, arguments.zone(1)));
    }

    private static DataType withZone(DataType time, @Nullable ZoneId zone) {
        return time instanceof DateTime64Type fine
                ? new DateTime64Type(fine.precision(), zone)
                : new DateTimeType(zone);
    }

    private static ExpressionNode parseOrDefault(ExpressionNode text, DataType type) {
        UnaryOperator<Column> parse = StringCast.parseOrDefault(type);
        return text.cast(STRING).transform(type, parse);
    }
}
