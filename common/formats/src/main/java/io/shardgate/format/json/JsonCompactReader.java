package io.shardgate.format.json;

import io.shardgate.format.ColumnMatcher;
import io.shardgate.format.HeaderKind;
import io.shardgate.format.InputBlockBuilder;
import io.shardgate.format.ReaderInput;
import io.shardgate.format.TextRowReader;
import io.shardgate.text.Ascii;
import java.util.ArrayList;
import java.util.List;

/** Reads JSONCompactEachRow, in which each row is a JSON array of values. */
public final class JsonCompactReader extends TextRowReader {
    private final JsonScanner json;
    private final JsonValueReader[] valueReaders;
    private final HeaderKind header;
    private int[] columns;

    public JsonCompactReader(ReaderInput source, HeaderKind header) {
        super(source);
        json = new JsonScanner(source);
        this.header = header;
        valueReaders = JsonValueReader.ofEach(source, matcher);
        columns = matcher.byPosition();
    }

    @Override
    protected void readHeader() {
        if (header != HeaderKind.NONE && seekRow()) {
            columns = matcher.byHeader(readStrings());
        }
        if (header == HeaderKind.NAMES_AND_TYPES && seekRow()) {
            matcher.checkTypes(columns, readStrings());
        }
    }

    @Override
    protected boolean seekRow() {
        column = ColumnMatcher.NONE;
        for (; input.has(1); input.position++) {
            byte b = input.bytes[input.position];
            if (!Ascii.isSpace(b) && b != ',' && b != ';') {
                return true;
            }
        }
        return false;
    }

    @Override
    protected int parseRow(InputBlockBuilder rows) {
        json.reset(input);
        json.expect('[');
        int count = 0;
        for (boolean more = !json.take(']'); more; more = json.hasNext(']')) {
            column = count < columns.length ? columns[count] : ColumnMatcher.NONE;
            if (column == ColumnMatcher.NONE) {
                json.skipValue();
            } else {
                valueReaders[column].read(json, rows, column);
            }
            count++;
        }
        if (count != columns.length) {
            throw wrongCount(count, columns.length, json.at, "");
        }
        return json.at;
    }

    @Override
    protected int endOfRow() {
        json.reset(input);
        json.skipValue();
        return json.at;
    }

    private List<String> readStrings() {
        List<String> strings = new ArrayList<>();
        int end = parseWithRefill(() -> {
            strings.clear();
            json.reset(input);
            json.expect('[');
            do {
                json.scanString();
                strings.add(json.string());
                ColumnMatcher.checkCount(strings.size());
            } while (json.hasNext(']'));
            return json.at;
        });
        takeHeaderLine(end);
        return strings;
    }
}
