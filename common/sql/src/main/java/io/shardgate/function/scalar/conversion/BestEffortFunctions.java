package io.shardgate.function.scalar.conversion;

import static io.shardgate.type.SimpleType.STRING;

import io.shardgate.function.cast.StringCast;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.settings.FormatSettings;
import io.shardgate.settings.Settings;
import io.shardgate.settings.StatementSettings;
import io.shardgate.text.Ascii;
import io.shardgate.text.TextBuffer;
import io.shardgate.text.ValueParser;
import io.shardgate.text.codec.TextCodecs;
import io.shardgate.type.DataType;
import io.shardgate.type.DateTime64Type;
import io.shardgate.type.DateTimeType;
import io.shardgate.type.NullableType;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** {@code parseDateTimeBestEffort} and its kin. In a date such as 02/10/2021 the day comes first, and in the US forms the month. */
public final class BestEffortFunctions {
    private static final Settings MONTH_FIRST =
            StatementSettings.DEFAULTS.with(Map.of(FormatSettings.DATE_TIME_INPUT_FORMAT.name(), "best_effort_us"));

    private BestEffortFunctions() {}

    public static void register(FunctionRegistry registry) {
        for (String style : List.of("BestEffort", "BestEffortUS")) {
            family(registry, "parseDateTime" + style, 2, BestEffortFunctions::dateTime);
            family(
                    registry,
                    "parseDateTime64" + style,
                    3,
                    arguments -> new DateTime64Type(arguments.constantInt(1, 3), arguments.zone(2)));
        }
        family(registry, "parseDateTime32BestEffort", 2, BestEffortFunctions::dateTime);
    }

    private static DataType dateTime(FunctionArguments arguments) {
        return new DateTimeType(arguments.zone(1));
    }

    private static void family(
            FunctionRegistry registry, String name, int most, Function<FunctionArguments, DataType> target) {
        Function<FunctionArguments, ExpressionNode> text = arguments -> {
            ExpressionNode string = arguments.string(0).cast(STRING);
            return name.endsWith("US") ? string : string.mapStrings(BestEffortFunctions::putMonthFirst);
        };
        registry.strict(name, 1, most, arguments -> {
            DataType type = target.apply(arguments);
            if (!TextCodecs.isString(arguments.type(0))) {
                return arguments.get(0).cast(type);
            }
            ValueParser parser = TextCodecs.parser(type, MONTH_FIRST);
            return text.apply(arguments).transform(type, column -> StringCast.parse(column, parser, type));
        });
        registry.strict(
                name + "OrZero", 1, most, arguments -> orDefault(text.apply(arguments), target.apply(arguments)));
        registry.strict(
                name + "OrNull",
                1,
                most,
                arguments -> orDefault(text.apply(arguments), new NullableType(target.apply(arguments))));
    }

    private static ExpressionNode orDefault(ExpressionNode text, DataType type) {
        return text.transform(type, StringCast.parseOrDefault(TextCodecs.parser(type.baseType(), MONTH_FIRST), type));
    }

    /** Swaps the two numbers that begin a date, if either could be its month. */
    private static void putMonthFirst(byte[] text, int from, int to, TextBuffer into) {
        int first = Ascii.skipDigits(text, from, to);
        int second = first < to ? Ascii.skipDigits(text, first + 1, to) : to;
        if (second < to
                && text[first] == text[second]
                && "-/.".indexOf(text[first]) >= 0
                && couldBeMonth(text, from, first)
                && couldBeMonth(text, first + 1, second)) {
            into.append(text, first + 1, second + 1).append(text, from, first).append(text, second, to);
        } else {
            into.append(text, from, to);
        }
    }

    private static boolean couldBeMonth(byte[] text, int from, int to) {
        return to > from && to - from <= 2 && Ascii.parseDigits(text, from, to) <= 12;
    }
}
