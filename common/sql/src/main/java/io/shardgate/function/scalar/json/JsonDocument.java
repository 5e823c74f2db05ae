package io.shardgate.function.scalar.json;

import static io.shardgate.type.SimpleType.FLOAT64;

import ch.randelshofer.fastdoubleparser.JavaDoubleParser;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.function.kernel.NumericValues;
import io.shardgate.text.Ascii;
import io.shardgate.text.Escaper;
import io.shardgate.text.TextBuffer;
import io.shardgate.text.ValuePrinter;
import io.shardgate.text.codec.TextCodecs;
import io.shardgate.text.json.JsonEscapes;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Navigates and prints one JSON text after another. A value is named by its node in the {@link JsonTape}. It reuses its
 * buffers, so it serves one thread.
 */
final class JsonDocument {
    /** Stands for a value that does not exist. */
    static final int MISSING = -1;

    private static final Escaper ESCAPER = JsonEscapes.escaper(/* escapesSlashes= */ false);
    private static final ValuePrinter FLOATS = TextCodecs.printer(FLOAT64);

    private final JsonTape tape = new JsonTape();
    private final TextBuffer unescaped = new TextBuffer();
    private final TextBuffer printed = new TextBuffer();
    private final TextBuffer scratch = new TextBuffer();
    private final IntegerText integer = new IntegerText();
    private final LongColumn number = new LongColumn(new long[1]);
    private int parsedRow = MISSING;
    private int root = MISSING;

    /**
     * Returns the root of a row's text, or {@link #MISSING} if that is not JSON. All calls must pass the same column,
     * because the rows of a lambda often ask for one text many times, and it is parsed only once.
     */
    int root(BytesColumn texts, int row) {
        if (row != parsedRow) {
            parsedRow = row;
            root = tape.parse(texts.bytes(), texts.start(row), texts.end(row)) ? 0 : MISSING;
        }
        return root;
    }

    JsonKind kind(int node) {
        return tape.kind(node);
    }

    /** Returns the first element of an array or the first value of an object, or {@link #MISSING}. */
    int first(int container) {
        return child(container, container + 1);
    }

    int after(int container, int child) {
        return child(container, tape.next(child));
    }

    /** Whether this is a value in an object. It is if a string and a colon come before it. */
    boolean isMember(int node) {
        return node > 0
                && kind(node - 1) == JsonKind.STRING
                && tape.text()[Ascii.skipSpaces(tape.text(), tape.end(node - 1) + 1, tape.start(node))] == ':';
    }

    /** Returns an empty buffer that this class does not use itself. */
    TextBuffer scratch() {
        scratch.clear();
        return scratch;
    }

    /** Returns the key of a value in an object, which is a node of the kind STRING. */
    int keyOf(int value) {
        return value - 1;
    }

    int size(int container) {
        int size = 0;
        for (int child = first(container); child != MISSING; child = after(container, child)) {
            size++;
        }
        return size;
    }

    /** The number of nodes in a value, which bounds the work of searching it. */
    int nodes(int node) {
        return tape.next(node) - node;
    }

    /** Finds a child by its position, which counts from 1 or backwards from -1. */
    int at(int container, long position) {
        long left = position < 0 ? size(container) + position : position - 1;
        int child = left < 0 ? MISSING : first(container);
        for (; child != MISSING && left > 0; left--) {
            child = after(container, child);
        }
        return child;
    }

    /** Finds the first value of an object that has this key. */
    int member(int object, byte[] key, int from, int to) {
        int value = kind(object) == JsonKind.OBJECT ? first(object) : MISSING;
        while (value != MISSING && !hasKey(value, key, from, to)) {
            value = after(object, value);
        }
        return value;
    }

    boolean hasKey(int value, byte[] key, int from, int to) {
        int name = keyOf(value);
        // Escapes only ever make a key longer, so most keys need no unescaping.
        if (tape.end(name) - tape.start(name) < to - from || !hasEscapes(name)) {
            return Arrays.equals(tape.text(), tape.start(name), tape.end(name), key, from, to);
        }
        TextBuffer text = string(name);
        return Arrays.equals(text.bytes(), 0, text.end(), key, from, to);
    }

    boolean isTrue(int bool) {
        return tape.text()[tape.start(bool)] == 't';
    }

    /** Returns a string's value, and any other value as {@link #raw} does. The next call reuses the buffer. */
    TextBuffer text(int node) {
        return kind(node) == JsonKind.STRING ? string(node) : raw(node);
    }

    /** Returns a value as ClickHouse prints it: without spaces, and with numbers and escapes in their usual form. */
    TextBuffer raw(int node) {
        printed.clear();
        print(node, printed);
        return printed;
    }

    /** Returns the parser that holds a number or a string as an integer, or null if the value is not written as one. */
    @Nullable
    IntegerText integer(int node) {
        return !kind(node).isContainer() && integer.parse(tape.text(), tape.start(node), tape.end(node))
                ? integer
                : null;
    }

    /** Whether the value is a number, or a string that holds one. */
    boolean isNumeric(int node) {
        return !kind(node).isContainer() && Ascii.isNumber(tape.text(), tape.start(node), tape.end(node));
    }

    /** The value must be {@link #isNumeric}. */
    double toDouble(int node) {
        return JavaDoubleParser.parseDouble(tape.text(), tape.start(node), tape.end(node) - tape.start(node));
    }

    void print(int node, TextBuffer into) {
        JsonKind kind = kind(node);
        if (kind.isContainer()) {
            into.append(kind == JsonKind.ARRAY ? '[' : '{');
            for (int child = first(node); child != MISSING; child = after(node, child)) {
                if (kind == JsonKind.OBJECT) {
                    print(keyOf(child), into);
                    into.append(':');
                }
                print(child, into);
                if (after(node, child) != MISSING) {
                    into.append(',');
                }
            }
            into.append(kind == JsonKind.ARRAY ? ']' : '}');
        } else if (kind == JsonKind.STRING) {
            TextBuffer text = string(node);
            ESCAPER.escape(text.bytes(), 0, text.end(), into.append('"'));
            into.append('"');
        } else if (kind == JsonKind.DOUBLE) {
            number.values()[0] = NumericValues.toBits(toDouble(node));
            FLOATS.print(number, 0, into);
        } else if (kind == JsonKind.INT64 && integer.parse(tape.text(), tape.start(node), tape.end(node))) {
            into.appendNumber(integer.value());
        } else {
            into.append(tape.text(), tape.start(node), tape.end(node));
        }
    }

    private TextBuffer string(int node) {
        unescaped.clear();
        JsonEscapes.unescape(tape.text(), tape.start(node), tape.end(node), /* keepsBadEscapes= */ false, unescaped);
        return unescaped;
    }

    private boolean hasEscapes(int string) {
        for (int at = tape.start(string); at < tape.end(string); at++) {
            if (tape.text()[at] == '\\') {
                return true;
            }
        }
        return false;
    }

    private int child(int container, int node) {
        if (node >= tape.next(container)) {
            return MISSING;
        }
        return kind(container) == JsonKind.OBJECT ? node + 1 : node;
    }
}
