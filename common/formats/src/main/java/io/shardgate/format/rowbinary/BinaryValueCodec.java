package io.shardgate.format.rowbinary;

import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.NullableColumn;
import io.shardgate.column.TupleColumn;
import io.shardgate.format.InputBuffer;
import io.shardgate.format.ReaderInput;
import io.shardgate.settings.StatementSettings;
import io.shardgate.text.ListSizeLimit;
import io.shardgate.text.ParseErrors;
import io.shardgate.text.TextBuffer;
import io.shardgate.text.ValuePrinter;
import io.shardgate.text.codec.TextCodecs;
import io.shardgate.type.AggregateFunctionType;
import io.shardgate.type.DataType;
import java.util.List;

/** Reads and writes the values of one type in RowBinary's layout. Native uses the same layout for scalar types. */
public interface BinaryValueCodec extends ValuePrinter {
    /** What {@link #end} returns when it cannot tell. It exceeds the limit of any buffer. */
    int UNKNOWN_END = Integer.MAX_VALUE;

    /** Reads the next value into the column, and refuses a value that is outside the type's range. */
    void read(InputBuffer input, Column into);

    /** Skips the next value without validating it. */
    void skip(InputBuffer input);

    /** Returns the end of the value at {@code start}, or {@link #UNKNOWN_END} if that cannot be told cheaply. */
    int end(byte[] buffer, int start);

    /** The bytes of every value, or 0 if they vary. */
    default int fixedWidth() {
        return 0;
    }

    /**
     * Appends the values at the given offsets, each of which must lie completely in the buffer. The input's position is
     * undefined afterwards.
     */
    default void readEach(InputBuffer input, int[] starts, int count, Column into) {
        for (int i = 0; i < count; i++) {
            input.position = starts[i];
            read(input, into);
        }
    }

    /** Writes the values of the rows {@code [from, to)}, one after another. */
    default void printEach(Column column, int from, int to, TextBuffer into) {
        for (int row = from; row < to; row++) {
            print(column, row, into);
        }
    }

    /** Returns the codec for reading a type. A value of the type JSON is read as a string, and checked. */
    static BinaryValueCodec forReading(DataType type, ReaderInput source) {
        return type.accept(new BinaryCodecSelector(source::parser));
    }

    static BinaryValueCodec forWriting(DataType type) {
        return type.accept(new BinaryCodecSelector(json -> TextCodecs.parser(json, StatementSettings.DEFAULTS)));
    }

    /** A tuple: its elements, one after another. */
    record Tuples(List<BinaryValueCodec> elements) implements BinaryValueCodec {
        @Override
        public void read(InputBuffer input, Column into) {
            for (int i = 0; i < elements.size(); i++) {
                elements.get(i).read(input, ((TupleColumn) into).child(i));
            }
        }

        @Override
        public void skip(InputBuffer input) {
            for (int i = 0; i < elements.size(); i++) {
                elements.get(i).skip(input);
            }
        }

        @Override
        public int end(byte[] buffer, int start) {
            int at = start;
            for (int i = 0; i < elements.size(); i++) {
                if (at > buffer.length - Long.BYTES) {
                    return UNKNOWN_END;
                }
                at = elements.get(i).end(buffer, at);
            }
            return at;
        }

        @Override
        public void print(Column column, int row, TextBuffer into) {
            for (int i = 0; i < elements.size(); i++) {
                elements.get(i).print(((TupleColumn) column).child(i), row, into);
            }
        }
    }

    /**
     * The states of an aggregate, which are refused. The refusal waits for a value, so that RowBinaryWithDefaults can
     * still omit them.
     */
    record States(AggregateFunctionType type) implements BinaryValueCodec {
        @Override
        public void read(InputBuffer input, Column into) {
            throw ParseErrors.stateAsInput(type);
        }

        @Override
        public void skip(InputBuffer input) {
            throw ParseErrors.stateAsInput(type);
        }

        @Override
        public int end(byte[] buffer, int start) {
            return UNKNOWN_END;
        }

        @Override
        public void print(Column column, int row, TextBuffer into) {
            throw ParseErrors.stateAsInput(type);
        }
    }

    /** A Nullable value: one flag byte, followed by the value unless it is NULL. */
    record OrNull(BinaryValueCodec value) implements BinaryValueCodec {
        @Override
        public void read(InputBuffer input, Column into) {
            if (BinaryPrimitives.readFlag(input)) {
                into.appendZero();
            } else {
                value.read(input, ((NullableColumn) into).values());
            }
        }

        @Override
        public void skip(InputBuffer input) {
            if (!BinaryPrimitives.readFlag(input)) {
                value.skip(input);
            }
        }

        @Override
        public int end(byte[] buffer, int start) {
            return switch (buffer[start]) {
                case 0 -> value.end(buffer, start + 1);
                case 1 -> start + 1;
                default -> UNKNOWN_END;
            };
        }

        @Override
        public void print(Column column, int row, TextBuffer into) {
            NullableColumn nullable = (NullableColumn) column;
            if (nullable.isNull(row)) {
                into.append(1);
            } else {
                value.print(nullable.values(), row, into.append(0));
            }
        }
    }

    /** An Array or a Map: the number of entries, followed by each element, or by each key and its value. */
    record Lists(List<BinaryValueCodec> children) implements BinaryValueCodec {
        @Override
        public void read(InputBuffer input, Column into) {
            ListColumn lists = (ListColumn) into;
            long sizeBefore = lists.byteSize();
            for (int left = BinaryPrimitives.readLength(input); left > 0; left--) {
                for (int i = 0; i < children.size(); i++) {
                    children.get(i).read(input, lists.child(i));
                }
                ListSizeLimit.check(lists, sizeBefore);
            }
            lists.endRow();
        }

        @Override
        public void skip(InputBuffer input) {
            for (int left = BinaryPrimitives.readLength(input); left > 0; left--) {
                for (int i = 0; i < children.size(); i++) {
                    children.get(i).skip(input);
                }
            }
        }

        @Override
        public int end(byte[] buffer, int start) {
            return UNKNOWN_END;
        }

        @Override
        public void print(Column column, int row, TextBuffer into) {
            ListColumn lists = (ListColumn) column;
            BinaryPrimitives.writeVarUInt(lists.end(row) - lists.start(row), into);
            for (int element = lists.start(row); element < lists.end(row); element++) {
                for (int i = 0; i < children.size(); i++) {
                    children.get(i).print(lists.child(i), element, into);
                }
            }
        }
    }
}
