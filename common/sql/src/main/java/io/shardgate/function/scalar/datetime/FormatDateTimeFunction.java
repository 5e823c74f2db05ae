package io.shardgate.function.scalar.datetime;

import static io.shardgate.type.SimpleType.STRING;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.column.LongColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.function.kernel.GregorianDays;
import io.shardgate.function.kernel.ZonedTimeReader;
import io.shardgate.text.TextBuffer;
import java.time.DayOfWeek;
import java.time.Month;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;

/** The function {@code formatDateTime}, with ClickHouse's specifiers, which follow MySQL's. */
public final class FormatDateTimeFunction {
    private static final byte[][] MONTHS = names(Month.values());
    private static final byte[][] DAYS = names(DayOfWeek.values());
    private static final Map<Character, String> COMPOSITES =
            Map.of('F', "%Y-%m-%d", 'T', "%H:%i:%S", 'R', "%H:%i", 'D', "%m/%d/%y", 'n', "\n", 't', "\t");

    /** Writes one segment of a value's text: a literal, or the field that a specifier stands for. */
    @FunctionalInterface
    private interface Segment {
        void write(long value, TextBuffer into);
    }

    private final FunctionArguments arguments;
    private final ZonedTimeReader times;
    private final List<Segment> segments = new ArrayList<>();

    private FormatDateTimeFunction(FunctionArguments arguments) {
        this.arguments = arguments;
        times = arguments.timeReader(0, 2);
        read(arguments.constantString(1));
    }

    public static void register(FunctionRegistry registry) {
        registry.strict("formatDateTime date_format", 2, 3, FormatDateTimeFunction::bind);
    }

    static ExpressionNode bind(FunctionArguments arguments) {
        Segment[] segments = new FormatDateTimeFunction(arguments).segments.toArray(Segment[]::new);
        return arguments
                .get(0)
                .transform(
                        STRING,
                        column -> ColumnLoops.strings(column.size(), (row, into) -> {
                            for (Segment segment : segments) {
                                segment.write(((LongColumn) column).get(row), into);
                            }
                        }));
    }

    private void read(String format) {
        int done = 0;
        for (int at = format.indexOf('%'); at >= 0; at = format.indexOf('%', done)) {
            if (at + 1 == format.length()) {
                throw arguments.badArguments("has a format that ends with %");
            }
            segments.add(literal(format.substring(done, at)));
            String composite = COMPOSITES.get(format.charAt(at + 1));
            if (composite != null) {
                read(composite);
            } else {
                segments.add(specifier(format.charAt(at + 1)));
            }
            done = at + 2;
        }
        segments.add(literal(format.substring(done)));
    }

    private Segment specifier(char letter) {
        return switch (letter) {
            case 'Y' -> ofDay(4, GregorianDays::year);
            case 'y' -> ofDay(2, day -> GregorianDays.year(day) % 100);
            case 'G' -> ofDay(4, GregorianDays::isoYear);
            case 'Q' -> ofDay(1, GregorianDays::quarter);
            case 'm', 'c' -> ofDay(2, GregorianDays::month);
            case 'V' -> ofDay(2, GregorianDays::isoWeek);
            case 'd' -> ofDay(2, GregorianDays::dayOfMonth);
            case 'j' -> ofDay(3, GregorianDays::dayOfYear);
            case 'u' -> ofDay(1, GregorianDays::dayOfWeek);
            case 'w' -> ofDay(1, day -> GregorianDays.dayOfWeek(day) % 7);
            case 'M' -> name(MONTHS, GregorianDays::month, Integer.MAX_VALUE);
            case 'b' -> name(MONTHS, GregorianDays::month, 3);
            case 'W' -> name(DAYS, GregorianDays::dayOfWeek, Integer.MAX_VALUE);
            case 'a' -> name(DAYS, GregorianDays::dayOfWeek, 3);
            case 'H', 'k' -> ofTime(second -> second / GregorianDays.HOUR);
            case 'I', 'h', 'l' -> ofTime(second -> (second / GregorianDays.HOUR + 11) % 12 + 1);
            case 'i' -> ofTime(second -> second / GregorianDays.MINUTE % 60);
            case 'S', 's' -> ofTime(second -> second % 60);
            case 'f' -> (value, into) -> into.appendDigits(Math.floorMod(times.ticks(value, 6), 1_000_000), 6);
            case 'p' ->
                (value, into) -> into.append(times.secondOfDay(value) < GregorianDays.DAY / 2 ? 'A' : 'P')
                        .append('M');
            case 'z' -> this::writeOffset;
            case '%' -> literal("%");
            default -> throw ErrorCode.NOT_IMPLEMENTED.exception("formatDateTime does not support %" + letter);
        };
    }

    private void writeOffset(long value, TextBuffer into) {
        int minutes = times.offset(times.epochSecond(value)) / GregorianDays.MINUTE;
        into.append(minutes < 0 ? '-' : '+')
                .appendDigits(Math.abs(minutes) / 60, 2)
                .appendDigits(Math.abs(minutes) % 60, 2);
    }

    private Segment ofDay(int width, LongUnaryOperator part) {
        return (value, into) -> into.appendDigits(part.applyAsLong(times.epochDay(value)), width);
    }

    private Segment ofTime(LongUnaryOperator part) {
        return (value, into) -> into.appendDigits(part.applyAsLong(times.secondOfDay(value)), 2);
    }

    private Segment name(byte[][] names, LongUnaryOperator number, int letters) {
        return (value, into) -> {
            byte[] name = names[(int) number.applyAsLong(times.epochDay(value)) - 1];
            into.append(name, 0, Math.min(letters, name.length));
        };
    }

    private static Segment literal(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        return (value, into) -> into.append(bytes);
    }

    private static byte[][] names(Enum<?>[] constants) {
        return Stream.of(constants)
                .map(Enum::name)
                .map(name -> (name.charAt(0) + name.substring(1).toLowerCase(Locale.ROOT)).getBytes(UTF_8))
                .toArray(byte[][]::new);
    }
}
