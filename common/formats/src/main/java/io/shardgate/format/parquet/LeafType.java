package io.shardgate.format.parquet;

import io.shardgate.column.Column;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.parquet.file.FileErrors;
import io.shardgate.function.kernel.TypeTraits;
import io.shardgate.type.DataType;
import io.shardgate.type.DateTime64Type;
import io.shardgate.type.DecimalType;
import io.shardgate.type.FixedStringType;
import io.shardgate.type.SimpleType;
import io.shardgate.type.WideIntegerType;
import java.util.function.UnaryOperator;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;

/**
 * What the values of a Parquet leaf mean.
 *
 * @param decode turns the leaf's physical values into values of the type, and refuses those that it cannot hold
 */
record LeafType(DataType type, UnaryOperator<Column> decode) {
    private static final int MAX_DECIMAL_DIGITS = 76;

    /** @param target the type that is wanted in the end. It tells what bytes without a logical type stand for */
    static LeafType of(SchemaElement leaf, DataType target) {
        if (leaf.isSetLogicalType()) {
            return ofLogical(leaf, leaf.getLogicalType(), target);
        }
        return leaf.isSetConverted_type() ? ofLegacy(leaf, target) : ofPhysical(leaf, target);
    }

    private static LeafType ofLogical(SchemaElement leaf, LogicalType logical, DataType target) {
        if (!logical.isSet()) {
            throw unsupported("a logical type that is newer than this reader");
        }
        return switch (logical.getSetField()) {
            case STRING, ENUM, JSON, BSON, GEOMETRY, GEOGRAPHY -> bytes(leaf);
            case INTEGER -> integer(leaf, logical.getINTEGER().isIsSigned());
            case DECIMAL ->
                decimal(
                        leaf,
                        logical.getDECIMAL().getPrecision(),
                        logical.getDECIMAL().getScale());
            case DATE -> date(leaf);
            case TIME -> time(leaf, digitsOf(logical.getTIME().getUnit()));
            case TIMESTAMP -> time(leaf, digitsOf(logical.getTIMESTAMP().getUnit()));
            case UUID -> {
                boolean wantsBytes = target instanceof FixedStringType fixed && hasLength(leaf, fixed.length());
                yield asItIs(checked(wantsBytes ? target : SimpleType.UUID, hasLength(leaf, SimpleType.UUID.width())));
            }
            case FLOAT16 -> new LeafType(checked(SimpleType.FLOAT32, hasLength(leaf, 2)), LeafValues::halfFloats);
            case UNKNOWN ->
                new LeafType(
                        target, values -> checked(target, values.size() == 0).newColumn());
            case LIST, MAP, VARIANT -> throw misannotated();
        };
    }

    private static LeafType ofLegacy(SchemaElement leaf, DataType target) {
        return switch (leaf.getConverted_type()) {
            case UTF8, ENUM, JSON, BSON -> bytes(leaf);
            case INT_8, INT_16, INT_32, INT_64 -> integer(leaf, true);
            case UINT_8, UINT_16, UINT_32, UINT_64 -> integer(leaf, false);
            case DECIMAL -> decimal(leaf, leaf.getPrecision(), leaf.getScale());
            case DATE -> date(leaf);
            case TIME_MILLIS, TIMESTAMP_MILLIS -> time(leaf, 3);
            case TIME_MICROS, TIMESTAMP_MICROS -> time(leaf, 6);
            case INTERVAL -> throw unsupported("the type INTERVAL, which " + target + " cannot hold");
            case LIST, MAP, MAP_KEY_VALUE -> throw misannotated();
        };
    }

    private static LeafType ofPhysical(SchemaElement leaf, DataType target) {
        return switch (leaf.getType()) {
            case BOOLEAN -> asItIs(SimpleType.BOOL);
            case INT32, INT64 -> integer(leaf, true);
            case FLOAT -> asItIs(SimpleType.FLOAT32);
            case DOUBLE -> asItIs(SimpleType.FLOAT64);
            case BYTE_ARRAY -> bytes(leaf);
            case FIXED_LEN_BYTE_ARRAY -> {
                boolean isTargetsBytes = (target instanceof WideIntegerType wide && hasLength(leaf, wide.width()))
                        || (target == SimpleType.UUID && hasLength(leaf, SimpleType.UUID.width()));
                yield isTargetsBytes ? asItIs(target) : bytes(leaf);
            }
            case INT96 -> {
                // Nanoseconds end in 2262, so the value gets no more digits than its column keeps.
                int digits = target instanceof DateTime64Type fine
                        ? fine.precision()
                        : TypeTraits.isTemporal(target) ? 0 : 9;
                DateTime64Type type = new DateTime64Type(digits, null);
                yield new LeafType(type, values -> LeafValues.int96Times(values, type));
            }
        };
    }

    private static LeafType bytes(SchemaElement leaf) {
        return leaf.getType() == Type.FIXED_LEN_BYTE_ARRAY
                ? asItIs(new FixedStringType(leaf.getType_length()))
                : asItIs(checked(SimpleType.STRING, leaf.getType() == Type.BYTE_ARRAY));
    }

    /** An integer that is declared narrower than it is stored is not trusted to be, so the cast checks it. */
    private static LeafType integer(SchemaElement leaf, boolean isSigned) {
        if (leaf.getType() == Type.INT64) {
            return asItIs(isSigned ? SimpleType.INT64 : SimpleType.UINT64);
        }
        return new LeafType(
                checked(isSigned ? SimpleType.INT32 : SimpleType.UINT32, isInteger(leaf)),
                isSigned ? UnaryOperator.identity() : LeafValues::unsignedInts);
    }

    private static LeafType decimal(SchemaElement leaf, int precision, int scale) {
        if (precision < 1 || precision > MAX_DECIMAL_DIGITS || scale < 0 || scale > precision) {
            throw unsupported("the type DECIMAL(" + precision + ", " + scale + ")");
        }
        boolean isBytes = leaf.getType() == Type.BYTE_ARRAY || leaf.getType() == Type.FIXED_LEN_BYTE_ARRAY;
        DecimalType type = checked(new DecimalType(precision, scale), isBytes || isInteger(leaf));
        return new LeafType(type, values -> LeafValues.decimals(values, type));
    }

    private static LeafType date(SchemaElement leaf) {
        return new LeafType(checked(SimpleType.DATE32, leaf.getType() == Type.INT32), LeafValues::dates);
    }

    /** As in ClickHouse, a timestamp without a zone is in UTC, and a time of day is on 1 January 1970. */
    private static LeafType time(SchemaElement leaf, int digits) {
        DateTime64Type type = checked(new DateTime64Type(digits, null), isInteger(leaf));
        return new LeafType(type, values -> LeafValues.times(values, type));
    }

    private static int digitsOf(org.apache.parquet.format.TimeUnit unit) {
        if (!unit.isSet()) {
            throw unsupported("a unit of time that is newer than this reader");
        }
        return switch (unit.getSetField()) {
            case MILLIS -> 3;
            case MICROS -> 6;
            case NANOS -> 9;
        };
    }

    private static LeafType asItIs(DataType type) {
        return new LeafType(type, UnaryOperator.identity());
    }

    private static boolean isInteger(SchemaElement leaf) {
        return leaf.getType() == Type.INT32 || leaf.getType() == Type.INT64;
    }

    private static boolean hasLength(SchemaElement leaf, int length) {
        return leaf.getType() == Type.FIXED_LEN_BYTE_ARRAY && leaf.getType_length() == length;
    }

    private static <T extends DataType> T checked(T type, boolean isStoredSo) {
        if (!isStoredSo) {
            throw misannotated();
        }
        return type;
    }

    private static ShardgateException misannotated() {
        return FileErrors.damaged("a column's logical type does not suit its values");
    }

    private static ShardgateException unsupported(String what) {
        return FileErrors.unsupported(what, "Write the column as another type, or leave it out");
    }
}
