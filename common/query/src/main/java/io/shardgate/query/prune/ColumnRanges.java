package io.shardgate.query.prune;

import com.google.common.math.LongMath;
import com.google.common.primitives.Longs;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.function.kernel.TypeTraits;
import io.shardgate.function.kernel.ZonedTimeReader;
import io.shardgate.parquet.ColumnBounds;
import io.shardgate.query.expression.ExpressionTrees;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Expression.Cast;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.sql.ast.Expression.NumberLiteral;
import io.shardgate.sql.ast.Expression.StringLiteral;
import io.shardgate.sql.ast.TimeZoneNames;
import io.shardgate.text.codec.ValueRanges;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.time.Duration;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the {@link Ranges} of a column in some parts, and of the date functions of it that never decrease. */
final class ColumnRanges {
    /** Each takes a date or a time, and otherwise only constants. */
    private static final Pattern MONOTONIC = Pattern.compile("date|toDate(32|Time|Time64)?|toTimeZone|toUnixTimestamp"
            + "|toYear|toYYYYMM(DD|DDhhmmss)?|toMonday|dateTrunc"
            + "|toStartOf(Year|Quarter|Month|Week|Day|Hour|(Fifteen|Ten|Five)Minutes|Minute|Second|Interval)");

    /** No zone has ever changed its clocks by this much. */
    private static final long CLOCK_CHANGE_SECONDS = Duration.ofDays(2).toSeconds();

    private final List<Field> columns;
    private final List<? extends PartSummary> parts;
    private final Map<Expression, Optional<Ranges>> known = new HashMap<>();

    ColumnRanges(List<Field> columns, List<? extends PartSummary> parts) {
        this.columns = columns;
        this.parts = parts;
    }

    Optional<Ranges> of(Expression expression) {
        Optional<Ranges> ranges = known.get(expression);
        if (ranges == null) {
            ranges = compute(expression);
            known.put(expression, ranges);
        }
        return ranges;
    }

    private Optional<Ranges> compute(Expression expression) {
        if (expression instanceof Identifier name) {
            return columns.stream()
                    .filter(column -> column.name().equals(name.name()) && ColumnBounds.areKeptFor(column.type()))
                    .findFirst()
                    .map(this::ofColumn);
        }
        List<Expression> varying = ExpressionTrees.children(expression).stream()
                .filter(argument -> !ExpressionTrees.isConstant(argument))
                .toList();
        if (varying.size() != 1 || !isMonotonicIn(expression, varying.get(0))) {
            return Optional.empty();
        }
        Expression function = ExpressionTrees.substitute(expression, Map.of(varying.get(0), Ranges.BOUND));
        return of(varying.get(0))
                .filter(argument -> TypeTraits.isTemporal(argument.type()))
                .map(argument -> acrossClockChanges(argument, function).map(function));
    }

    private static boolean isMonotonicIn(Expression expression, Expression argument) {
        if (expression instanceof Cast cast) {
            return TypeTraits.isTemporal(cast.type());
        }
        if (!(expression instanceof Call call)
                || !MONOTONIC.matcher(call.function()).matches()) {
            return false;
        }
        // A constant that is computed could be NULL, or a zone that is not seen here.
        return call.arguments().indexOf(argument) == (call.function().equals("dateTrunc") ? 1 : 0)
                && call.arguments().stream().allMatch(other -> other.equals(argument) || isPlain(other));
    }

    private static boolean isPlain(Expression constant) {
        return constant instanceof StringLiteral
                || constant instanceof NumberLiteral
                || (constant instanceof Call call
                        && call.function().startsWith("toInterval")
                        && call.arguments().stream().allMatch(ColumnRanges::isPlain));
    }

    /**
     * When clocks go back, a later time can have an earlier local date or hour. A bound that is close to such a change
     * is therefore moved outwards, beyond the times that the change puts out of order.
     */
    private static Ranges acrossClockChanges(Ranges times, Expression function) {
        if (!TypeTraits.isTime(times.type())) {
            return times;
        }
        List<ZonedTimeReader> zones = Stream.concat(
                        Stream.ofNullable(TypeTraits.declaredZone(times.type())),
                        ExpressionTrees.children(function).stream()
                                .flatMap(argument -> argument instanceof StringLiteral text
                                        ? TimeZoneNames.find(text.value()).stream()
                                        : Stream.empty()))
                .map(zone -> new ZonedTimeReader(times.type(), zone))
                .toList();
        return times.withBounds(
                moved((LongColumn) times.min(), zones, -CLOCK_CHANGE_SECONDS, times.type()),
                moved((LongColumn) times.max(), zones, CLOCK_CHANGE_SECONDS, times.type()));
    }

    private static LongColumn moved(LongColumn bounds, List<ZonedTimeReader> zones, long seconds, DataType type) {
        long[] moved = Arrays.copyOf(bounds.values(), bounds.size());
        for (ZonedTimeReader zone : zones) {
            for (int row = 0; row < moved.length; row++) {
                long second = zone.epochSecond(bounds.get(row));
                if (zone.offset(second) != zone.offset(second - seconds)) {
                    moved[row] = Longs.constrainToRange(
                            LongMath.saturatedAdd(bounds.get(row), seconds * zone.ticksPerSecond()),
                            ValueRanges.of(type).getMinimum(),
                            ValueRanges.of(type).getMaximum());
                }
            }
        }
        return new LongColumn(moved);
    }

    private Ranges ofColumn(Field column) {
        DataType type = column.type().baseType();
        IntList bounded = new IntArrayList();
        Column min = type.newColumn();
        Column max = type.newColumn();
        BitSet mayBeNull = new BitSet();
        BitSet onlyNull = new BitSet();
        for (int part = 0; part < parts.size(); part++) {
            ColumnBounds bounds = parts.get(part).boundsOf(column).orElse(null);
            mayBeNull.set(part, bounds == null ? column.type().isNullable() : bounds.hasNulls());
            if (bounds != null && bounds.extremes().size() == 0) {
                onlyNull.set(part);
            } else if (bounds != null) {
                bounded.add(part);
                min.appendRange(bounds.extremes(), 0, 1);
                max.appendRange(bounds.extremes(), 1, 2);
            }
        }
        return new Ranges(parts.size(), type, bounded, min, max, mayBeNull, onlyNull);
    }
}
