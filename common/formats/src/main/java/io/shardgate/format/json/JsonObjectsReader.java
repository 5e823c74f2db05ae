package io.shardgate.format.json;

import io.shardgate.error.ErrorCode;
import io.shardgate.format.ColumnMatcher;
import io.shardgate.format.ReaderInput;
import io.shardgate.format.TextRowReader;
import io.shardgate.text.Ascii;

/** The base of the readers whose rows are JSON objects, either one after another or in an array. */
abstract class JsonObjectsReader extends TextRowReader {
    final JsonScanner json;
    private boolean inArray;

    JsonObjectsReader(ReaderInput source) {
        super(source);
        json = new JsonScanner(source);
    }

    @Override
    protected final boolean seekRow() {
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
    protected final int endOfRow() {
        json.reset(input);
        if (json.peek() != '{' && !inArray) {
            throw json.unexpected("a JSON object");
        }
        json.skipValue();
        return json.at;
    }
}
