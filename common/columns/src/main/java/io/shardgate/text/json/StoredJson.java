package io.shardgate.text.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.column.BytesColumn;
import io.shardgate.text.TextBuffer;
import java.util.Arrays;

/**
 * Finds values in the text that a JSON column stores. That text has been checked and has no white space, so the values
 * that are not wanted are only passed over. An instance serves one thread.
 */
public final class StoredJson {
    public static final int MISSING = -1;

    private byte[] text = {};
    private int limit;

    /** Returns a key as it is stored, with its quotes. */
    public static byte[] key(String name) {
        byte[] plain = name.getBytes(UTF_8);
        TextBuffer key = new TextBuffer().append('"');
        JsonEscapes.escaper(/* escapesSlashes= */ true).escape(plain, 0, plain.length, key);
        return Arrays.copyOf(key.append('"').bytes(), key.end());
    }

    /** Moves to a row, which holds a stored object or a value from one, and returns where that starts. */
    public int open(BytesColumn texts, int row) {
        text = texts.bytes();
        limit = texts.end(row);
        return texts.start(row);
    }

    /** Returns where the value or the key that starts here ends. */
    public int end(int start) {
        int depth = 0;
        int at = start;
        do {
            byte b = text[at];
            depth += b == '{' || b == '[' ? 1 : b == '}' || b == ']' ? -1 : 0;
            at = b == '"' ? endOfString(at) : at + 1;
        } while (at < limit && (depth > 0 || !endsValue(text[at])));
        return at;
    }

    /** Returns where the first element of an array or the first key of an object starts, or {@link #MISSING}. */
    public int first(int container) {
        return text[container + 1] == ']' || text[container + 1] == '}' ? MISSING : container + 1;
    }

    /** Returns where the element or the key after this value starts, or {@link #MISSING}. */
    public int next(int value) {
        int end = end(value);
        return text[end] == ',' ? end + 1 : MISSING;
    }

    public int valueOf(int key) {
        return end(key) + 1;
    }

    /**
     * Returns where a key's value starts, or {@link #MISSING}. A key can be stored twice, once with an object and once with
     * another value, so the caller says which it wants.
     */
    public int member(int object, byte[] key, boolean wantsObject) {
        for (int at = first(object); at != MISSING; ) {
            int value = valueOf(at);
            if ((text[value] == '{') == wantsObject && Arrays.equals(text, at, value - 1, key, 0, key.length)) {
                return value;
            }
            at = next(value);
        }
        return MISSING;
    }

    private int endOfString(int quote) {
        int at = quote + 1;
        while (text[at] != '"') {
            at += text[at] == '\\' ? 2 : 1;
        }
        return at + 1;
    }

    private static boolean endsValue(byte b) {
        return b == ',' || b == ':' || b == '}' || b == ']';
    }
}
