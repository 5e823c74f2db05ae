package io.shardgate.text.codec;

import io.shardgate.column.BytesColumn;
import io.shardgate.text.Escaper;
import io.shardgate.text.TextBuffer;
import io.shardgate.text.ValuePrinter;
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

/** What a type's text needs before a format can embed it: nothing, quotes, or quotes and escapes. */
enum Quoting {
    /** The text is a number or a keyword. */
    NONE,
    /** The text needs quotes, but never holds a character that must be escaped. */
    QUOTED,
    /** The text is the column's own bytes, which may be anything. */
    ESCAPED_BYTES,
    /** The text must be printed first, and may then hold anything. */
    ESCAPED_TEXT;

    /** The quoting of a type. Nullable and LowCardinality have that of the type inside them. */
    static Quoting of(DataType type) {
        return type.accept(new Classifier());
    }

    /** Adds the escaping that this kind of text needs to the plain printer of a type that is not Nullable. */
    ValuePrinter escape(ValuePrinter plain, Escaper escaper) {
        return switch (this) {
            case NONE, QUOTED -> plain;
            case ESCAPED_BYTES ->
                (column, row, into) -> {
                    BytesColumn strings = (BytesColumn) column;
                    escaper.escape(strings.bytes(), strings.start(row), strings.end(row), into);
                };
            case ESCAPED_TEXT ->
                (column, row, into) -> {
                    TextBuffer text = new TextBuffer();
                    plain.print(column, row, text);
                    escaper.escape(text.bytes(), 0, text.end(), into);
                };
        };
    }

    private static final class Classifier implements TypeVisitor<Quoting> {
        @Override
        public Quoting visitSimple(SimpleType type) {
            return switch (type) {
                case UINT8, UINT16, UINT32, UINT64, INT8, INT16, INT32, INT64, FLOAT32, FLOAT64, BOOL, NOTHING -> NONE;
                case DATE, DATE32, IPV4, IPV6, UUID -> QUOTED;
                case STRING -> ESCAPED_BYTES;
            };
        }

        @Override
        public Quoting visitDateTime(DateTimeType type) {
            return QUOTED;
        }

        @Override
        public Quoting visitDateTime64(DateTime64Type type) {
            return QUOTED;
        }

        @Override
        public Quoting visitDecimal(DecimalType type) {
            return NONE;
        }

        @Override
        public Quoting visitEnum(EnumType type) {
            return ESCAPED_TEXT;
        }

        @Override
        public Quoting visitFixedString(FixedStringType type) {
            return ESCAPED_BYTES;
        }

        @Override
        public Quoting visitNullable(NullableType type) {
            return type.inner().accept(this);
        }

        @Override
        public Quoting visitLowCardinality(LowCardinalityType type) {
            return type.inner().accept(this);
        }

        @Override
        public Quoting visitArray(ArrayType type) {
            return ESCAPED_TEXT;
        }

        @Override
        public Quoting visitMap(MapType type) {
            return ESCAPED_TEXT;
        }

        @Override
        public Quoting visitTuple(TupleType type) {
            return ESCAPED_TEXT;
        }

        @Override
        public Quoting visitWideInteger(WideIntegerType type) {
            return NONE;
        }

        @Override
        public Quoting visitJson(JsonType type) {
            return ESCAPED_BYTES;
        }

        @Override
        public Quoting visitAggregateFunction(AggregateFunctionType type) {
            return ESCAPED_BYTES;
        }
    }
}
