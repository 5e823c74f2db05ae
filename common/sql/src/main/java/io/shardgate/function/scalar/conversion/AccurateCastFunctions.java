package io.shardgate.function.scalar.conversion;

import static io.shardgate.type.SimpleType.BOOL;
import static io.shardgate.type.SimpleType.NOTHING;
import static io.shardgate.type.SimpleType.STRING;

import io.shardgate.column.Column;
import io.shardgate.function.cast.AccurateCast;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.eval.NullPropagation;
import io.shardgate.function.scalar.logic.ConditionalFunctions;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.type.DataType;
import io.shardgate.type.DateTime64Type;
import io.shardgate.type.DateTimeType;
import io.shardgate.type.DecimalType;
import io.shardgate.type.NullableType;
import io.shardgate.type.WideIntegerType;
import java.util.EnumSet;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** {@code accurateCast}, and the conversions that give NULL or a default where it fails, such as {@code toUInt8OrDefault}. */
public final class AccurateCastFunctions {
    private AccurateCastFunctions() {}

    public static void register(FunctionRegistry registry) {
        registry.raw("accurateCast", 2, 2, arguments -> accurate(arguments.get(0), namedType(arguments)));
        registry.raw("accurateCastOrNull", 2, 2, arguments -> orNull(arguments.get(0), namedType(arguments)));
        registry.raw("accurateCastOrDefault", 2, 3, arguments -> orDefault(arguments, namedType(arguments), 2));
        Stream.<DataType>concat(
                        EnumSet.complementOf(EnumSet.of(STRING, NOTHING, BOOL)).stream(),
                        Stream.of(WideIntegerType.values()))
                .forEach(type -> orDefault(registry, "to" + type, 1, 1, arguments -> type));
        orDefault(registry, "toDateTime", 1, 2, arguments -> new DateTimeType(arguments.zone(1)));
        orDefault(
                registry,
                "toDateTime64",
                2,
                3,
                arguments -> new DateTime64Type(arguments.constantInt(1, 0), arguments.zone(2)));
        TypeConversionFunctions.DECIMAL_DIGITS.forEach((name, digits) ->
                orDefault(registry, name, 2, 2, arguments -> new DecimalType(digits, arguments.constantInt(1, 0))));
    }

    private static void orDefault(
            FunctionRegistry registry,
            String name,
            int least,
            int defaultIndex,
            Function<FunctionArguments, DataType> target) {
        registry.nullAware(
                name + "OrDefault",
                least,
                defaultIndex + 1,
                arguments -> orDefault(arguments, target.apply(arguments), defaultIndex));
    }

    private static ExpressionNode orDefault(FunctionArguments arguments, DataType type, int defaultIndex) {
        ExpressionNode otherwise = defaultIndex < arguments.size()
                ? arguments.get(defaultIndex).castExactly(type)
                : ExpressionNode.defaultOf(type);
        return ConditionalFunctions.coalesce(
                        List.of(orNull(arguments.get(0), type), otherwise.reinterpretAs(type.withoutLowCardinality())))
                .reinterpretAs(type);
    }

    /** As in CAST, text that cannot be parsed becomes NULL if the type is Nullable. */
    private static ExpressionNode accurate(ExpressionNode value, DataType type) {
        if (type.isNullable() && value.type().baseType() == STRING) {
            return orNull(value, type).reinterpretAs(type);
        }
        return whereNotNull(
                        value,
                        type.baseType(),
                        AccurateCast.converter(value.type().baseType(), type.baseType()))
                .cast(type);
    }

    private static ExpressionNode orNull(ExpressionNode value, DataType type) {
        NullableType nullable = new NullableType(type.baseType());
        return whereNotNull(value, nullable, AccurateCast.orNull(value.type().baseType(), nullable))
                .cast(nullable);
    }

    private static ExpressionNode whereNotNull(ExpressionNode value, DataType type, UnaryOperator<Column> converter) {
        return NullPropagation.bind(List.of(value), present -> present.get(0).transform(type, converter));
    }

    private static DataType namedType(FunctionArguments arguments) {
        return SqlParser.type(arguments.constantString(1));
    }
}
