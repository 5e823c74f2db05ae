package io.shardgate.function.aggregate.accumulator;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.column.NullableColumn;
import io.shardgate.column.TupleColumn;
import io.shardgate.type.DataType;
import java.util.Arrays;
import java.util.List;

/** Writes and reads one value of any type inside a state. The form depends only on the layout of the value's column. */
final class ValueCodec {
    private ValueCodec() {}

    static void write(Column column, int row, ByteWriter out) {
        if (column instanceof LongColumn numbers) {
            out.writeLong(numbers.get(row));
        } else if (column instanceof BytesColumn strings) {
            if (strings.fixedWidth() == 0) {
                out.writeVarUInt(strings.length(row));
            }
            out.writeRaw(strings.bytes(), strings.start(row), strings.end(row));
        } else if (column instanceof NullableColumn nullable) {
            out.writeByte(nullable.isNull(row) ? 0 : 1);
            if (!nullable.isNull(row)) {
                write(nullable.values(), row, out);
            }
        } else if (column instanceof TupleColumn tuples) {
            writeEach(tuples.children(), row, out);
        } else {
            ListColumn lists = (ListColumn) column;
            out.writeVarUInt(lists.end(row) - lists.start(row));
            for (int element = lists.start(row); element < lists.end(row); element++) {
                writeEach(lists.children(), element, out);
            }
        }
    }

    /** Writes one row of the first {@code count} columns. */
    static void write(Column[] columns, int count, int row, ByteWriter out) {
        for (int i = 0; i < count; i++) {
            write(columns[i], row, out);
        }
    }

    static void read(ByteReader in, Column into) {
        if (into instanceof LongColumn numbers) {
            numbers.append(in.readLong());
        } else if (into instanceof BytesColumn strings) {
            int length = strings.fixedWidth() == 0 ? in.readVarUIntUpTo(in.remaining()) : strings.fixedWidth();
            int start = in.consume(length);
            strings.append(in.array(), start, start + length);
        } else if (into instanceof NullableColumn nullable) {
            if (in.readByte() == 0) {
                nullable.appendZero();
            } else {
                read(in, nullable.values());
            }
        } else if (into instanceof TupleColumn tuples) {
            readEach(in, tuples.children());
        } else {
            ListColumn lists = (ListColumn) into;
            for (int left = in.readVarUIntUpTo(in.remaining()); left > 0; left--) {
                readEach(in, lists.children());
            }
            lists.endRow();
        }
    }

    static Column[] newColumns(List<DataType> types) {
        Column[] columns = new Column[types.size()];
        Arrays.setAll(columns, i -> types.get(i).newColumn());
        return columns;
    }

    /** Replaces the rows of the columns with one row that is read. */
    static void readRow(ByteReader in, Column[] into) {
        for (Column column : into) {
            column.truncate(0);
            read(in, column);
        }
    }

    private static void writeEach(List<Column> columns, int row, ByteWriter out) {
        for (int i = 0; i < columns.size(); i++) {
            write(columns.get(i), row, out);
        }
    }

    private static void readEach(ByteReader in, List<Column> columns) {
        for (int i = 0; i < columns.size(); i++) {
            read(in, columns.get(i));
        }
    }
}
