package io.shardgate.format.json;

import io.shardgate.error.ErrorCode;
import io.shardgate.format.InputBlockBuilder;
import io.shardgate.format.ReaderInput;
import io.shardgate.format.SingleColumn;
import io.shardgate.text.ValueParser;
import io.shardgate.type.DataType;
import io.shardgate.type.JsonType;
import io.shardgate.type.SimpleType;

/** Reads JSONAsString and JSONAsObject, which put each whole object into the only column. */
public final class WholeJsonReader extends JsonObjectsReader {
    private final ValueParser parser;

    private WholeJsonReader(ReaderInput source, String format, DataType wanted) {
        super(source);
        parser = source.parser(SingleColumn.typeOf(fields, format, wanted, ErrorCode.BAD_ARGUMENTS));
    }

    /** Stores each object in a String, exactly as it is written. */
    public static WholeJsonReader asString(ReaderInput source) {
        return new WholeJsonReader(source, "JSONAsString", SimpleType.STRING);
    }

    public static WholeJsonReader asObject(ReaderInput source) {
        return new WholeJsonReader(source, "JSONAsObject", new JsonType(""));
    }

    @Override
    protected int parseRow(InputBlockBuilder rows) {
        json.reset(input);
        column = 0;
        if (json.peek() != '{') {
            throw json.unexpected(ErrorCode.INCORRECT_DATA, "a JSON object");
        }
        json.skipValue();
        parser.parse(input.bytes, input.position, json.at, rows.column(0));
        return json.at;
    }
}
