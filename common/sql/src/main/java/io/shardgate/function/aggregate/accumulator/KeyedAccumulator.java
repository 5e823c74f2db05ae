package io.shardgate.function.aggregate.accumulator;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.column.TupleColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.function.kernel.ValueComparator;
import io.shardgate.type.DataType;
import it.unimi.dsi.fastutil.ints.IntComparator;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;

/**
 * The accumulator of {@code sumMap} and its kin, which aggregate the values of each key apart. The result is sorted by
 * key. The state is a count as a VarUInt, followed by that many keys. Each key comes after its length, and before the
 * states of its values, each of which follows a byte that is 0 if the state is empty and left out.
 */
public final class KeyedAccumulator implements Accumulator {
    /** About what an accumulator with little in it takes. */
    private static final int BYTES_PER_VALUE = 128;

    /** How the keys and values are given, and how they are returned. */
    public enum Shape {
        MAP,
        /** An array of keys and arrays of values. They are returned in a tuple, and may be given in one. */
        ARRAYS,
        /** As {@link #ARRAYS}, but the result leaves out a key whose values are all zero. */
        NONZERO_ARRAYS
    }

    private final Shape shape;
    private final List<Supplier<Accumulator>> functions;
    private final DistinctRows keys = new DistinctRows();
    private final Column[] decodedKeys;
    private final IntComparator byKey;

    /** For each key in turn, one accumulator for each function. A reset keeps them for later keys. */
    private final List<Accumulator> values = new ArrayList<>();

    private final Column[] argument = new Column[1];

    /** @param functions a function for each array of values, or the one for a map's values */
    public KeyedAccumulator(
            Shape shape, DataType keyType, ValueComparator keyOrder, List<Supplier<Accumulator>> functions) {
        this.shape = shape;
        this.functions = functions;
        Column decoded = keyType.newColumn();
        decodedKeys = new Column[] {decoded};
        byKey = (a, b) -> keyOrder.compare(decoded, a, decoded, b);
    }

    @Override
    public void add(Column[] arguments, int row) {
        ListColumn keyLists = listsOf(arguments, 0);
        int entries = keyLists.end(row) - keyLists.start(row);
        for (int i = 1; i <= functions.size(); i++) {
            ListColumn valueLists = listsOf(arguments, i);
            if (valueLists.end(row) - valueLists.start(row) != entries) {
                throw ErrorCode.BAD_ARGUMENTS.exception("An array of " + entries + " keys comes with an array of "
                        + (valueLists.end(row) - valueLists.start(row)) + " values");
            }
        }
        for (int entry = 0; entry < entries; entry++) {
            argument[0] = keyLists.child(0);
            int key = keys.add(argument, 1, keyLists.start(row) + entry);
            for (int i = 0; i < functions.size(); i++) {
                ListColumn valueLists = listsOf(arguments, i + 1);
                argument[0] = valueLists.child(shape == Shape.MAP ? 1 : 0);
                valueOf(key, i).add(argument, valueLists.start(row) + entry);
            }
        }
        Arrays.fill(argument, null);
    }

    @Override
    public void merge(ByteReader state) {
        for (int left = state.readVarUIntUpTo(state.remaining()); left > 0; left--) {
            int key = keys.add(state);
            for (int i = 0; i < functions.size(); i++) {
                Accumulator value = valueOf(key, i);
                if (state.readByte() != 0) {
                    value.merge(state);
                }
            }
        }
    }

    @Override
    public void write(ByteWriter state) {
        state.writeVarUInt(keys.size());
        IntList order = keys.inCanonicalOrder();
        for (int at = 0; at < order.size(); at++) {
            keys.write(order.getInt(at), state);
            for (int i = 0; i < functions.size(); i++) {
                Accumulator value = valueOf(order.getInt(at), i);
                state.writeByte(value.isEmpty() ? 0 : 1);
                if (!value.isEmpty()) {
                    value.write(state);
                }
            }
        }
    }

    @Override
    public void appendResult(Column into) {
        decodedKeys[0].truncate(0);
        for (int key = 0; key < keys.size(); key++) {
            keys.appendTo(decodedKeys, key);
        }
        IntList order = keys.sorted(byKey);
        for (int at = 0; at < order.size(); at++) {
            appendEntry(order.getInt(at), into);
        }
        if (into instanceof TupleColumn arrays) {
            for (int i = 0; i <= functions.size(); i++) {
                ((ListColumn) arrays.child(i)).endRow();
            }
        } else {
            ((ListColumn) into).endRow();
        }
    }

    @Override
    public boolean isEmpty() {
        return keys.size() == 0;
    }

    @Override
    public void reset() {
        for (int i = 0; i < keys.size() * functions.size(); i++) {
            values.get(i).reset();
        }
        keys.reset();
    }

    @Override
    public long byteSize() {
        long bytes = keys.byteSize();
        for (int i = 0; i < keys.size() * functions.size(); i++) {
            bytes += BYTES_PER_VALUE + values.get(i).byteSize();
        }
        return bytes;
    }

    private void appendEntry(int key, Column into) {
        int entries = elementsOf(into, 0).size();
        boolean isZero = shape == Shape.NONZERO_ARRAYS;
        for (int i = 0; i < functions.size(); i++) {
            valueOf(key, i).appendResult(elementsOf(into, i + 1));
            isZero = isZero && isZero(elementsOf(into, i + 1), entries);
        }
        if (isZero) {
            for (int i = 1; i <= functions.size(); i++) {
                elementsOf(into, i).truncate(entries);
            }
        } else {
            elementsOf(into, 0).appendRange(decodedKeys[0], key, key + 1);
        }
    }

    private Accumulator valueOf(int key, int function) {
        int index = key * functions.size() + function;
        if (index == values.size()) {
            values.add(functions.get(function).get());
        }
        return values.get(index);
    }

    /** The column that has the keys, for index 0, or the values of a function, counted from 1. */
    private ListColumn listsOf(Column[] arguments, int index) {
        return (ListColumn)
                (arguments[0] instanceof TupleColumn arrays
                        ? arrays.child(index)
                        : arguments[shape == Shape.MAP ? 0 : index]);
    }

    private static Column elementsOf(Column result, int index) {
        return result instanceof TupleColumn arrays
                ? ((ListColumn) arrays.child(index)).child(0)
                : ((ListColumn) result).child(index);
    }

    private static boolean isZero(Column numbers, int row) {
        if (numbers instanceof BytesColumn wide) {
            int bits = 0;
            for (int at = wide.start(row); at < wide.end(row); at++) {
                bits |= wide.bytes()[at];
            }
            return bits == 0;
        }
        return ((LongColumn) numbers).get(row) == 0;
    }
}
