package io.shardgate.format.json;

import io.shardgate.format.ColumnMatcher;
import io.shardgate.type.Field;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Maps the keys of the JSON objects at one nesting path to columns. Producers write the keys in the same order in every
 * row, so each key remembers the key that followed it last time, and checking that prediction is a single comparison of
 * bytes.
 */
final class JsonKeyResolver {
    private static final int[] NO_COLUMNS = {};
    private static final int MAX_KEYS = 4096;
    private static final int MAX_KEY_BYTES = 256;

    private final String prefix;
    private final List<Field> fields;
    private final ColumnMatcher matcher;
    private final boolean importsNested;
    private final Map<ByteBuffer, Key> bySpelling = new HashMap<>();
    private final Map<String, JsonKeyResolver> nested = new HashMap<>();
    /** A sentinel whose successor is the predicted first key of an object. */
    private final Key start = new Key(new byte[0], "", ColumnMatcher.NONE, false, NO_COLUMNS, null);

    private ByteBuffer probe = ByteBuffer.allocate(0);

    static final class Key {
        /** The key as it is written in the data, including its quotes. */
        private final byte[] spelling;

        final String name;
        final int column;
        final boolean isExact;
        /** If the key names no column, the columns whose names differ from it only in spaces and punctuation. */
        final int[] similar;

        /** Resolves the keys of a nested object, if the table has columns named {@code name.…}. */
        final @Nullable JsonKeyResolver members;

        boolean wasSkipped;
        private @Nullable Key successor;

        /** The comma, the successor and its colon, with the spaces that they had last time. */
        private final ExpectedText untilNextValue = new ExpectedText();

        private Key(
                byte[] spelling,
                String name,
                int column,
                boolean isExact,
                int[] similar,
                @Nullable JsonKeyResolver members) {
            this.spelling = spelling;
            this.name = name;
            this.column = column;
            this.isExact = isExact;
            this.similar = similar;
            this.members = members;
        }
    }

    JsonKeyResolver(String prefix, List<Field> fields, ColumnMatcher matcher, boolean importsNested) {
        this.prefix = prefix;
        this.fields = fields;
        this.matcher = matcher;
        this.importsNested = importsNested;
    }

    Key start() {
        return start;
    }

    /**
     * Reads from the end of the value of {@code previous} past the next key's colon. Returns null if the object ends
     * instead.
     */
    @Nullable
    Key next(JsonScanner json, Key previous) {
        return json.take(previous.untilNextValue) ? previous.successor : scanNext(json, previous);
    }

    private @Nullable Key scanNext(JsonScanner json, Key previous) {
        int from = json.at;
        if (previous != start && !json.hasNext('}')) {
            return null;
        }
        json.peek();
        Key key = previous.successor;
        if (key == null || !json.take(key.spelling)) {
            // The text must never lead to another key than the successor, even if the colon turns out to be missing.
            previous.untilNextValue.set(json.bytes, from, from);
            key = lookUp(json, previous);
        }
        json.expect(':');
        if (key == previous.successor) {
            previous.untilNextValue.set(json.bytes, from, json.at);
        }
        return key;
    }

    @SuppressWarnings("ByteBufferBackingArray") // The probe wraps a whole array.
    private Key lookUp(JsonScanner json, Key previous) {
        int from = json.at;
        json.scanString();
        if (bySpelling.isEmpty() && previous.successor == null && isColumn(previous.column + 1, json)) {
            previous.successor = exact(previous.column + 1, Arrays.copyOfRange(json.bytes, from, json.at));
            return previous.successor;
        }
        if (probe.array() != json.bytes) {
            probe = ByteBuffer.wrap(json.bytes);
        }
        Key key = bySpelling.get(probe.limit(json.at).position(from));
        if (key == null) {
            key = resolve(Arrays.copyOfRange(json.bytes, from, json.at), prefix + json.string());
            if (bySpelling.size() == MAX_KEYS || key.spelling.length > MAX_KEY_BYTES) {
                return key;
            }
            bySpelling.put(ByteBuffer.wrap(key.spelling), key);
        }
        previous.successor = key;
        return key;
    }

    private boolean isColumn(int column, JsonScanner json) {
        return prefix.isEmpty()
                && column < fields.size()
                && json.isPlainly(fields.get(column).name());
    }

    /**
     * Creates the key of a column without a lookup. Most producers write the columns in the table's order, so a small
     * insert never builds the maps of names.
     */
    private Key exact(int column, byte[] spelling) {
        return new Key(spelling, fields.get(column).name(), column, true, NO_COLUMNS, null);
    }

    private Key resolve(byte[] spelling, String name) {
        int column = matcher.find(name);
        String path = name + ".";
        JsonKeyResolver members = null;
        if (column == ColumnMatcher.NONE
                && importsNested
                && fields.stream().anyMatch(field -> field.name().startsWith(path))) {
            members = nested.computeIfAbsent(path, unused -> new JsonKeyResolver(path, fields, matcher, true));
        }
        return new Key(
                spelling,
                name,
                column,
                matcher.isExact(name, column),
                column == ColumnMatcher.NONE ? matcher.similarTo(name) : NO_COLUMNS,
                members);
    }
}
