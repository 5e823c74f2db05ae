package io.shardgate.format;

import io.shardgate.error.ErrorCode;
import io.shardgate.settings.FormatSettings;
import io.shardgate.text.Ascii;
import io.shardgate.text.Unreadable;
import java.util.BitSet;

/** JSONEachRow: objects one after another, or in an array. */
final class JsonEachRowReader extends TextReader {
    private final JsonScanner json;
    private final JsonValue[] values;
    private final JsonKeys keys;
    /** The columns that the current row has filled under a name that is not exactly theirs. */
    private final BitSet looselyNamed = new BitSet(0);

    private boolean inArray;

    JsonEachRowReader(Body body) {
        super(body);
        json = new JsonScanner(body);
        values = JsonValue.ofEach(fields, settings);
        keys = new JsonKeys("", fields, names, settings.get(FormatSettings.IMPORT_NESTED_JSON));
    }

    @Override
    boolean seekRow() {
        column = ColumnNames.NONE;
        for (; input.has(1); input.position++) {
            byte b = input.bytes[input.position];
            if (b == (inArray ? ']' : '[')) {
                inArray = !inArray;
            } else if (!Ascii.isSpace(b) && b != ',' && b != ';') {
                return true;
            }
        }
        if (inArray) {
            throw located(ErrorCode.CANNOT_READ_ALL_DATA.exception("The data ends before its array's closing ']'"));
        }
        return false;
    }

    @Override
    int parseRow(Rows rows) {
        json.reset(input);
        looselyNamed.clear();
        if (!json.take('{')) {
            throw json.unexpected("a JSON object");
        }
        if (!json.take('}') && !readMembers(keys, rows)) {
            throw names.noneKnown(Unreadable.excerpt(input.bytes, input.position, json.at));
        }
        return json.at;
    }

    @Override
    int endOfRow() {
        json.reset(input);
        if (json.peek() != '{' && !inArray) {
            throw json.unexpected("a JSON object");
        }
        json.skipValue();
        return json.at;
    }

    /** Reads the rest of an object that is not empty, and says whether any member had a column. */
    private boolean readMembers(JsonKeys known, Rows rows) {
        boolean anyKnown = false;
        JsonKeys.Key key = known.start();
        do {
            key = known.next(json, key);
            if (key.column != ColumnNames.NONE && ((key.isExact && !rows.has(key.column)) || claim(key, rows))) {
                column = key.column;
                values[column].read(json, rows, column);
                column = ColumnNames.NONE;
                anyKnown = true;
            } else if (key.members != null && json.take('{')) {
                anyKnown |= json.take('}') || readMembers(key.members, rows);
            } else {
                skip(key);
            }
        } while (json.hasNext('}'));
        return anyKnown;
    }

    /** Settles which key fills a column: its exact name beats one in another letter case, in either order. */
    private boolean claim(JsonKeys.Key key, Rows rows) {
        if (rows.has(key.column)) {
            if (key.isExact != looselyNamed.get(key.column)) {
                throw ColumnNames.repeated(key.name);
            } else if (!key.isExact) {
                return false;
            }
            rows.discard(key.column);
        }
        looselyNamed.set(key.column, !key.isExact);
        return true;
    }

    private void skip(JsonKeys.Key key) {
        if (!key.wasSkipped) {
            names.skip(key.name);
            key.wasSkipped = true;
        }
        json.skipValue();
    }
}
