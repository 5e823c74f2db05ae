package io.shardgate.query.duckdb;

import io.shardgate.block.Block;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.column.NullableColumn;
import io.shardgate.column.TupleColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.type.AggregateFunctionType;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.DateTime64Type;
import io.shardgate.type.DateTimeType;
import io.shardgate.type.DecimalType;
import io.shardgate.type.EnumType;
import io.shardgate.type.Field;
import io.shardgate.type.FixedStringType;
import io.shardgate.type.JsonType;
import io.shardgate.type.LowCardinalityType;
import io.shardgate.type.MapType;
import io.shardgate.type.NullableType;
import io.shardgate.type.SimpleType;
import io.shardgate.type.TupleType;
import io.shardgate.type.TypeVisitor;
import io.shardgate.type.WideIntegerType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.sql.Blob;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Struct;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Converts a JDBC result from DuckDB into blocks. The values must be represented as {@link DuckDbTypes} describes. */
public final class DuckDbResultReader {
    private static final int BLOCK_ROWS = 8192;
    private static final long BLOCK_BYTES = 4 << 20;

    private final ResultSet rows;
    private final List<Field> fields;
    private final Appender[] appenders;
    private long bytes;

    public DuckDbResultReader(ResultSet rows, List<Field> fields) {
        this.rows = rows;
        this.fields = fields;
        appenders = fields.stream().map(field -> appenderOf(field.type())).toArray(Appender[]::new);
    }

    /** Returns the next block, or null after the last. */
    public @Nullable Block read() throws SQLException {
        List<Column> columns = Block.newColumns(fields);
        int count = 0;
        bytes = 0;
        while (count < BLOCK_ROWS && bytes < BLOCK_BYTES && !rows.isClosed() && rows.next()) {
            for (int i = 0; i < appenders.length; i++) {
                appenders[i].append(rows.getObject(i + 1), columns.get(i));
            }
            count++;
        }
        return count == 0 ? null : new Block(fields, columns, count);
    }

    /** Appends a JDBC value, which may be null, to a column. */
    private interface Appender {
        void append(@Nullable Object value, Column into) throws SQLException;
    }

    /** Appends a JDBC value that is not null to a column that is not Nullable. */
    private interface Converter {
        void append(Object value, Column into) throws SQLException;
    }

    private Appender appenderOf(DataType type) {
        Converter converter = type.accept(new ConverterSelector());
        boolean isNullable = type.isNullable();
        return (value, into) -> {
            bytes += isNullable && value != null ? 2 * Long.BYTES : Long.BYTES;
            if (value != null) {
                converter.append(value, isNullable ? ((NullableColumn) into).values() : into);
            } else if (isNullable) {
                into.appendZero();
            } else {
                throw ErrorCode.CORRUPTED_DATA.exception("A part holds a value that is no " + type.baseType());
            }
        };
    }

    private final class ConverterSelector implements TypeVisitor<Converter> {
        @Override
        public Converter visitSimple(SimpleType type) {
            return switch (type) {
                case UINT8, UINT16, UINT32, UINT64, INT8, INT16, INT32, INT64, BOOL, DATE, DATE32, IPV4, NOTHING ->
                    DuckDbResultReader::appendInteger;
                case FLOAT32, FLOAT64 ->
                    (value, into) ->
                            ((LongColumn) into).append(Double.doubleToLongBits(((Number) value).doubleValue()));
                case IPV6, UUID, STRING -> DuckDbResultReader.this::appendBlob;
            };
        }

        @Override
        public Converter visitDateTime(DateTimeType type) {
            return DuckDbResultReader::appendInteger;
        }

        @Override
        public Converter visitDateTime64(DateTime64Type type) {
            return DuckDbResultReader::appendInteger;
        }

        @Override
        public Converter visitDecimal(DecimalType type) {
            if (DuckDbTypes.isDecimal256(type)) {
                return DuckDbResultReader.this::appendBlob;
            }
            return (value, into) ->
                    appendUnscaled(((BigDecimal) value).setScale(type.scale()).unscaledValue(), into);
        }

        @Override
        public Converter visitEnum(EnumType type) {
            return DuckDbResultReader::appendInteger;
        }

        @Override
        public Converter visitFixedString(FixedStringType type) {
            return DuckDbResultReader.this::appendBlob;
        }

        @Override
        public Converter visitNullable(NullableType type) {
            return type.inner().accept(this);
        }

        @Override
        public Converter visitLowCardinality(LowCardinalityType type) {
            return type.withoutLowCardinality().accept(this);
        }

        @Override
        public Converter visitArray(ArrayType type) {
            Appender elements = appenderOf(type.element());
            return (value, into) -> {
                ListColumn lists = (ListColumn) into;
                for (Object element : elementsOf(value)) {
                    elements.append(element, lists.child(0));
                }
                lists.endRow();
            };
        }

        @Override
        public Converter visitMap(MapType type) {
            Appender keys = appenderOf(type.key());
            Appender values = appenderOf(type.value());
            return (value, into) -> {
                ListColumn lists = (ListColumn) into;
                for (Object element : elementsOf(value)) {
                    Object[] entry = ((Struct) element).getAttributes();
                    keys.append(entry[0], lists.child(0));
                    values.append(entry[1], lists.child(1));
                }
                lists.endRow();
            };
        }

        @Override
        public Converter visitTuple(TupleType type) {
            Appender[] elements = type.elements().stream()
                    .map(DuckDbResultReader.this::appenderOf)
                    .toArray(Appender[]::new);
            return (value, into) -> {
                Object[] attributes = ((Struct) value).getAttributes();
                for (int i = 0; i < elements.length; i++) {
                    elements[i].append(attributes[i], ((TupleColumn) into).child(i));
                }
            };
        }

        @Override
        public Converter visitWideInteger(WideIntegerType type) {
            return DuckDbResultReader.this::appendBlob;
        }

        @Override
        public Converter visitJson(JsonType type) {
            return DuckDbResultReader.this::appendBlob;
        }

        @Override
        public Converter visitAggregateFunction(AggregateFunctionType type) {
            return DuckDbResultReader.this::appendBlob;
        }
    }

    private static Object[] elementsOf(Object list) throws SQLException {
        return (Object[]) ((java.sql.Array) list).getArray();
    }

    private static void appendInteger(Object value, Column into) {
        ((LongColumn) into).append(((Number) value).longValue());
    }

    private void appendBlob(Object value, Column into) throws SQLException {
        Blob blob = (Blob) value;
        byte[] content = blob.getBytes(1, Math.toIntExact(blob.length()));
        ((BytesColumn) into).append(content, 0, content.length);
        bytes += content.length;
    }

    private static void appendUnscaled(BigInteger value, Column into) {
        if (into instanceof BytesColumn wide) {
            ByteBuffer halves = ByteBuffer.allocate(wide.fixedWidth()).order(ByteOrder.LITTLE_ENDIAN);
            halves.putLong(value.longValue())
                    .putLong(value.shiftRight(Long.SIZE).longValue());
            wide.append(halves.array(), 0, wide.fixedWidth());
        } else {
            ((LongColumn) into).append(value.longValueExact());
        }
    }
}
