package io.shardgate.format;

import io.shardgate.text.Ascii;
import java.util.ArrayList;
import java.util.List;

/** JSONCompactEachRow: an array of values for each row. */
final class JsonCompactReader extends TextReader {
    private final JsonScanner json;
    private final JsonValue[] values;
    private final Header header;
    private int[] columns;

    JsonCompactReader(Body body, Header header) {
        super(body);
        json = new JsonScanner(body);
        this.header = header;
        values = JsonValue.ofEach(fields, settings);
        columns = names.byPosition();
    }

    @Override
    void readHeader() {
        if (header != Header.NONE && seekRow()) {
            columns = names.byHeader(readStrings());
        }
        if (header == Header.NAMES_AND_TYPES && seekRow()) {
            names.checkTypes(columns, readStrings());
        }
    }

    @Override
    boolean seekRow() {
        column = ColumnNames.NONE;
        for (; input.has(1); input.position++) {
            byte b = input.bytes[input.position];
            if (!Ascii.isSpace(b) && b != ',' && b != ';') {
                return true;
            }
        }
        return false;
    }

    @Override
    int parseRow(Rows rows) {
        json.reset(input);
        json.expect('[');
        int count = 0;
        for (boolean more = !json.take(']'); more; more = json.hasNext(']')) {
            column = count < columns.length ? columns[count] : ColumnNames.NONE;
            if (column == ColumnNames.NONE) {
                json.skipValue();
            } else {
                values[column].read(json, rows, column);
            }
            count++;
        }
        if (count != columns.length) {
            throw wrongCount(count, columns.length, json.at, "");
        }
        return json.at;
    }

    @Override
    int endOfRow() {
        json.reset(input);
        json.skipValue();
        return json.at;
    }

    private List<String> readStrings() {
        List<String> strings = new ArrayList<>();
        input.position = whole(() -> {
            strings.clear();
            json.reset(input);
            json.expect('[');
            do {
                json.scanString();
                strings.add(json.string());
                ColumnNames.checkCount(strings.size());
            } while (json.hasNext(']'));
            return json.at;
        });
        return strings;
    }
}
