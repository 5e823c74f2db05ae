package io.shardgate.function.cast;

import static io.shardgate.type.SimpleType.IPV4;
import static io.shardgate.type.SimpleType.IPV6;
import static io.shardgate.type.SimpleType.NOTHING;
import static io.shardgate.type.SimpleType.STRING;
import static io.shardgate.type.SimpleType.UUID;
import static io.shardgate.type.WideIntegerType.UINT128;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.NullableColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.function.aggregate.AggregateFunctions;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.function.kernel.RowErrors;
import io.shardgate.function.kernel.StoredBytes;
import io.shardgate.text.ValueParser;
import io.shardgate.text.codec.TextCodecs;
import io.shardgate.text.jsonoutput.JsonPrinterSelector;
import io.shardgate.type.AggregateFunctionType;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.DateTime64Type;
import io.shardgate.type.DateTimeType;
import io.shardgate.type.DecimalType;
import io.shardgate.type.EnumType;
import io.shardgate.type.FixedStringType;
import io.shardgate.type.JsonType;
import io.shardgate.type.LowCardinalityType;
import io.shardgate.type.MapType;
import io.shardgate.type.NullableType;
import io.shardgate.type.SimpleType;
import io.shardgate.type.TupleType;
import io.shardgate.type.TypeVisitor;
import io.shardgate.type.WideIntegerType;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Builds the operator that casts a column. It visits the target type, which decides from which types it is reached. */
final class ConverterFactory implements TypeVisitor<UnaryOperator<Column>> {
    private final CastMode mode;

    /** The source type, without Nullable and LowCardinality. It differs from the target. */
    private final DataType from;

    private ConverterFactory(CastMode mode, DataType from) {
        this.mode = mode;
        this.from = from;
    }

    static UnaryOperator<Column> create(CastMode mode, DataType from, DataType to) {
        if (from.withoutLowCardinality().equals(to.withoutLowCardinality())) {
            return UnaryOperator.identity();
        }
        if (from.isNullable()) {
            return fromNullable(create(mode, from.baseType(), to), to);
        }
        if (from.baseType() == NOTHING && !to.isNullable()) {
            return column -> ColumnLoops.defaults(to, column.size());
        }
        return to.accept(new ConverterFactory(mode, from.baseType()));
    }

    @Override
    public UnaryOperator<Column> visitSimple(SimpleType to) {
        return switch (to) {
            case UINT8, UINT16, UINT32, UINT64, INT8, INT16, INT32, INT64, FLOAT32, FLOAT64, BOOL, DATE, DATE32, IPV4 ->
                fromNumberOrString(to);
            case STRING -> StringCast.print(from);
            case IPV6 -> toIPv6();
            case UUID -> isSixteenBytes(to) ? column -> StoredBytes.reinterpret(column, from, to) : fromString(to);
            case NOTHING -> fromString(to);
        };
    }

    @Override
    public UnaryOperator<Column> visitDateTime(DateTimeType to) {
        return fromNumberOrString(to);
    }

    @Override
    public UnaryOperator<Column> visitDateTime64(DateTime64Type to) {
        return fromNumberOrString(to);
    }

    @Override
    public UnaryOperator<Column> visitDecimal(DecimalType to) {
        return fromNumberOrString(to);
    }

    @Override
    public UnaryOperator<Column> visitEnum(EnumType to) {
        // A value that is cast to another enum keeps its name, not its number.
        return from instanceof EnumType ? throughText(to) : fromNumberOrString(to);
    }

    @Override
    public UnaryOperator<Column> visitFixedString(FixedStringType to) {
        return fromString(to);
    }

    @Override
    public UnaryOperator<Column> visitNullable(NullableType to) {
        if (mode == CastMode.EXPLICIT
                && TextCodecs.isString(from)
                && !TextCodecs.isString(to.inner())
                && !(to.inner() instanceof JsonType)
                && !isSixteenBytes(to.inner())) {
            UnaryOperator<Column> print = StringCast.print(from);
            UnaryOperator<Column> parse = StringCast.parseOrDefault(to);
            return column -> parse.apply(print.apply(column));
        }
        UnaryOperator<Column> values = create(mode, from, to.inner());
        return column -> new NullableColumn(values.apply(column));
    }

    @Override
    public UnaryOperator<Column> visitLowCardinality(LowCardinalityType to) {
        return create(mode, from, to.inner());
    }

    @Override
    public UnaryOperator<Column> visitArray(ArrayType to) {
        if (from instanceof MapType map) {
            return CompositeCast.mapToPairs(mode, map, to);
        }
        return from instanceof ArrayType array
                ? CompositeCast.ofElements(List.of(create(mode, array.element(), to.element())))
                : fromString(to);
    }

    @Override
    public UnaryOperator<Column> visitMap(MapType to) {
        if (from instanceof ArrayType pairs) {
            return CompositeCast.pairsToMap(mode, pairs, to);
        } else if (from instanceof TupleType arrays) {
            return CompositeCast.arraysToMap(mode, arrays, to);
        }
        return from instanceof MapType map ? CompositeCast.betweenMaps(mode, map, to) : fromString(to);
    }

    @Override
    public UnaryOperator<Column> visitTuple(TupleType to) {
        return from instanceof TupleType tuple ? CompositeCast.betweenTuples(mode, tuple, to) : fromString(to);
    }

    @Override
    public UnaryOperator<Column> visitWideInteger(WideIntegerType to) {
        return to == UINT128 && (from == UUID || from == IPV6) ? ConverterFactory::reversed : fromNumberOrString(to);
    }

    @Override
    public UnaryOperator<Column> visitJson(JsonType to) {
        if (from instanceof MapType || (from instanceof TupleType tuple && tuple.isNamed())) {
            UnaryOperator<Column> print = StringCast.print(JsonPrinterSelector.compact(from));
            UnaryOperator<Column> parse = create(mode, STRING, to);
            return column -> parse.apply(print.apply(column));
        }
        // Another JSON type has other typed and skipped paths, so the text is parsed again.
        return from instanceof JsonType ? throughText(to) : fromString(to);
    }

    @Override
    public UnaryOperator<Column> visitAggregateFunction(AggregateFunctionType to) {
        if (from instanceof AggregateFunctionType states && AggregateFunctions.shareStates(states, to)) {
            return UnaryOperator.identity();
        }
        // Not even a string is converted: it could hold one of ClickHouse's states, which would be misread.
        throw ErrorCode.CANNOT_CONVERT_TYPE.exception(from + " cannot be converted to " + to
                + ". Make the state with a -State function, from arguments of exactly those types");
    }

    private UnaryOperator<Column> toIPv6() {
        if (from == UINT128) {
            return ConverterFactory::reversed;
        } else if (isSixteenBytes(IPV6)) {
            return UnaryOperator.identity();
        }
        // The text of an IPv4 address is also the text of an IPv6 address.
        return from == IPV4 ? throughText(IPV6) : fromString(IPV6);
    }

    /** ClickHouse takes a FixedString(16) as the bytes of a UUID or an address, and any other string as its text. */
    private boolean isSixteenBytes(DataType to) {
        return (to == UUID || to == IPV6) && from instanceof FixedStringType string && string.length() == UUID.width();
    }

    /** Turns the big-endian bytes of a UUID or an address into a little-endian number, or back. */
    private static Column reversed(Column column) {
        BytesColumn values = (BytesColumn) column;
        byte[] bytes = new byte[values.start(values.size())];
        for (int at = 0; at < bytes.length; at++) {
            bytes[at] = values.bytes()[at ^ (UINT128.width() - 1)];
        }
        return new BytesColumn(UINT128.width(), bytes, Arrays.copyOf(values.offsets(), values.size() + 1));
    }

    private UnaryOperator<Column> fromNumberOrString(DataType to) {
        return NumericCast.isPossible(from, to) ? NumericCast.converter(from, to, mode) : fromString(to);
    }

    /** A value can be parsed from a string. */
    private UnaryOperator<Column> fromString(DataType to) {
        if (!TextCodecs.isString(from)) {
            boolean isComposite = to instanceof ArrayType || to instanceof MapType || to instanceof TupleType;
            ErrorCode code = isComposite ? ErrorCode.TYPE_MISMATCH : ErrorCode.CANNOT_CONVERT_TYPE;
            throw code.exception(from + " cannot be converted to " + to);
        }
        return throughText(to);
    }

    private UnaryOperator<Column> throughText(DataType to) {
        UnaryOperator<Column> print = StringCast.print(from);
        ValueParser parser = switch (mode) {
            case EXACT -> StringCast.exactParser(to);
            case INSERT -> StringCast.insertParser(to);
            case EXPLICIT -> StringCast.explicitParser(to);
        };
        return column -> StringCast.parse(print.apply(column), parser, to);
    }

    /** Converts only the rows that are not NULL, since the value under a NULL may not fit the target. */
    private static UnaryOperator<Column> fromNullable(UnaryOperator<Column> values, DataType to) {
        return column -> {
            NullableColumn nullable = (NullableColumn) column;
            BitSet nulls = nullable.nulls();
            if (nulls.isEmpty()) {
                return values.apply(nullable.values());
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
            return ColumnLoops.withNulls(to, converted, nulls);
        };
    }
}
