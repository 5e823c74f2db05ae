package io.shardgate.text.json;

import io.shardgate.text.Escaper;
import io.shardgate.text.ParseErrors;
import io.shardgate.text.TextBuffer;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.ints.IntComparator;

/**
 * A stack of the members of the JSON objects that are being written. The members of an inner object lie above those of
 * the objects around it.
 *
 * <p>A member's <i>name</i> is its key up to the first dot. If the key goes on, the member stands for an object that
 * holds the rest of the key.
 */
final class JsonMembers {
    /** The value of a member that the text need not have, and that stands for the default of a typed path. */
    static final int DEFAULT = -1;

    // Each member takes these five ints.
    private static final int KEY_START = 0;
    private static final int NAME_END = 1;
    private static final int KEY_END = 2;
    private static final int VALUE = 3;
    /** What follows the name in the member's paths: a dot if the member is an object, and otherwise nothing (-1). */
    private static final int AFTER_NAME = 4;

    private static final int STRIDE = 5;

    /** The keys, unescaped. The caller appends a key here before it pushes the member. */
    final TextBuffer keys = new TextBuffer();

    private final IntArrayList fields = new IntArrayList();
    /** The offset in {@link #fields} of the member at each position. Sorting moves only these. */
    private final IntArrayList order = new IntArrayList();

    private final IntArrayList mergeSpace = new IntArrayList();
    private final IntComparator byPath = this::compare;

    int size() {
        return order.size();
    }

    void truncate(int size, int keysEnd) {
        order.size(size);
        fields.size(size * STRIDE);
        keys.truncate(keysEnd);
    }

    /** @param value the offset of the member's value in the JSON text */
    void push(int keyStart, int keyEnd, int value, boolean valueIsObject) {
        int nameEnd = keyStart;
        while (nameEnd < keyEnd && keys.bytes()[nameEnd] != '.') {
            nameEnd++;
        }
        order.add(fields.size());
        fields.add(keyStart);
        fields.add(nameEnd);
        fields.add(keyEnd);
        fields.add(value);
        fields.add(valueIsObject || nameEnd < keyEnd ? '.' : -1);
    }

    /** Pushes the member that a dotted key holds: {@code b.c} for {@code a.b.c}. */
    void pushRestOfKey(int position, boolean valueIsObject) {
        push(get(position, NAME_END) + 1, get(position, KEY_END), value(position), valueIsObject);
    }

    /** Sorts the members from this position on by their dotted paths. Members with the same path keep their order. */
    void sortFrom(int first) {
        mergeSpace.size(Math.max(mergeSpace.size(), size()));
        System.arraycopy(order.elements(), first, mergeSpace.elements(), first, size() - first);
        IntArrays.mergeSort(order.elements(), first, size(), byPath, mergeSpace.elements());
    }

    /** Whether two members have the same name, and are either both objects or both not. */
    boolean haveSamePath(int position, int other) {
        return compare(order.getInt(position), order.getInt(other)) == 0;
    }

    boolean isObject(int position) {
        return get(position, AFTER_NAME) == '.';
    }

    /** Makes an object count as one value, and not as more paths. */
    void markAsValue(int position) {
        fields.set(order.getInt(position) + AFTER_NAME, -1);
    }

    DeclaredPaths findIn(DeclaredPaths parent, int position) {
        return parent.child(keys.bytes(), get(position, KEY_START), get(position, NAME_END));
    }

    boolean hasDottedKey(int position) {
        return get(position, NAME_END) < get(position, KEY_END);
    }

    int value(int position) {
        return get(position, VALUE);
    }

    void printName(int position, Escaper escaper, TextBuffer into) {
        escaper.escape(keys.bytes(), get(position, KEY_START), get(position, NAME_END), into);
    }

    String name(int position) {
        return ParseErrors.excerpt(keys.bytes(), get(position, KEY_START), get(position, NAME_END));
    }

    private int get(int position, int field) {
        return fields.getInt(order.getInt(position) + field);
    }

    private int compare(int left, int right) {
        int[] all = fields.elements();
        byte[] names = keys.bytes();
        int a = all[left + KEY_START];
        int b = all[right + KEY_START];
        while (a < all[left + NAME_END] && b < all[right + NAME_END] && names[a] == names[b]) {
            a++;
            b++;
        }
        return (a < all[left + NAME_END] ? names[a] & 0xFF : all[left + AFTER_NAME])
                - (b < all[right + NAME_END] ? names[b] & 0xFF : all[right + AFTER_NAME]);
    }
}
