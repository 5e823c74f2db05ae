package io.shardgate.format.delimited;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.IncompleteRowException;
import io.shardgate.settings.FormatSettings;
import io.shardgate.settings.Settings;
import io.shardgate.text.ParseErrors;

/** Splits CSV as RFC 4180 defines it, but with any delimiter, any line ending, and spaces allowed around quotes. */
final class CsvLineSplitter extends LineSplitter {
    private final byte delimiter;
    private final boolean singleQuotes;
    private final boolean doubleQuotes;

    CsvLineSplitter(char delimiter, Settings settings) {
        super(settings.get(FormatSettings.CSV_NULL));
        this.delimiter = (byte) delimiter;
        singleQuotes = settings.get(FormatSettings.CSV_SINGLE_QUOTES);
        doubleQuotes = settings.get(FormatSettings.CSV_DOUBLE_QUOTES);
    }

    @Override
    int addCells(int from, int limit, boolean ended) {
        int at = from;
        while (true) {
            int first = skipPadding(at, limit);
            boolean quoted =
                    first < limit && ((bytes[first] == '"' && doubleQuotes) || (singleQuotes && bytes[first] == '\''));
            at = quoted ? addQuoted(first, limit, ended) : addBare(at, limit);
            // The byte after a CR is needed too, to see whether it is an LF.
            if (!ended && at + 1 >= limit) {
                throw IncompleteRowException.ROW;
            } else if (at == limit) {
                return at;
            } else if (bytes[at] != delimiter) {
                return bytes[at] == '\r' && at + 1 < limit && bytes[at + 1] == '\n' ? at + 2 : at + 1;
            }
            at++;
        }
    }

    @Override
    void unescape(int from, int to) {
        byte quote = bytes[to];
        for (int at = from; at < to; at += bytes[at] == quote ? 2 : 1) {
            unescaped.append(bytes[at]);
        }
    }

    private int addBare(int from, int limit) {
        int at = from;
        while (at < limit && !endsCell(bytes[at])) {
            at++;
        }
        add(from, at, 0);
        return at;
    }

    private int addQuoted(int open, int limit, boolean ended) {
        byte quote = bytes[open];
        int flags = QUOTED;
        for (int at = open + 1; at < limit; at++) {
            if (bytes[at] != quote) {
                continue;
            } else if (at + 1 < limit && bytes[at + 1] == quote) {
                flags |= ESCAPED;
                at++;
                continue;
            }
            int end = skipPadding(at + 1, limit);
            if (end < limit && !endsCell(bytes[end])) {
                throw badQuotes(
                        ErrorCode.CANNOT_PARSE_QUOTED_STRING,
                        open,
                        limit,
                        "goes on after its closing quote. Write a quote inside a value twice, and check the delimiter");
            }
            add(open + 1, at, flags);
            return end;
        }
        throw ended
                ? badQuotes(ErrorCode.CANNOT_READ_ALL_DATA, open, limit, "has no closing quote")
                : IncompleteRowException.ROW;
    }

    private ShardgateException badQuotes(ErrorCode code, int open, int limit, String problem) {
        String value = ParseErrors.lineExcerpt(bytes, open, limit);
        return code.exception("The value at '" + value + "' " + problem).withDetail("value", value);
    }

    private boolean endsCell(byte b) {
        return b == delimiter || b == '\n' || b == '\r';
    }

    private int skipPadding(int from, int limit) {
        int at = from;
        while (at < limit && (bytes[at] == ' ' || bytes[at] == '\t') && bytes[at] != delimiter) {
            at++;
        }
        return at;
    }
}
