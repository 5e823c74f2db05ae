package io.shardgate.format.line;

import io.shardgate.error.ErrorCode;
import io.shardgate.format.IncompleteRowException;
import io.shardgate.format.InputBlockBuilder;
import io.shardgate.format.ReaderInput;
import io.shardgate.format.SingleColumn;
import io.shardgate.format.TextRowReader;
import io.shardgate.text.ValueParser;
import io.shardgate.type.SimpleType;

/**
 * Reads LineAsString. As in ClickHouse, only LF ends a line and nothing is trimmed or unescaped, so an empty line is a
 * row, and the CR of a CRLF stays in its string.
 */
public final class LineAsStringReader extends TextRowReader {
    private final ValueParser parser;

    public LineAsStringReader(ReaderInput source) {
        super(source);
        parser = source.parser(
                SingleColumn.typeOf(fields, "LineAsString", SimpleType.STRING, ErrorCode.INCORRECT_QUERY));
    }

    @Override
    protected boolean seekRow() {
        column = 0;
        return input.has(1);
    }

    @Override
    protected int parseRow(InputBlockBuilder rows) {
        int end = endOfRow();
        parser.parse(input.bytes, input.position, input.bytes[end - 1] == '\n' ? end - 1 : end, rows.column(0));
        return end;
    }

    @Override
    protected int endOfRow() {
        byte[] text = input.bytes;
        for (int at = input.position; at < input.limit; at++) {
            if (text[at] == '\n') {
                return at + 1;
            }
        }
        if (!input.ended()) {
            throw IncompleteRowException.ROW;
        }
        return input.limit;
    }
}
