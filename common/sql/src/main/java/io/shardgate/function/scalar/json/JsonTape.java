package io.shardgate.function.scalar.json;

import ch.randelshofer.fastdoubleparser.JavaDoubleParser;
import io.shardgate.function.kernel.ExpressionLimits;
import io.shardgate.text.Ascii;
import io.shardgate.text.Utf8;
import io.shardgate.text.json.JsonEscapes;
import io.shardgate.text.json.JsonWords;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;

/**
 * Checks a JSON text and lists where its values are, without allocating once its arrays have grown. It accepts what
 * ClickHouse's parser, simdjson, accepts: RFC 8259 in UTF-8, with integers of 64 bits and finite floats.
 *
 * <p>Each value and each key is a <i>node</i>, numbered in the order of the text. So node 0 is the root, a container's
 * first child follows it, and a key is the node before its value.
 */
final class JsonTape {
    private static final int MAX_DEPTH = 1024;
    private static final int BYTES_PER_NODE = 16;
    private static final int INVALID = JsonWords.INVALID;
    private static final int ESCAPE_LENGTH = 6;
    private static final byte[] BYTE_ORDER_MARK = {(byte) 0xEF, (byte) 0xBB, (byte) 0xBF};

    private final IntArrayList open = new IntArrayList();
    private final IntegerText integer = new IntegerText();
    private JsonKind[] kinds = new JsonKind[16];
    private int[] starts = new int[16];
    private int[] ends = new int[16];
    private int[] nexts = new int[16];
    private int nodes;
    private byte[] text = {};
    private int to;

    /** Replaces the tape with that of this text, and returns whether the text is one valid JSON value. */
    boolean parse(byte[] text, int from, int to) {
        this.text = text;
        this.to = to;
        nodes = 0;
        open.clear();
        int at = startsWith(BYTE_ORDER_MARK, from) ? from + BYTE_ORDER_MARK.length : from;
        do {
            at = value(skipSpaces(at));
        } while (at != INVALID && !open.isEmpty());
        return at == to && Utf8.isValid(text, from, to);
    }

    byte[] text() {
        return text;
    }

    JsonKind kind(int node) {
        return kinds[node];
    }

    /** Where a scalar's text starts. That of a string is what lies between its quotes. */
    int start(int node) {
        return starts[node];
    }

    int end(int node) {
        return ends[node];
    }

    /** The first node after this one and all that it holds. */
    int next(int node) {
        return nexts[node];
    }

    /** Reads a scalar, or the start of a container, and returns where the next value starts. */
    private int value(int start) {
        int first = peek(start);
        if (first != '{' && first != '[') {
            return afterValue(scalar(start));
        }
        open.push(add(first == '{' ? JsonKind.OBJECT : JsonKind.ARRAY, start, start));
        int at = skipSpaces(start + 1);
        if (peek(at) == closingBracket()) {
            return afterValue(at);
        }
        return open.size() >= MAX_DEPTH ? INVALID : afterKey(at);
    }

    /** Closes the containers that end here, and skips the comma and the key before the next value. */
    private int afterValue(int end) {
        if (end == INVALID) {
            return INVALID;
        }
        int at = skipSpaces(end);
        while (!open.isEmpty() && peek(at) == closingBracket()) {
            nexts[open.popInt()] = nodes;
            at = skipSpaces(at + 1);
        }
        if (open.isEmpty()) {
            return at;
        }
        return peek(at) == ',' ? afterKey(skipSpaces(at + 1)) : INVALID;
    }

    private int afterKey(int start) {
        if (kinds[open.topInt()] == JsonKind.ARRAY) {
            return start;
        }
        int end = peek(start) == '"' ? string(start) : INVALID;
        return end != INVALID && peek(skipSpaces(end)) == ':' ? skipSpaces(end) + 1 : INVALID;
    }

    private int closingBracket() {
        return kinds[open.topInt()] == JsonKind.ARRAY ? ']' : '}';
    }

    private int scalar(int start) {
        int first = peek(start);
        if (first == '"') {
            return string(start);
        }
        int end = JsonWords.end(text, start, to);
        if (end == INVALID) {
            return INVALID;
        } else if (first == '-' || Ascii.isDigit(first)) {
            return number(start, end);
        }
        add(first == 'n' ? JsonKind.NULL : JsonKind.BOOL, start, end);
        return end;
    }

    private int string(int quote) {
        int at = quote + 1;
        while (at != INVALID && at < to) {
            byte b = text[at];
            if (b == '"') {
                add(JsonKind.STRING, quote + 1, at);
                return at + 1;
            }
            at = b == '\\' ? afterEscape(at) : b >= 0 && b < ' ' ? INVALID : at + 1;
        }
        return INVALID;
    }

    private int afterEscape(int backslash) {
        if (peek(backslash + 1) != 'u') {
            return "\"\\/bfnrt".indexOf(peek(backslash + 1)) >= 0 ? backslash + 2 : INVALID;
        }
        int unit = JsonEscapes.codeUnit(text, backslash, to);
        if (unit >= 0 && !Character.isSurrogate((char) unit)) {
            return backslash + ESCAPE_LENGTH;
        }
        int low = JsonEscapes.codeUnit(text, backslash + ESCAPE_LENGTH, to);
        boolean isPair = unit >= 0 && low >= 0 && Character.isSurrogatePair((char) unit, (char) low);
        return isPair ? backslash + 2 * ESCAPE_LENGTH : INVALID;
    }

    private int number(int start, int end) {
        int whole = Ascii.skipDigits(text, start + 1, end);
        int fraction = whole < end && text[whole] == '.' ? Ascii.skipDigits(text, whole + 1, end) : whole;
        if (end == whole) {
            boolean fits = integer.parse(text, start, end) && (integer.fitsSigned() || integer.fitsUnsigned());
            add(integer.fitsSigned() ? JsonKind.INT64 : JsonKind.UINT64, start, end);
            return fits ? end : INVALID;
        }
        add(JsonKind.DOUBLE, start, end);
        boolean isSurelyFinite = end == fraction && whole - start < 300;
        return isSurelyFinite || Double.isFinite(JavaDoubleParser.parseDouble(text, start, end - start))
                ? end
                : INVALID;
    }

    private int add(JsonKind kind, int start, int end) {
        if (nodes == kinds.length) {
            ExpressionLimits.checkSize(2L * nodes * BYTES_PER_NODE);
            kinds = Arrays.copyOf(kinds, 2 * nodes);
            starts = Arrays.copyOf(starts, 2 * nodes);
            ends = Arrays.copyOf(ends, 2 * nodes);
            nexts = Arrays.copyOf(nexts, 2 * nodes);
        }
        kinds[nodes] = kind;
        starts[nodes] = start;
        ends[nodes] = end;
        nexts[nodes] = nodes + 1;
        return nodes++;
    }

    private boolean startsWith(byte[] word, int at) {
        return Arrays.equals(text, at, Math.min(to, at + word.length), word, 0, word.length);
    }

    /** Returns the byte at this offset, or 0 outside the text. */
    private int peek(int at) {
        return at >= 0 && at < to ? text[at] : 0;
    }

    private int skipSpaces(int at) {
        return Ascii.skipSpaces(text, at, to);
    }
}
