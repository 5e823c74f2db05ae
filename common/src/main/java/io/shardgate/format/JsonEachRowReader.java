package io.shardgate.format;

import io.shardgate.error.ErrorCode;
import io.shardgate.settings.FormatSettings;
import io.shardgate.text.Ascii;
import io.shardgate.text.Unreadable;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** JSONEachRow: objects one after another, or in an array. */
final class JsonEachRowReader extends TextReader {
    private final JsonScanner json;
    private final JsonValue[] values;
    private final JsonKeys keys;
    /** The columns that the current row has filled under a name that is not exactly theirs. */
    private final BitSet looselyNamed = new BitSet(0);

    // The current row's keys that only resemble a column's name, where their values start, and the columns they get.
    private final List<JsonKeys.Key> similarKeys = new ArrayList<>();
    private final IntArrayList similarValues = new IntArrayList();
    private final IntArrayList similarColumns = new IntArrayList();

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
        similarKeys.clear();
        similarValues.clear();
        if (!json.take('{')) {
            throw json.unexpected("a JSON object");
        }
        boolean isUnderstood = json.take('}') || readMembers(keys, rows);
        int end = json.at;
        if (!similarKeys.isEmpty()) {
            isUnderstood |= readSimilar(rows);
        }
        if (!isUnderstood) {
            throw names.noneKnown(Unreadable.excerpt(input.bytes, input.position, end));
        }
        return end;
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
                readValue(key.column, rows);
                anyKnown = true;
            } else if (key.members != null && json.take('{')) {
                anyKnown |= json.take('}') || readMembers(key.members, rows);
            } else if (key.similar.length > 0) {
                ColumnNames.checkCount(similarKeys.size() + 1L);
                similarKeys.add(key);
                similarValues.add(json.at);
                json.skipValue();
            } else {
                noteSkipped(key);
                json.skipValue();
            }
        } while (json.hasNext('}'));
        return anyKnown;
    }

    /** Only at the end of a row is it known which columns are left for these keys. Says whether any got one. */
    private boolean readSimilar(Rows rows) {
        similarColumns.clear();
        for (int i = 0; i < similarKeys.size(); i++) {
            JsonKeys.Key key = similarKeys.get(i);
            similarColumns.add(names.onlyUnfilled(key.name, key.similar, rows.isFilled));
        }
        boolean anyKnown = false;
        for (int i = 0; i < similarKeys.size(); i++) {
            int chosen = similarColumns.getInt(i);
            if (chosen == ColumnNames.NONE) {
                noteSkipped(similarKeys.get(i));
            } else if (rows.has(chosen)) {
                throw names.repeated(similarKeys.get(i).name, chosen);
            } else {
                json.at = similarValues.getInt(i);
                readValue(chosen, rows);
                anyKnown = true;
            }
        }
        return anyKnown;
    }

    private void readValue(int index, Rows rows) {
        column = index;
        values[index].read(json, rows, index);
        column = ColumnNames.NONE;
    }

    /** Settles which key fills a column: its exact name beats one in another letter case, in either order. */
    private boolean claim(JsonKeys.Key key, Rows rows) {
        if (rows.has(key.column)) {
            if (key.isExact != looselyNamed.get(key.column)) {
                throw names.repeated(key.name, key.column);
            } else if (!key.isExact) {
                return false;
            }
            rows.discard(key.column);
        }
        looselyNamed.set(key.column, !key.isExact);
        return true;
    }

    private void noteSkipped(JsonKeys.Key key) {
        if (!key.wasSkipped) {
            names.skip(key.name);
            key.wasSkipped = true;
        }
    }
}
