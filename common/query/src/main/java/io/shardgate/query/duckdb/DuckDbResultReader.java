package io.shardgate.query.duckdb;

import io.shardgate.block.Block;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.column.NullableColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.query.expression.QueryTypes;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.DecimalType;
import io.shardgate.type.Field;
import io.shardgate.type.MapType;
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

/** Reads DuckDB's rows, which hold {@link DuckDbTypes}' values, into blocks. */
public final class DuckDbResultReader {
    private static final int BLOCK_ROWS = 8192;
    private static final long BLOCK_BYTES = 4 << 20;

    private final ResultSet rows;
    private final List<Field> fields;
    private final DataType[] types;
    private long bytes;

    public DuckDbResultReader(ResultSet rows, List<Field> fields) {
        this.rows = rows;
        this.fields = fields;
        types = fields.stream().map(field -> field.type().baseType()).toArray(DataType[]::new);
    }

    /** The next block, or null after the last. */
    public @Nullable Block read() throws SQLException {
        List<Column> columns = Block.newColumns(fields);
        int count = 0;
        bytes = 0;
        while (count < BLOCK_ROWS && bytes < BLOCK_BYTES && !rows.isClosed() && rows.next()) {
            for (int i = 0; i < types.length; i++) {
                append(rows.getObject(i + 1), types[i], columns.get(i));
            }
            count++;
        }
        return count == 0 ? null : new Block(fields, columns, count);
    }

    private void append(@Nullable Object value, DataType type, Column into) throws SQLException {
        bytes += Long.BYTES;
        if (into instanceof NullableColumn nullable) {
            if (value == null) {
                nullable.appendZero();
            } else {
                append(value, type, nullable.values());
            }
        } else if (value == null) {
            throw ErrorCode.CORRUPTED_DATA.exception("A part holds a value that is no " + type);
        } else if (type instanceof DecimalType decimal) {
            appendUnscaled(((BigDecimal) value).setScale(decimal.scale()).unscaledValue(), into);
        } else if (into instanceof LongColumn numbers) {
            Number number = (Number) value;
            numbers.append(
                    QueryTypes.isFloat(type) ? Double.doubleToLongBits(number.doubleValue()) : number.longValue());
        } else if (into instanceof BytesColumn strings) {
            Blob blob = (Blob) value;
            byte[] content = blob.getBytes(1, Math.toIntExact(blob.length()));
            strings.append(content, 0, content.length);
            bytes += content.length;
        } else {
            appendNested((Object[]) ((java.sql.Array) value).getArray(), type, (ListColumn) into);
        }
    }

    private void appendNested(Object[] elements, DataType type, ListColumn into) throws SQLException {
        for (Object element : elements) {
            if (type instanceof MapType map) {
                Object[] entry = ((Struct) element).getAttributes();
                append(entry[0], map.key().baseType(), into.child(0));
                append(entry[1], map.value().baseType(), into.child(1));
            } else {
                append(element, ((ArrayType) type).element().baseType(), into.child(0));
            }
        }
        into.endRow();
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
