package io.shardgate.text.json;

import io.shardgate.column.BytesColumn;
import io.shardgate.settings.FormatSettings;
import io.shardgate.text.TextBuffer;
import io.shardgate.text.Utf8;
import org.jspecify.annotations.Nullable;

/**
 * Checks a JSON object and rewrites it as ClickHouse prints it. ClickHouse keeps an object as a sorted set of dotted
 * paths, so its text has no white space, sorted keys, an object for each dot of a key, and no path that leads to
 * {@code null} or to an empty object. The paths that the type declares are converted, added or left out on the way.
 *
 * <p>No tree is built. Each level finds where its members start, sorts them and then writes them. An instance keeps its
 * buffers from value to value, and serves one thread.
 */
final class JsonNormalizer {
    private final JsonTokens tokens = new JsonTokens();
    private final JsonMembers members = new JsonMembers();
    private final TextBuffer out = new TextBuffer();
    private final JsonValueWriter values = new JsonValueWriter(tokens, out);
    private boolean skipsDuplicatedPaths;

    record Rules(DeclaredPaths paths, int maxDepth, boolean skipsDuplicatedPaths, boolean keepsBadEscapes) {}

    /** Appends the object's stored form to the column, or throws and appends nothing. */
    void normalize(byte[] text, int from, int to, Rules rules, BytesColumn into) {
        skipsDuplicatedPaths = rules.skipsDuplicatedPaths;
        members.truncate(0, 0);
        out.clear();
        tokens.reset(text, from, to, rules.maxDepth, rules.keepsBadEscapes);
        try {
            int start = tokens.skipSpaces(from);
            if (tokens.peek(start) != '{') {
                throw tokens.invalid("expected an object, such as {\"a\":1}");
            } else if (!Utf8.isValid(text, from, to)) {
                throw tokens.invalid("it is not UTF-8");
            }
            tokens.matchBrackets(start);
            int end = tokens.skipSpaces(writeObject(start, 1, rules.paths));
            if (end < to) {
                throw tokens.unexpected("nothing after the object", end);
            }
        } finally {
            // The text lies in a request's buffer, which this instance must not keep alive.
            tokens.text = out.bytes();
        }
        into.append(out.bytes(), 0, out.end());
    }

    /** Writes the value that starts here, and returns where it ends. */
    private int writeValue(int start, int depth) {
        return switch (tokens.peek(start)) {
            case '{' -> writeObject(start, depth, DeclaredPaths.NONE);
            case '[' -> writeArray(start, depth);
            case '"' -> values.writeString(start);
            default -> values.writeWord(start);
        };
    }

    private int writeObject(int open, int depth, DeclaredPaths declared) {
        int first = members.size();
        int keysEnd = members.keys.end();
        int end = pushMembers(open);
        writeMembers(first, depth, declared);
        members.truncate(first, keysEnd);
        return end;
    }

    /** Pushes the members of the object that starts here, and returns where it ends. */
    private int pushMembers(int open) {
        int at = tokens.skipSpaces(open + 1);
        for (boolean isFirst = true; tokens.peek(at) != '}'; isFirst = false) {
            int key = isFirst ? at : tokens.after(',', at);
            int keyStart = members.keys.end();
            int value = tokens.after(':', tokens.readString(key, members.keys));
            members.push(keyStart, members.keys.end(), value, tokens.peek(value) == '{');
            at = tokens.skipSpaces(tokens.endOfValue(value));
        }
        return at + 1;
    }

    /** Lets a typed path take a whole object, and adds the members that will supply missing typed paths. */
    private void applyTypedPaths(int first, DeclaredPaths declared) {
        for (int i = first; i < members.size(); i++) {
            DeclaredPaths path = members.findIn(declared, i);
            if (path.typed() != null && !path.hasTypedBelow() && !members.hasDottedKey(i)) {
                members.markAsValue(i);
            }
        }
        for (int i = 0; i < declared.children().size(); i++) {
            int start = members.keys.end();
            int end = members.keys.append(declared.names().name(i)).end();
            if (declared.children().get(i).typed() != null) {
                members.push(start, end, JsonMembers.DEFAULT, /* valueIsObject= */ false);
            }
            if (declared.children().get(i).hasTypedBelow()) {
                members.push(start, end, JsonMembers.DEFAULT, /* valueIsObject= */ true);
            }
        }
    }

    /** Writes the members from this position on as one object. Returns false if that has turned out empty. */
    private boolean writeMembers(int first, int depth, DeclaredPaths declared) {
        tokens.checkDepth(depth);
        if (declared.hasTypedBelow()) {
            applyTypedPaths(first, declared);
        }
        members.sortFrom(first);
        int last = members.size();
        int body = out.append('{').end();
        for (int from = first, to; from < last; from = to) {
            to = from + 1;
            while (to < last && members.haveSamePath(from, to)) {
                to++;
            }
            int before = out.end();
            members.printName(from, JsonValueWriter.ESCAPER, (before > body ? out.append(',') : out).append('"'));
            out.append('"').append(':');
            DeclaredPaths path = members.findIn(declared, from);
            boolean hasValue = members.isObject(from)
                    ? writeMerged(from, to, depth + 1, path)
                    : writeFirst(from, to, depth + 1, path.typed());
            if (!hasValue || path.isSkipped()) {
                out.truncate(before);
            }
        }
        boolean hasAny = out.end() > body;
        out.append('}');
        return hasAny;
    }

    /** Writes the objects that share a name, such as those of {@code a.b} and {@code a.c}, as one. */
    private boolean writeMerged(int from, int to, int depth, DeclaredPaths declared) {
        int first = members.size();
        int keysEnd = members.keys.end();
        for (int i = from; i < to; i++) {
            if (members.hasDottedKey(i)) {
                members.pushRestOfKey(i, tokens.peek(members.value(i)) == '{');
            } else if (members.value(i) != JsonMembers.DEFAULT) {
                pushMembers(members.value(i));
            }
        }
        boolean hasAny = writeMembers(first, depth, declared);
        members.truncate(first, keysEnd);
        return hasAny;
    }

    /** Writes the first of the values that share a path. Returns false if it is a null that is not stored. */
    private boolean writeFirst(int from, int to, int depth, @Nullable TypedPath typed) {
        // A typed path has its default as its last member.
        int given = typed == null ? to : to - 1;
        if (given - from > 1 && !skipsDuplicatedPaths) {
            throw tokens.invalid("it has the key '" + members.name(from) + "' twice. To keep the first value, set "
                    + FormatSettings.JSON_SKIP_DUPLICATED_PATHS.name() + "=1");
        }
        if (typed == null) {
            writeValue(members.value(from), depth);
        } else if (given == from) {
            out.append(typed.defaultText);
        } else {
            values.writeTyped(members.value(from), depth, typed);
        }
        int end = out.end();
        // The skipped values must be well-formed too, and writing a value is what checks it.
        for (int i = from + 1; i < given; i++) {
            writeValue(members.value(i), depth);
            out.truncate(end);
        }
        return typed != null || tokens.peek(members.value(from)) != 'n';
    }

    private int writeArray(int open, int depth) {
        tokens.checkDepth(depth);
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
}
