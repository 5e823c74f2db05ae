package io.shardgate.node.read;

import com.google.common.collect.ImmutableMap;
import io.shardgate.type.Field;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;

/** Draws values and conditions for {@link #COLUMNS} from the edges at which pruning could go wrong. */
final class RandomConditions {
    /** In St. John's, the clocks went back from 00:01 to 23:01 of the day before, at 02:31 UTC on 7 November 2010. */
    static final String COLUMNS =
            "i Int16, u UInt64, n Nullable(UInt8), f Float64, g Nullable(Float32), m Decimal(20, 2),"
                    + " s LowCardinality(String), x FixedString(2), e Enum8('b' = 1, 'a' = 2, 'c' = 3), b Bool, id UUID, d Date,"
                    + " t DateTime('America/St_Johns'), p DateTime64(3), ip IPv4";

    private static final List<String> TIMES = List.of(
            "toDateTime(0)",
            "toDateTime(1289096900)",
            "toDateTime(1289097030)",
            "toDateTime(1289097100)",
            "toDateTime(1289100700)",
            "toDateTime(1291161599)",
            "'2010-11-06 23:30:00'",
            "'2010-12-01 00:00:00'",
            "toDate('2010-11-07')");
    private static final List<String> DAYS =
            List.of("'1970-01-01'", "'2010-11-06'", "'2010-11-07'", "'2010-11-01'", "toDate('2010-12-01')");
    private static final List<String> SMALL = List.of("0", "1", "2", "200");
    private static final List<String> FLOATS = List.of("nan", "-0.0", "0.0", "0.1", "-inf", "inf", "2");
    private static final Map<String, List<String>> VALUES = ImmutableMap.<String, List<String>>builder()
            .put("i", List.of("-32768", "-1", "0", "1", "200"))
            .put("u", List.of("0", "1", "9223372036854775808", "18446744073709551615"))
            .put("n", List.of("NULL", "NULL", "0", "1", "200"))
            .put("f", FLOATS)
            .put("g", List.of("NULL", "nan", "0.1", "-0.0", "2"))
            .put("m", List.of("-1.5", "0", "0.1", "200"))
            .put("s", List.of("''", "'a'", "'a\\0'", "'ab'", "unhex('ff')", "repeat('z', 300)"))
            .put("x", List.of("''", "'a'", "'ab'", "unhex('ff')"))
            .put("e", List.of("'a'", "'b'", "'c'"))
            .put("b", List.of("true", "false"))
            .put("id", List.of("'00000000-0000-0001-0000-000000000002'", "'00000000-0000-0002-0000-000000000001'"))
            .put("d", DAYS)
            .put("t", TIMES)
            .put("p", TIMES)
            .put("ip", List.of("'0.0.0.1'", "'200.0.0.1'"))
            .put("added", SMALL)
            .put("renamed", SMALL)
            .put("toDate(t)", DAYS)
            .put("toDate(p, 'America/St_Johns')", DAYS)
            .put("CAST(t AS Date)", DAYS)
            .put("toStartOfMonth(toDate(p))", DAYS)
            .put("toMonday(d)", DAYS)
            .put("toStartOfHour(t)", TIMES)
            .put("toStartOfDay(t)", TIMES)
            .put("toStartOfInterval(t, INTERVAL 6 HOUR)", TIMES)
            .put("toDateTime(d)", TIMES)
            .put("toYYYYMM(t)", List.of("197001", "201011", "201012"))
            .put("toYYYYMMDD(t)", List.of("20101106", "20101107"))
            .put("toHour(t)", List.of("0", "23"))
            .put("cityHash64(u) % 4", SMALL)
            .put("length(s)", SMALL)
            .put("toUInt8(i)", SMALL)
            .put("_partition_id", List.of("'201011'", "'20101107'", "'all'", "'-1'"))
            .buildOrThrow();

    /** Constants that a value may be compared with, although it cannot hold them. */
    private static final List<String> STRANGERS =
            List.of("NULL", "nan", "0.5", "-1", "70000", "1e30", "'1'", "toFixedString('a', 2)", "'2010-11-07'", "i");

    private static final List<String> COMPARISONS = List.of("=", "!=", "<", "<=", ">", ">=");

    private final Random random;

    RandomConditions(Random random) {
        this.random = random;
    }

    /** Returns a source of values that gives few different ones for each column, so that a part's bounds are narrow. */
    Function<Field, String> values() {
        Map<String, List<String>> few = new HashMap<>();
        return field -> any(few.computeIfAbsent(field.name(), name -> List.of(value(name), value(name))));
    }

    String condition(int depth) {
        return switch (depth == 0 ? 3 : random.nextInt(5)) {
            case 0 -> "(" + condition(depth - 1) + " AND " + condition(depth - 1) + ")";
            case 1 -> "(" + condition(depth - 1) + " OR " + condition(depth - 1) + ")";
            case 2 -> "(NOT " + condition(depth - 1) + ")";
            default -> "(" + test() + ")";
        };
    }

    private String test() {
        String a = any(List.copyOf(VALUES.keySet()));
        String b = any(List.copyOf(VALUES.keySet()));
        String in = any(List.of(" IN ", " NOT IN "));
        return switch (random.nextInt(10)) {
            case 0 -> a + any(List.of(" IS NULL", " IS NOT NULL", ""));
            case 1 -> a + in + "(" + constant(a) + ", " + constant(a) + ")";
            case 2 -> a + in + any(List.of("(%s)", "[%s]")).formatted(constant(a));
            case 3 -> "(%s, %s)%s((%s, %s), (%s, %s))".formatted(a, b, in, constant(a), value(b), value(a), value(b));
            case 4 -> "(%s, %s) %s (%s, %s)".formatted(a, b, any(COMPARISONS), constant(a), constant(b));
            case 5 -> constant(a) + " " + any(COMPARISONS) + " " + a;
            default -> a + " " + any(COMPARISONS) + " " + constant(a);
        };
    }

    private String constant(String compared) {
        return random.nextInt(5) == 0 ? any(STRANGERS) : value(compared);
    }

    private String value(String of) {
        return any(VALUES.get(of));
    }

    private String any(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
