package io.shardgate.format;

import io.shardgate.data.ArrayType;
import io.shardgate.data.Column;
import io.shardgate.data.DataType;
import io.shardgate.data.MapType;
import io.shardgate.data.NestedColumn;
import io.shardgate.data.NullableColumn;
import io.shardgate.data.NullableType;
import io.shardgate.text.ListLimit;
import io.shardgate.text.TextBuffer;
import io.shardgate.text.ValuePrinter;
import java.util.List;

/** One type's values as RowBinary lays them out. Native lays out scalars the same way. */
interface BinaryValue extends ValuePrinter {
    /** Past the limit of any window. */
    int UNKNOWN_END = Integer.MAX_VALUE;

    /** Appends the next value, which must be one that the type allows. */
    void read(Input input, Column into);

    /** Passes over the next value, whatever it holds. */
    void skip(Input input);

    /** Where the value that starts in a window ends, or {@link #UNKNOWN_END} unless its first three bytes tell. */
    int end(byte[] window, int start);

    /** Appends the values that start at these places, whole, in the input's window. It may leave the position anywhere. */
    default void readEach(Input input, int[] starts, int count, Column into) {
        for (int i = 0; i < count; i++) {
            input.position = starts[i];
            read(input, into);
        }
    }

    static BinaryValue of(DataType type) {
        DataType plain = type.plain();
        if (plain instanceof NullableType nullable) {
            return new OrNull(of(nullable.inner()));
        } else if (plain instanceof ArrayType array) {
            return new Lists(List.of(of(array.element())));
        } else if (plain instanceof MapType map) {
            return new Lists(List.of(of(map.key()), of(map.value())));
        }
        return BinaryScalars.of(plain);
    }

    /** A flag, then the value unless it is NULL. */
    record OrNull(BinaryValue value) implements BinaryValue {
        @Override
        public void read(Input input, Column into) {
            if (Binary.readFlag(input)) {
                into.appendZero();
            } else {
                value.read(input, ((NullableColumn) into).values());
            }
        }

        @Override
        public void skip(Input input) {
            if (!Binary.readFlag(input)) {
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
    record Lists(List<BinaryValue> children) implements BinaryValue {
        @Override
        public void read(Input input, Column into) {
            NestedColumn lists = (NestedColumn) into;
            long sizeBefore = lists.byteSize();
            for (int left = Binary.readLength(input); left > 0; left--) {
                for (int i = 0; i < children.size(); i++) {
                    children.get(i).read(input, lists.child(i));
                }
                ListLimit.check(lists, sizeBefore);
            }
            lists.finish();
        }

        @Override
        public void skip(Input input) {
            for (int left = Binary.readLength(input); left > 0; left--) {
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
            NestedColumn lists = (NestedColumn) column;
            Binary.writeCount(lists.end(row) - lists.start(row), into);
            for (int element = lists.start(row); element < lists.end(row); element++) {
                for (int i = 0; i < children.size(); i++) {
                    children.get(i).print(lists.child(i), element, into);
                }
            }
        }
    }
}
