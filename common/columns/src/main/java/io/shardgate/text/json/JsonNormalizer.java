package io.shardgate.text.json;

import io.shardgate.column.BytesColumn;
import io.shardgate.settings.FormatSettings;
import io.shardgate.text.Ascii;
import io.shardgate.text.Escaper;
import io.shardgate.text.TextBuffer;
import io.shardgate.text.Utf8;

/**
 * Checks a JSON object and rewrites it as ClickHouse prints it. ClickHouse keeps an object as a sorted set of dotted
 * paths, so its text has no white space, sorted keys, an object for each dot of a key, and no path that leads to
 * {@code null} or to an empty object.
 *
 * <p>No tree is built. Each level finds where its members start, sorts them and then writes them, so a byte is passed
 * once for each object around it. An instance keeps its buffers from value to value, and serves one thread.
 */
final class JsonNormalizer {
    private static final Escaper ESCAPER = JsonEscapes.escaper(/* escapesSlashes= */ true);

    private final JsonTokens tokens = new JsonTokens();
    private final JsonMembers members = new JsonMembers();
    private final TextBuffer unescaped = new TextBuffer();
    private final TextBuffer out = new TextBuffer();
    private Rules rules = new Rules(0, false, false);

    record Rules(int maxDepth, boolean skipsDuplicatedPaths, boolean keepsBadEscapes) {}

    /** Appends the object's stored form to the column, or throws and appends nothing. */
    void normalize(byte[] text, int from, int to, Rules rules, BytesColumn into) {
        this.rules = rules;
        members.truncate(0, 0);
        out.clear();
        tokens.reset(text, from, to);
        try {
            int start = tokens.skipSpaces(from);
            if (tokens.peek(start) != '{') {
                throw tokens.invalid("expected an object, such as {\"a\":1}");
            } else if (!Utf8.isValid(text, from, to)) {
                throw tokens.invalid("it is not UTF-8");
            }
            int end = tokens.skipSpaces(writeValue(start, 1));
            if (end < to) {
                throw tokens.unexpected("nothing after the object", end);
            }
        } finally {
            // The text lies in a request's buffer, which this instance must not keep alive.
            tokens.reset(out.bytes(), 0, 0);
        }
        into.append(out.bytes(), 0, out.end());
    }

    /** Writes the value that starts here, and returns where it ends. */
    private int writeValue(int start, int depth) {
        return switch (tokens.peek(start)) {
            case '{' -> {
                int first = members.size();
                int keysEnd = members.keys.end();
                int end = pushMembers(start);
                writeMembers(first, depth);
                members.truncate(first, keysEnd);
                yield end;
            }
            case '[' -> writeArray(start, depth);
            case '"' -> writeString(start);
            default -> writeWord(start);
        };
    }

    /** Pushes the members of the object that starts here, and returns where it ends. */
    private int pushMembers(int open) {
        int at = tokens.skipSpaces(open + 1);
        for (boolean isFirst = true; tokens.peek(at) != '}'; isFirst = false) {
            int key = isFirst ? at : tokens.after(',', at);
            int keyEnd = tokens.endOfString(key);
            int value = tokens.after(':', keyEnd);
            int keyStart = members.keys.end();
            JsonEscapes.unescape(tokens.text, key + 1, keyEnd - 1, rules.keepsBadEscapes, members.keys);
            members.push(keyStart, members.keys.end(), value, tokens.peek(value) == '{');
            at = tokens.skipSpaces(tokens.endOfValue(value, rules.maxDepth));
        }
        return at + 1;
    }

    /** Writes the members from this position on as one object. Returns false if that has turned out empty. */
    private boolean writeMembers(int first, int depth) {
        JsonTokens.checkDepth(depth, rules.maxDepth);
        members.sortFrom(first);
        int last = members.size();
        int body = out.append('{').end();
        for (int from = first, to; from < last; from = to) {
            to = from + 1;
            while (to < last && members.haveSamePath(from, to)) {
                to++;
            }
            int before = out.end();
            members.printName(from, ESCAPER, (before > body ? out.append(',') : out).append('"'));
            out.append('"').append(':');
            if (!(members.isObject(from) ? writeMerged(from, to, depth + 1) : writeFirst(from, to, depth + 1))) {
                out.truncate(before);
            }
        }
        boolean hasAny = out.end() > body;
        out.append('}');
        return hasAny;
    }

    /** Writes the objects that share a name, such as those of {@code a.b} and {@code a.c}, as one. */
    private boolean writeMerged(int from, int to, int depth) {
        int first = members.size();
        int keysEnd = members.keys.end();
        for (int i = from; i < to; i++) {
            if (members.hasDottedKey(i)) {
                members.pushRestOfKey(i, tokens.peek(members.value(i)) == '{');
            } else {
                pushMembers(members.value(i));
            }
        }
        boolean hasAny = writeMembers(first, depth);
        members.truncate(first, keysEnd);
        return hasAny;
    }

    /** Writes the first of the values that share a path. Returns false if it is null. */
    private boolean writeFirst(int from, int to, int depth) {
        if (to - from > 1 && !rules.skipsDuplicatedPaths) {
            throw tokens.invalid("it has the key '" + members.name(from) + "' twice. To keep the first value, set "
                    + FormatSettings.JSON_SKIP_DUPLICATED_PATHS.name() + "=1");
        }
        writeValue(members.value(from), depth);
        int end = out.end();
        // The skipped values must be well-formed too, and writing a value is what checks it.
        for (int i = from + 1; i < to; i++) {
            writeValue(members.value(i), depth);
            out.truncate(end);
        }
        return tokens.peek(members.value(from)) != 'n';
    }

    private int writeArray(int open, int depth) {
        JsonTokens.checkDepth(depth, rules.maxDepth);
        out.append('[');
        int at = tokens.skipSpaces(open + 1);
        for (boolean isFirst = true; tokens.peek(at) != ']'; isFirst = false) {
            if (!isFirst) {
                at = tokens.after(',', at);
                out.append(',');
            }
            at = tokens.skipSpaces(writeValue(at, depth + 1));
        }
        out.append(']');
        return at + 1;
    }

    private int writeString(int open) {
        int end = tokens.endOfString(open);
        unescaped.clear();
        JsonEscapes.unescape(tokens.text, open + 1, end - 1, rules.keepsBadEscapes, unescaped);
        ESCAPER.escape(unescaped.bytes(), 0, unescaped.end(), out.append('"'));
        out.append('"');
        return end;
    }

    /** A number loses the zeros that end its fraction. It keeps every other digit, where ClickHouse rounds to a float. */
    private int writeWord(int start) {
        byte[] text = tokens.text;
        int end = tokens.endOfWord(start);
        int point = Ascii.skipDigits(text, Ascii.skipSign(text, start, end), end);
        int kept = end;
        if (point < end && text[point] == '.' && Ascii.skipDigits(text, point + 1, end) == end) {
            while (text[kept - 1] == '0') {
                kept--;
            }
        }
        out.append(text, start, text[kept - 1] == '.' ? point : kept);
        return end;
    }
}
