package io.shardgate.text.jsonoutput;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.text.Ascii;
import io.shardgate.text.TextBuffer;
import io.shardgate.text.ValuePrinter;

/**
 * Prints a value of the type JSON in a JSON format. The stored text is what the default settings give on one line, so
 * this changes only what other settings or indentation ask for. It relies on that text being well-formed and compact.
 */
record StoredJsonPrinter(JsonLayout layout, boolean escapesSlashes, boolean quotesIntegers) implements ValuePrinter {
    @Override
    public void print(Column column, int row, TextBuffer into) {
        BytesColumn objects = (BytesColumn) column;
        if (layout.isCompact() && escapesSlashes && !quotesIntegers) {
            into.append(objects.bytes(), objects.start(row), objects.end(row));
        } else {
            printValue(objects.bytes(), objects.start(row), layout.tabs(), into);
        }
    }

    /** Returns where the value ends. Negative tabs keep the value on one line. */
    private int printValue(byte[] text, int start, int tabs, TextBuffer into) {
        return switch (text[start]) {
            case '{' -> printItems(text, start, '}', tabs, into);
            case '[' ->
                printItems(text, start, ']', text[start + 1] == '{' || text[start + 1] == '[' ? tabs : -1, into);
            case '"' -> printString(text, start, into);
            default -> printWord(text, start, into);
        };
    }

    private int printItems(byte[] text, int open, char close, int tabs, TextBuffer into) {
        int inner = tabs < 0 ? tabs : tabs + 1;
        newLine(text[open + 1] == close ? Math.min(0, inner) : inner, into.append(text[open]));
        int at = open + 1;
        while (text[at] != close) {
            at = printValue(text, at, inner, into);
            if (text[at] == ',') {
                newLine(inner, into.append(text[at++]));
            } else if (text[at] == ':') {
                into.append(text[at++]);
                if (tabs >= 0) {
                    into.append(' ');
                }
            }
        }
        newLine(tabs, into);
        into.append(close);
        return at + 1;
    }

    private int printString(byte[] text, int open, TextBuffer into) {
        int plain = open;
        int at = open + 1;
        for (; text[at] != '"'; at += text[at] == '\\' ? 2 : 1) {
            if (!escapesSlashes && text[at] == '\\' && text[at + 1] == '/') {
                into.append(text, plain, at);
                plain = at + 1;
            }
        }
        into.append(text, plain, at + 1);
        return at + 1;
    }

    private int printWord(byte[] text, int start, TextBuffer into) {
        int end = start;
        while (text[end] != ',' && text[end] != ']' && text[end] != '}') {
            end++;
        }
        if (quotesIntegers && Ascii.skipDigits(text, Ascii.skipSign(text, start, end), end) == end) {
            into.append('"').append(text, start, end).append('"');
        } else {
            into.append(text, start, end);
        }
        return end;
    }

    private static void newLine(int tabs, TextBuffer into) {
        for (int i = 0; i <= tabs; i++) {
            into.append(i == 0 ? '\n' : '\t');
        }
    }
}
