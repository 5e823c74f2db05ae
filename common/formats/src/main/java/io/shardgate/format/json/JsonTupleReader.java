package io.shardgate.format.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.column.TupleColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.ColumnMatcher;
import io.shardgate.format.ReaderInput;
import io.shardgate.settings.FormatSettings;
import io.shardgate.text.NameIndex;
import io.shardgate.text.ParseErrors;
import io.shardgate.type.TupleType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Reads a tuple from a JSON array, and a named tuple also from an object. */
final class JsonTupleReader {
    private final TupleType type;
    private final String path;
    private final JsonValueReader[] elements;
    private final NameIndex names;
    private final ColumnMatcher matcher;
    private final boolean takesObjects;
    private final boolean skipsUnknownKeys;
    private final boolean fillsMissingKeys;

    // The unknown keys that the matcher has been told of. Looking them up here spares a string for each row.
    private final List<String> skippedKeys = new ArrayList<>();
    private NameIndex skippedIndex = new NameIndex(List.of());

    /** @param path the column's name, followed by the names of the tuple elements that lead to this tuple */
    JsonTupleReader(TupleType type, String path, ReaderInput source, ColumnMatcher matcher) {
        this.type = type;
        this.path = path;
        this.matcher = matcher;
        elements = new JsonValueReader[type.elements().size()];
        Arrays.setAll(
                elements,
                i -> new JsonValueReader(
                        type.elements().get(i),
                        path + "." + (type.isNamed() ? type.names().get(i) : i + 1),
                        source,
                        matcher));
        names = new NameIndex(type.names());
        takesObjects = type.isNamed() && source.settings().get(FormatSettings.JSON_READ_TUPLES_AS_OBJECTS);
        skipsUnknownKeys = source.settings().get(FormatSettings.JSON_SKIP_UNKNOWN_TUPLE_KEYS);
        fillsMissingKeys = source.settings().get(FormatSettings.JSON_DEFAULTS_FOR_MISSING_TUPLE_KEYS);
    }

    void read(JsonScanner json, TupleColumn into) {
        if (json.take('[')) {
            readArray(json, into);
        } else if (takesObjects && json.take('{')) {
            readObject(json, into);
        } else {
            throw wrongShape(json);
        }
    }

    ShardgateException wrongShape(JsonScanner json) {
        return json.unexpected((takesObjects ? "an object or an array for " : "an array for ") + type);
    }

    private void readArray(JsonScanner json, TupleColumn into) {
        int open = json.at - 1;
        int count = 0;
        boolean more = !json.take(']');
        for (; more && count < elements.length; more = json.hasNext(']'), count++) {
            elements[count].readElement(json, into.child(count));
        }
        if (more || count < elements.length) {
            json.at = open;
            throw json.unexpected("an array of size " + elements.length + " for " + type);
        }
    }

    private void readObject(JsonScanner json, TupleColumn into) {
        int row = into.size();
        for (boolean more = !json.take('}'); more; more = json.hasNext('}')) {
            json.scanString();
            int element = json.indexIn(names);
            if (element < 0) {
                noteSkipped(json);
                json.expect(':');
                json.skipValue();
            } else if (into.child(element).size() > row) {
                throw badKey(ErrorCode.INCORRECT_DATA, type.names().get(element), "is given twice");
            } else {
                json.expect(':');
                elements[element].readElement(json, into.child(element));
            }
        }
        for (int i = 0; i < elements.length; i++) {
            if (into.child(i).size() > row) {
                continue;
            } else if (!fillsMissingKeys) {
                throw badKey(
                        ErrorCode.INCORRECT_DATA,
                        type.names().get(i),
                        "is missing. Add it, or set " + FormatSettings.JSON_DEFAULTS_FOR_MISSING_TUPLE_KEYS.name()
                                + "=1");
            }
            type.elements().get(i).appendDefault(into.child(i));
        }
    }

    private void noteSkipped(JsonScanner json) {
        if (!skipsUnknownKeys) {
            throw badKey(
                    ErrorCode.NOT_FOUND_COLUMN_IN_BLOCK,
                    json.string(),
                    "names no element of " + type + ". Leave it out, or set "
                            + FormatSettings.JSON_SKIP_UNKNOWN_TUPLE_KEYS.name() + "=1");
        }
        if (skippedKeys.size() < ColumnMatcher.MAX_REMEMBERED && json.indexIn(skippedIndex) < 0) {
            String key = json.string();
            matcher.noteSkipped(path + "." + key);
            skippedKeys.add(key);
            skippedIndex = new NameIndex(skippedKeys);
        }
    }

    private static ShardgateException badKey(ErrorCode code, String key, String predicate) {
        byte[] bytes = key.getBytes(UTF_8);
        String shown = ParseErrors.excerpt(bytes, 0, bytes.length);
        return code.exception("The key '" + shown + "' " + predicate).withDetail("value", shown);
    }
}
