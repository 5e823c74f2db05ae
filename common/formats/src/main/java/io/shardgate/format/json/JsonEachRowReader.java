package io.shardgate.format.json;

import io.shardgate.error.ErrorCode;
import io.shardgate.format.ColumnMatcher;
import io.shardgate.format.InputBlockBuilder;
import io.shardgate.format.ReadSource;
import io.shardgate.format.TextRowReader;
import io.shardgate.settings.FormatSettings;
import io.shardgate.text.Ascii;
import io.shardgate.text.ParseErrors;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** JSONEachRow: objects one after another, or in an array. */
public final class JsonEachRowReader extends TextRowReader {
    private final JsonScanner json;
    private final JsonValueReader[] values;
    private final JsonKeyResolver keys;
    /** The columns that the current row has filled under a name that is not exactly theirs. */
    private final BitSet looselyNamed = new BitSet(0);

    // The current row's keys that only resemble a column's name, where their values start, and the columns they get.
    private final List<JsonKeyResolver.Key> similarKeys = new ArrayList<>();
    private final IntArrayList similarValues = new IntArrayList();
    private final IntArrayList similarColumns = new IntArrayList();

    private boolean inArray;

    public JsonEachRowReader(ReadSource source) {
        super(source);
        json = new JsonScanner(source);
        values = JsonValueReader.ofEach(fields, settings);
        keys = new JsonKeyResolver("", fields, names, settings.get(FormatSettings.IMPORT_NESTED_JSON));
    }

    @Override
    public boolean seekRow() {
        column = ColumnMatcher.NONE;
        for (; input.has(1); input.position++) {
            byte b = input.bytes[input.position];
            if (b == (inArray ? ']' : '[')) {
                inArray = !inArray;
            } else if (!Ascii.isSpace(b) && b != ',' && b != ';') {
                return true;
            }
        }
        if (inArray) {
            throw withLocation(
                    ErrorCode.CANNOT_READ_ALL_DATA.exception("The data ends before its array's closing ']'"));
        }
        return false;
    }

    @Override
    public int parseRow(InputBlockBuilder rows) {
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
            throw names.noneKnown(ParseErrors.excerpt(input.bytes, input.position, end));
        }
        return end;
    }

    @Override
    public int endOfRow() {
        json.reset(input);
        if (json.peek() != '{' && !inArray) {
            throw json.unexpected("a JSON object");
        }
        json.skipValue();
        return json.at;
    }

    /** Reads the rest of an object that is not empty, and says whether any member had a column. */
    private boolean readMembers(JsonKeyResolver known, InputBlockBuilder rows) {
        boolean anyKnown = false;
        JsonKeyResolver.Key key = known.start();
        do {
            key = known.next(json, key);
            if (key.column != ColumnMatcher.NONE && ((key.isExact && !rows.has(key.column)) || claim(key, rows))) {
                readValue(key.column, rows);
                anyKnown = true;
            } else if (key.members != null && json.take('{')) {
                anyKnown |= json.take('}') || readMembers(key.members, rows);
            } else if (key.similar.length > 0) {
                ColumnMatcher.checkCount(similarKeys.size() + 1L);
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
    private boolean readSimilar(InputBlockBuilder rows) {
        similarColumns.clear();
        for (int i = 0; i < similarKeys.size(); i++) {
            JsonKeyResolver.Key key = similarKeys.get(i);
            similarColumns.add(names.onlyUnfilled(key.name, key.similar, rows.isFilled));
        }
        boolean anyKnown = false;
        for (int i = 0; i < similarKeys.size(); i++) {
            int chosen = similarColumns.getInt(i);
            if (chosen == ColumnMatcher.NONE) {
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

    private void readValue(int index, InputBlockBuilder rows) {
        column = index;
        values[index].read(json, rows, index);
        column = ColumnMatcher.NONE;
    }

    /** Settles which key fills a column: its exact name beats one in another letter case, in either order. */
    private boolean claim(JsonKeyResolver.Key key, InputBlockBuilder rows) {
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

    private void noteSkipped(JsonKeyResolver.Key key) {
        if (!key.wasSkipped) {
            names.skip(key.name);
            key.wasSkipped = true;
        }
    }
}
