package io.shardgate.format.delimited;

import io.shardgate.format.IncompleteRowException;
import io.shardgate.format.InputBuffer;
import io.shardgate.settings.FormatSettings;
import io.shardgate.settings.Settings;
import io.shardgate.text.BackslashEscapes;

/**
 * Splits TabSeparated: tabs between cells, LF or CRLF between lines, and backslash escapes. A lone CR is data, unless
 * the start of the file has no LF at all, in which case it ends a line.
 */
final class TsvLineSplitter extends LineSplitter {
    private boolean linesEndInCr;

    TsvLineSplitter(Settings settings) {
        super(settings.get(FormatSettings.TSV_NULL));
    }

    @Override
    void adaptTo(InputBuffer input) {
        linesEndInCr = false;
        input.has(HeaderDetector.SEARCH_BYTES);
        int end = Math.min(input.limit, HeaderDetector.SEARCH_BYTES);
        for (int at = input.position; at < end; at++) {
            if (input.bytes[at] == '\n') {
                linesEndInCr = false;
                return;
            }
            linesEndInCr |= input.bytes[at] == '\r';
        }
    }

    @Override
    int addCells(int from, int limit, boolean ended) {
        int start = from;
        int flags = 0;
        for (int at = from; at < limit; at++) {
            byte b = bytes[at];
            if (b == '\\') {
                flags = ESCAPED;
                at++;
            } else if (b == '\t') {
                add(start, at, flags);
                start = at + 1;
                flags = 0;
            } else if (b == '\n' || (b == '\r' && (at + 1 < limit ? bytes[at + 1] == '\n' : ended))) {
                add(start, at, flags);
                return Math.min(limit, b == '\r' ? at + 2 : at + 1);
            } else if (b == '\r' && linesEndInCr && at + 1 < limit) {
                add(start, at, flags);
                return at + 1;
            }
        }
        if (!ended) {
            throw IncompleteRowException.ROW;
        }
        add(start, limit, flags);
        return limit;
    }

    @Override
    void unescape(int from, int to) {
        BackslashEscapes.unescape(bytes, from, to, unescaped);
    }
}
