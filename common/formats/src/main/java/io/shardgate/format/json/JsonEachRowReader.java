package io.shardgate.format.json;

import io.shardgate.error.ShardgateException;
import io.shardgate.format.ColumnMatcher;
import io.shardgate.format.InputBlockBuilder;
import io.shardgate.format.ReaderInput;
import io.shardgate.settings.FormatSettings;
import io.shardgate.text.ParseErrors;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * Reads JSONEachRow: one JSON object for each row, either one after another or in an array.
 *
 * <p>Why not Jackson: its streaming parser is only a little slower, as docs/performance.md shows. But this reader works
 * on the raw bytes. It can skip a malformed row and go on, store a nested object exactly as it was written, and keep a
 * bad escape, as ClickHouse's settings require.
 */
public final class JsonEachRowReader extends JsonObjectsReader {
    private final JsonValueReader[] valueReaders;
    private final JsonKeyResolver keys;
    /** The columns that the current row has filled under a name that is not exactly theirs. */
    private final BitSet looselyNamed = new BitSet(0);

    /** The retired fields that have had a value which their former type does not take. */
    private final BitSet unreadable = new BitSet(0);

    // The current row's keys that are only similar to a column's name, the offsets of their values, and the columns
    // chosen for them.
    private final List<JsonKeyResolver.Key> similarKeys = new ArrayList<>();
    private final IntArrayList similarValues = new IntArrayList();
    private final IntArrayList similarColumns = new IntArrayList();

    public JsonEachRowReader(ReaderInput source) {
        super(source);
        valueReaders = JsonValueReader.ofEach(source, matcher);
        keys = new JsonKeyResolver("", fields, matcher, settings.get(FormatSettings.IMPORT_NESTED_JSON));
    }

    @Override
    protected int parseRow(InputBlockBuilder rows) {
        json.reset(input);
        looselyNamed.clear();
        similarKeys.clear();
        similarValues.clear();
        if (!json.take('{')) {
            throw json.unexpected("a JSON object");
        }
        boolean anyKnown = json.take('}') || readMembers(keys, rows);
        int end = json.at;
        if (!similarKeys.isEmpty()) {
            anyKnown |= readSimilar(rows);
        }
        if (!anyKnown) {
            throw matcher.noneKnown(ParseErrors.excerpt(input.bytes, input.position, end));
        }
        return end;
    }

    /** Reads the members of a non-empty object after its opening brace. Returns whether any of them filled a column. */
    private boolean readMembers(JsonKeyResolver known, InputBlockBuilder rows) {
        boolean anyKnown = false;
        for (JsonKeyResolver.Key key = known.next(json, known.start()); key != null; key = known.next(json, key)) {
            if (key.column >= firstRetired) {
                readRetired(key, rows);
            } else if (key.column != ColumnMatcher.NONE
                    && ((key.isExact && !rows.has(key.column)) || claim(key, rows))) {
                readValue(key.column, rows);
                anyKnown = true;
            } else if (key.members != null && json.take('{')) {
                anyKnown |= json.take('}') || readMembers(key.members, rows);
            } else if (key.members != null && startsArrayOfObjects()) {
                throw json.unexpected(
                        "an object with an array for each column of " + key.name + ", not an array of objects,");
            } else if (key.similar.length > 0) {
                ColumnMatcher.checkCount(similarKeys.size() + 1L);
                similarKeys.add(key);
                similarValues.add(json.at);
                json.skipValue();
            } else {
                noteSkipped(key);
                json.skipValue();
            }
        }
        return anyKnown;
    }

    private void readRetired(JsonKeyResolver.Key key, InputBlockBuilder rows) {
        noteSkipped(key);
        int start = json.at;
        if (!unreadable.get(key.column) && !rows.has(key.column)) {
            try {
                valueReaders[key.column].read(json, rows, key.column);
                return;
            } catch (ShardgateException misfit) {
                // No earlier try of these rows was accepted either, so the field need not be read any more.
                unreadable.set(key.column);
                rows.discard(key.column);
                json.at = start;
            }
        }
        json.skipValue();
    }

    private boolean startsArrayOfObjects() {
        int start = json.at;
        boolean found = json.take('[') && json.peek() == '{';
        json.at = start;
        return found;
    }

    /**
     * Reads the values whose keys are only similar to a column's name. This waits for the end of the row, because only
     * then is it known which columns are still unfilled. Returns whether any value filled a column.
     */
    private boolean readSimilar(InputBlockBuilder rows) {
        similarColumns.clear();
        for (int i = 0; i < similarKeys.size(); i++) {
            JsonKeyResolver.Key key = similarKeys.get(i);
            similarColumns.add(matcher.onlyUnfilled(key.name, key.similar, rows.isFilled));
        }
        boolean anyKnown = false;
        for (int i = 0; i < similarKeys.size(); i++) {
            int chosen = similarColumns.getInt(i);
            if (chosen == ColumnMatcher.NONE || chosen >= firstRetired) {
                noteSkipped(similarKeys.get(i));
            } else if (rows.has(chosen)) {
                throw matcher.repeated(similarKeys.get(i).name, chosen);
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
        valueReaders[index].read(json, rows, index);
        column = ColumnMatcher.NONE;
    }

    /**
     * Returns whether this key may fill its column. The exact name wins over one in another letter case, whichever
     * comes first in the row.
     */
    private boolean claim(JsonKeyResolver.Key key, InputBlockBuilder rows) {
        if (rows.has(key.column)) {
            if (key.isExact != looselyNamed.get(key.column)) {
                throw matcher.repeated(key.name, key.column);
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
            matcher.skip(key.name);
            key.wasSkipped = true;
        }
    }
}
