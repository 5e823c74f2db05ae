package io.shardgate.function.cast;

import static io.shardgate.type.SimpleType.STRING;

import io.shardgate.column.Column;
import io.shardgate.column.NullableColumn;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.kernel.RowErrors;
import io.shardgate.function.kernel.TypeTraits;
import io.shardgate.function.kernel.ValueComparator;
import io.shardgate.function.kernel.WideDecimals;
import io.shardgate.text.codec.TextCodecs;
import io.shardgate.type.DataType;
import io.shardgate.type.DecimalType;
import io.shardgate.type.NullableType;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** ClickHouse's {@code accurateCast}, which is CAST except that it refuses an integer or a float that would change. */
public final class AccurateCast {
    private AccurateCast() {}

    /** Both types are without Nullable and LowCardinality. */
    public static UnaryOperator<Column> converter(DataType from, DataType to) {
        if (TextCodecs.isString(from) && to.isInteger()) {
            UnaryOperator<Column> print = StringCast.print(from);
            return column -> StringCast.parse(print.apply(column), StringCast.accurateParser(to), to);
        } else if (from instanceof DecimalType && TypeTraits.isIntegerOfAnyWidth(to)) {
            DataType whole = WideDecimals.typeFor(Integer.MAX_VALUE, 0);
            UnaryOperator<Column> truncate = CastMode.EXPLICIT.converter(from, whole);
            UnaryOperator<Column> fit = CastMode.EXACT.converter(whole, to);
            return column -> fit.apply(truncate.apply(column));
        } else if (TypeTraits.isFloat(to) && (TypeTraits.isFloat(from) || TypeTraits.isIntegerOfAnyWidth(from))) {
            return toFloat(from, to);
        } else if (!from.children().isEmpty() && !to.children().isEmpty()) {
            return CastMode.INSERT.converter(from, to);
        }
        return (TypeTraits.isIntegerOfAnyWidth(to) ? CastMode.EXACT : CastMode.EXPLICIT).converter(from, to);
    }

    /** Gives NULL for a value that is refused. */
    public static UnaryOperator<Column> orNull(DataType from, NullableType to) {
        if (from == STRING && to.inner() != STRING) {
            return StringCast.parseOrDefault(to);
        }
        UnaryOperator<Column> converter = converter(from, to.inner());
        return column -> {
            NullableColumn results = (NullableColumn) to.newColumn();
            appendOrNull(column, converter, results);
            return results;
        };
    }

    /** Halves the rows until those that fail stand alone, so that the others are still converted in bulk. */
    private static void appendOrNull(Column column, UnaryOperator<Column> converter, NullableColumn results) {
        int size = column.size();
        try {
            results.values().appendRange(converter.apply(column), 0, size);
        } catch (ShardgateException refused) {
            if (size <= 1) {
                results.appendZero();
                return;
            }
            int[] rows = IntStream.range(0, size).toArray();
            appendOrNull(column.gather(rows, 0, size / 2), converter, results);
            appendOrNull(column.gather(rows, size / 2, size), converter, results);
        }
    }

    /** A number is the same as a float if it comes back unchanged. */
    private static UnaryOperator<Column> toFloat(DataType from, DataType to) {
        UnaryOperator<Column> there = CastMode.EXACT.converter(from, to);
        UnaryOperator<Column> back = CastMode.EXACT.converter(to, from);
        ValueComparator comparator = ValueComparator.of(from);
        return column -> {
            Column floats = there.apply(column);
            Column returned = back.apply(floats);
            for (int row = 0; row < column.size(); row++) {
                if (Math.abs(comparator.compare(column, row, returned, row)) == 1) {
                    throw RowErrors.doesNotFit(column, row, from, to);
                }
            }
            return floats;
        };
    }
}
