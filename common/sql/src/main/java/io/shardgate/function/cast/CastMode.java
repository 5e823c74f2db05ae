package io.shardgate.function.cast;

import static io.shardgate.type.SimpleType.IPV4;
import static io.shardgate.type.SimpleType.IPV6;
import static io.shardgate.type.SimpleType.NOTHING;
import static io.shardgate.type.SimpleType.STRING;

import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.NullableColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.function.kernel.RowErrors;
import io.shardgate.text.ValueParser;
import io.shardgate.text.codec.TextCodecs;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.EnumType;
import io.shardgate.type.MapType;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Converts columns from one type to another, under a policy for a value that does not fit. */
public enum CastMode {
    /** It is refused. */
    EXACT,
    /** It is refused, but a decimal is cut to its scale, as it is when an insert reads it from text. */
    INSERT,

    /** As ClickHouse's CAST: integers wrap and fractions are cut. Anything else is refused. */
    EXPLICIT;

    public UnaryOperator<Column> converter(DataType from, DataType to) {
        if (from.isNullable()) {
            return fromNullable(converter(from.baseType(), to.baseType()), to);
        }
        if (to.isNullable()) {
            UnaryOperator<Column> values = converter(from, to.baseType());
            return column -> new NullableColumn(values.apply(column));
        }
        return betweenBases(from.baseType(), to.baseType());
    }

    private UnaryOperator<Column> betweenBases(DataType from, DataType to) {
        if (from == NOTHING) {
            return column -> null;
        } else if (from instanceof ArrayType source && to instanceof ArrayType target) {
            return nested(List.of(converter(source.element(), target.element())));
        } else if (from instanceof MapType source && to instanceof MapType target) {
            return nested(List.of(converter(source.key(), target.key()), converter(source.value(), target.value())));
        } else if (to == STRING) {
            UnaryOperator<Column> print = StringCast.print(from);
            return this != EXPLICIT ? column -> StringCast.requireUtf8(print.apply(column)) : print;
        } else if (from.equals(to)) {
            return UnaryOperator.identity();
        } else if (TextCodecs.isString(from) || passesThroughText(from, to)) {
            UnaryOperator<Column> print = StringCast.print(from);
            ValueParser parser = switch (this) {
                case EXACT -> StringCast.exactParser(to);
                case INSERT -> StringCast.insertParser(to);
                case EXPLICIT -> StringCast.explicitParser(to);
            };
            return column -> StringCast.parse(print.apply(column), parser, to);
        }
        return NumericCast.between(from, to, this)
                .orElseThrow(() -> ErrorCode.CANNOT_CONVERT_TYPE.exception(from + " cannot be converted to " + to));
    }

    /** An enum keeps its name, not its number, and an IPv4 address is also written as an IPv6 one is. */
    private static boolean passesThroughText(DataType from, DataType to) {
        return (from instanceof EnumType && to instanceof EnumType) || (from == IPV4 && to == IPV6);
    }

    private static UnaryOperator<Column> fromNullable(UnaryOperator<Column> values, DataType to) {
        return column -> {
            NullableColumn nullable = (NullableColumn) column;
            BitSet nulls = nullable.nulls();
            if (nulls.isEmpty()) {
                Column converted = values.apply(nullable.values());
                return to.isNullable() ? new NullableColumn(converted) : converted;
            }
            if (!to.isNullable()) {
                throw RowErrors.inRow(
                        nulls.nextSetBit(0),
                        ErrorCode.CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN
                                .exception("NULL does not fit " + to + ", which is not Nullable")
                                .withDetail("value", "NULL"));
            }
            int[] present = IntStream.range(0, column.size())
                    .filter(row -> !nulls.get(row))
                    .toArray();
            Column converted = RowErrors.withOriginalRows(
                    row -> present[row], () -> values.apply(nullable.values().gather(present, 0, present.length)));
            return ColumnLoops.withNulls(to.baseType(), converted, nulls);
        };
    }

    private static UnaryOperator<Column> nested(List<UnaryOperator<Column>> children) {
        return column -> {
            ListColumn lists = (ListColumn) column;
            List<Column> converted = new ArrayList<>();
            for (UnaryOperator<Column> child : children) {
                Column elements = lists.child(converted.size());
                converted.add(
                        RowErrors.withOriginalRows(element -> ownerOf(element, lists), () -> child.apply(elements)));
            }
            return ColumnLoops.withChildren(lists, converted);
        };
    }

    private static int ownerOf(int element, ListColumn lists) {
        int row = 0;
        while (lists.end(row) <= element) {
            row++;
        }
        return row;
    }
}
