package io.shardgate.format.rowbinary;

import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.NullableColumn;
import io.shardgate.format.InputBuffer;
import io.shardgate.text.ListSizeLimit;
import io.shardgate.text.TextBuffer;
import io.shardgate.text.ValuePrinter;
import io.shardgate.type.DataType;
import java.util.List;

/** One type's values as RowBinary lays them out. Native lays out scalars the same way. */
public interface BinaryValueCodec extends ValuePrinter {
    /** Past the limit of any window. */
    int UNKNOWN_END = Integer.MAX_VALUE;

    /** Appends the next value, which must be one that the type allows. */
    void read(InputBuffer input, Column into);

    /** Passes over the next value, whatever it holds. */
    void skip(InputBuffer input);

    /** Where the value that starts in a window ends, or {@link #UNKNOWN_END} unless its first three bytes tell. */
    int end(byte[] window, int start);

    /** Appends the values that start at these places, whole, in the input's window. It may leave the position anywhere. */
    default void readEach(InputBuffer input, int[] starts, int count, Column into) {
        for (int i = 0; i < count; i++) {
            input.position = starts[i];
            read(input, into);
        }
    }

    static BinaryValueCodec of(DataType type) {
        return type.accept(new BinaryCodecSelector());
    }

    /** A flag, then the value unless it is NULL. */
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
        public int end(byte[] window, int start) {
            return switch (window[start]) {
                case 0 -> value.end(window, start + 1);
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

    /** A count, then each element, or each key with its value. */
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
        public int end(byte[] window, int start) {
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
