package io.shardgate.function;

import static io.shardgate.data.SimpleType.IPV4;
import static io.shardgate.data.SimpleType.IPV6;
import static io.shardgate.data.SimpleType.NOTHING;
import static io.shardgate.data.SimpleType.STRING;

import io.shardgate.data.ArrayType;
import io.shardgate.data.Column;
import io.shardgate.data.DataType;
import io.shardgate.data.EnumType;
import io.shardgate.data.MapType;
import io.shardgate.data.NestedColumn;
import io.shardgate.data.NullableColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.text.TextValues;
import io.shardgate.text.ValueParser;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Converts columns from one type to another, under a policy for a value that does not fit. */
enum Conversion {
    /** It is refused. */
    EXACT,
    /** It is refused, but a decimal is cut to its scale, as it is when an insert reads it from text. */
    INSERT,

    /** As ClickHouse's CAST: integers wrap and fractions are cut. Anything else is refused. */
    EXPLICIT;

    UnaryOperator<Column> between(DataType from, DataType to) {
        if (from.isNullable()) {
            return fromNullable(between(from.base(), to.base()), to);
        }
        if (to.isNullable()) {
            UnaryOperator<Column> values = between(from, to.base());
            return column -> new NullableColumn(values.apply(column));
        }
        return betweenBases(from.base(), to.base());
    }

    private UnaryOperator<Column> betweenBases(DataType from, DataType to) {
        if (from == NOTHING) {
            return column -> Node.repeat(Node.absent(to).value(), column.size());
        } else if (from instanceof ArrayType source && to instanceof ArrayType target) {
            return nested(List.of(between(source.element(), target.element())));
        } else if (from instanceof MapType source && to instanceof MapType target) {
            return nested(List.of(between(source.key(), target.key()), between(source.value(), target.value())));
        } else if (to == STRING) {
            UnaryOperator<Column> print = TextConversion.print(from);
            return this != EXPLICIT ? column -> TextConversion.requireUtf8(print.apply(column)) : print;
        } else if (from.equals(to)) {
            return UnaryOperator.identity();
        } else if (TextValues.isString(from) || passesThroughText(from, to)) {
            UnaryOperator<Column> print = TextConversion.print(from);
            ValueParser parser = switch (this) {
                case EXACT -> TextConversion.exactParser(to);
                case INSERT -> TextConversion.insertParser(to);
                case EXPLICIT -> TextConversion.explicitParser(to);
            };
            return column -> TextConversion.parse(print.apply(column), parser, to);
        }
        return NumberConversion.between(from, to, this)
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
                throw Refusals.inRow(
                        nulls.nextSetBit(0),
                        ErrorCode.CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN
                                .exception("NULL does not fit " + to + ", which is not Nullable")
                                .withDetail("value", "NULL"));
            }
            int[] present = IntStream.range(0, column.size())
                    .filter(row -> !nulls.get(row))
                    .toArray();
            Column converted = Refusals.renumbering(
                    row -> present[row], () -> values.apply(nullable.values().gather(present, 0, present.length)));
            return Loops.withNulls(to.base(), converted, nulls);
        };
    }

    private static UnaryOperator<Column> nested(List<UnaryOperator<Column>> children) {
        return column -> {
            NestedColumn lists = (NestedColumn) column;
            List<Column> converted = new ArrayList<>();
            for (UnaryOperator<Column> child : children) {
                Column elements = lists.child(converted.size());
                converted.add(Refusals.renumbering(element -> ownerOf(element, lists), () -> child.apply(elements)));
            }
            return Containers.withChildren(lists, converted);
        };
    }

    private static int ownerOf(int element, NestedColumn lists) {
        int row = 0;
        while (lists.end(row) <= element) {
            row++;
        }
        return row;
    }
}
