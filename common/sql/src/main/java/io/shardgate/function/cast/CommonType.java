package io.shardgate.function.cast;

import static io.shardgate.type.SimpleType.DATE;
import static io.shardgate.type.SimpleType.DATE32;
import static io.shardgate.type.SimpleType.FLOAT32;
import static io.shardgate.type.SimpleType.FLOAT64;
import static io.shardgate.type.SimpleType.NOTHING;
import static io.shardgate.type.SimpleType.STRING;
import static io.shardgate.type.WideIntegerType.UINT256;

import io.shardgate.error.ErrorCode;
import io.shardgate.function.kernel.NumericValues;
import io.shardgate.function.kernel.TypeTraits;
import io.shardgate.function.kernel.WideDecimals;
import io.shardgate.text.codec.TextCodecs;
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
import java.time.ZoneId;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Finds the narrowest type that holds every value of several types, which ClickHouse calls their least supertype. */
public final class CommonType {
    private CommonType() {}

    public static DataType of(List<DataType> types) {
        if (!types.isEmpty() && types.stream().distinct().count() == 1) {
            return types.get(0);
        }
        List<DataType> bases = types.stream()
                .map(DataType::baseType)
                .filter(type -> type != NOTHING)
                .distinct()
                .toList();
        DataType common = ofBases(bases)
                .orElseThrow(() -> ErrorCode.NO_COMMON_TYPE.exception(
                        "No type holds all values of " + bases + ". Convert them to one with CAST"));
        return types.stream().anyMatch(DataType::isNullable) ? new NullableType(common) : common;
    }

    private static Optional<DataType> ofBases(List<DataType> types) {
        return types.size() <= 1
                ? Optional.of(types.isEmpty() ? NOTHING : types.get(0))
                : types.get(0).accept(new ByFirstType(types));
    }

    private static DataType temporal(List<DataType> types) {
        if (all(types, TypeTraits::isDate)) {
            return DATE32;
        }
        ZoneId zone = TypeTraits.declaredZone(types.stream()
                .filter(TypeTraits::isTime)
                .max(Comparator.comparingInt(TypeTraits::scale))
                .orElseThrow());
        return all(types, type -> type == DATE || type instanceof DateTimeType)
                ? new DateTimeType(zone)
                : new DateTime64Type(largest(types, TypeTraits::scale), zone);
    }

    private static Optional<DataType> decimal(List<DataType> types) {
        if (types.stream().anyMatch(type -> TypeTraits.isFloat(type) || type instanceof WideIntegerType)) {
            return Optional.empty();
        }
        int scale = largest(types, TypeTraits::scale);
        int digits = largest(types, type -> {
            if (type instanceof DecimalType decimal) {
                return decimal.precision();
            }
            return scale
                    + Long.toUnsignedString(-1L >>> (64 - 8 * NumericValues.width(type)))
                            .length();
        });
        return Optional.of(WideDecimals.typeFor(digits, scale));
    }

    private static Optional<DataType> number(List<DataType> types) {
        int floats = largest(types, type -> TypeTraits.isFloat(type) ? NumericValues.width(type) : 0);
        int signed = largest(
                types,
                type -> TypeTraits.isIntegerOfAnyWidth(type) && NumericValues.isSigned(type)
                        ? NumericValues.width(type)
                        : 0);
        int unsigned = largest(types, type -> NumericValues.isSigned(type) ? 0 : NumericValues.width(type));
        if (floats > 0) {
            int width = Math.max(floats, 2 * Math.max(signed, unsigned));
            return width > 8 ? Optional.empty() : Optional.of(width == 4 ? FLOAT32 : FLOAT64);
        }
        if (signed == 0) {
            return Optional.of(NumericValues.integerOfAnyWidth(unsigned, false));
        }
        // ClickHouse does not widen a UInt64 to 128 bits unless one of the types is that wide already.
        boolean hasNone = (unsigned == Long.BYTES && signed <= Long.BYTES) || unsigned == UINT256.width();
        return hasNone
                ? Optional.empty()
                : Optional.of(NumericValues.integerOfAnyWidth(Math.max(signed, 2 * unsigned), true));
    }

    private static DataType ofChildren(List<DataType> types, UnaryOperator<DataType> child) {
        return of(types.stream().map(child).toList());
    }

    private static boolean all(List<DataType> types, Predicate<DataType> test) {
        return types.stream().allMatch(test);
    }

    private static int largest(List<DataType> types, ToIntFunction<DataType> measure) {
        return types.stream().mapToInt(measure).max().orElseThrow();
    }

    /** Visits the first of several different base types, which decides what kind of type all the others must be. */
    private record ByFirstType(List<DataType> types) implements TypeVisitor<Optional<DataType>> {
        @Override
        public Optional<DataType> visitSimple(SimpleType first) {
            return switch (first) {
                case UINT8, UINT16, UINT32, UINT64, INT8, INT16, INT32, INT64, FLOAT32, FLOAT64, BOOL -> ofNumbers();
                case DATE, DATE32 -> ofDatesAndTimes();
                case STRING -> ofStrings();
                case IPV4, IPV6, UUID, NOTHING -> Optional.empty();
            };
        }

        @Override
        public Optional<DataType> visitDateTime(DateTimeType first) {
            return ofDatesAndTimes();
        }

        @Override
        public Optional<DataType> visitDateTime64(DateTime64Type first) {
            return ofDatesAndTimes();
        }

        @Override
        public Optional<DataType> visitDecimal(DecimalType first) {
            return ofNumbers();
        }

        @Override
        public Optional<DataType> visitEnum(EnumType first) {
            return ofStrings();
        }

        @Override
        public Optional<DataType> visitFixedString(FixedStringType first) {
            return ofStrings();
        }

        @Override
        public Optional<DataType> visitNullable(NullableType first) {
            throw new IllegalArgumentException(first + " is not a base type");
        }

        @Override
        public Optional<DataType> visitLowCardinality(LowCardinalityType first) {
            throw new IllegalArgumentException(first + " is not a base type");
        }

        @Override
        public Optional<DataType> visitArray(ArrayType first) {
            return all(types, ArrayType.class::isInstance)
                    ? Optional.of(new ArrayType(ofChildren(types, type -> ((ArrayType) type).element())))
                    : Optional.empty();
        }

        @Override
        public Optional<DataType> visitMap(MapType first) {
            return all(types, MapType.class::isInstance)
                    ? Optional.of(new MapType(
                            ofChildren(types, type -> ((MapType) type).key()),
                            ofChildren(types, type -> ((MapType) type).value())))
                    : Optional.empty();
        }

        @Override
        public Optional<DataType> visitTuple(TupleType first) {
            int size = first.elements().size();
            if (!all(
                    types,
                    type -> type instanceof TupleType tuple && tuple.elements().size() == size)) {
                return Optional.empty();
            }
            List<DataType> elements = IntStream.range(0, size)
                    .mapToObj(i -> ofChildren(
                            types, type -> ((TupleType) type).elements().get(i)))
                    .toList();
            boolean sameNames = all(types, type -> ((TupleType) type).names().equals(first.names()));
            return Optional.of(new TupleType(elements, sameNames ? first.names() : List.of()));
        }

        @Override
        public Optional<DataType> visitWideInteger(WideIntegerType first) {
            return ofNumbers();
        }

        @Override
        public Optional<DataType> visitJson(JsonType first) {
            return Optional.empty();
        }

        @Override
        public Optional<DataType> visitAggregateFunction(AggregateFunctionType first) {
            return Optional.empty();
        }

        private Optional<DataType> ofNumbers() {
            if (!all(types, TypeTraits::isNumber)) {
                return Optional.empty();
            }
            return types.stream().anyMatch(DecimalType.class::isInstance) ? decimal(types) : number(types);
        }

        private Optional<DataType> ofDatesAndTimes() {
            return all(types, TypeTraits::isTemporal) ? Optional.of(temporal(types)) : Optional.empty();
        }

        private Optional<DataType> ofStrings() {
            return all(types, type -> TextCodecs.isString(type) || type instanceof EnumType)
                    ? Optional.of(STRING)
                    : Optional.empty();
        }
    }
}
