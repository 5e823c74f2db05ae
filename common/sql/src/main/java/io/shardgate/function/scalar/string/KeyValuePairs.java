package io.shardgate.function.scalar.string;

import static io.shardgate.type.SimpleType.STRING;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.ListColumn;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.type.DataType;
import io.shardgate.type.MapType;

/**
 * {@code extractKeyValuePairs}, which reads the pairs of a log line such as {@code level:info msg:"a b"} into a map and
 * skips all else. As in ClickHouse, a quote inside a key or a value drops what came before it and starts a quoted one.
 */
public final class KeyValuePairs {
    private static final DataType TYPE = new MapType(STRING, STRING);

    private final byte assignment;
    private final byte quote;
    private final boolean[] separates = new boolean[256];

    private KeyValuePairs(FunctionArguments arguments) {
        assignment = oneByte(arguments, 1, ':');
        quote = oneByte(arguments, 3, '"');
        for (byte b : arguments.size() > 2 ? arguments.constantBytes(2) : " ,;".getBytes(US_ASCII)) {
            separates[b & 0xFF] = true;
        }
        if (assignment == quote || isSeparator(assignment) || isSeparator(quote)) {
            throw arguments.badArguments("needs delimiters and a quote that differ from each other");
        }
    }

    public static void register(FunctionRegistry registry) {
        registry.strict("extractKeyValuePairs str_to_map mapFromString", 1, 4, arguments -> {
            KeyValuePairs reader = new KeyValuePairs(arguments);
            return arguments.string(0).transform(TYPE, column -> {
                BytesColumn texts = (BytesColumn) column;
                return ColumnLoops.build(TYPE, texts.size(), (row, into) -> {
                    for (int at = texts.start(row); at < texts.end(row); ) {
                        at = reader.readPair(texts.bytes(), at, texts.end(row), (ListColumn) into);
                    }
                    ((ListColumn) into).endRow();
                });
            });
        });
    }

    /** Appends the pair that starts here, if one does, and returns where the next may start. */
    private int readPair(byte[] text, int from, int to, ListColumn into) {
        int keyStart = from;
        int keyEnd = endOfPlain(text, from, to, /* isKey= */ true);
        int delimiter = keyEnd;
        if (keyEnd < to && text[keyEnd] == quote) {
            keyStart = keyEnd + 1;
            keyEnd = closingQuote(text, keyStart, to);
            delimiter = keyEnd + 1;
            if (keyStart == keyEnd || delimiter >= to || text[delimiter] != assignment) {
                return delimiter;
            }
        } else if (keyStart == keyEnd || keyEnd == to || text[keyEnd] != assignment) {
            return keyEnd + 1;
        }
        int valueStart = delimiter + 1;
        int valueEnd = endOfPlain(text, valueStart, to, /* isKey= */ false);
        if (valueEnd < to && text[valueEnd] == quote) {
            valueStart = valueEnd + 1;
            valueEnd = closingQuote(text, valueStart, to);
            if (valueEnd == to) {
                return to;
            }
        }
        ((BytesColumn) into.child(0)).append(text, keyStart, keyEnd);
        ((BytesColumn) into.child(1)).append(text, valueStart, valueEnd);
        int end = valueEnd;
        while (end < to && !isSeparator(text[end])) {
            end++;
        }
        return end + 1;
    }

    private int endOfPlain(byte[] text, int from, int to, boolean isKey) {
        int at = from;
        while (at < to && !isSeparator(text[at]) && text[at] != quote && !(isKey && text[at] == assignment)) {
            at++;
        }
        return at;
    }

    private int closingQuote(byte[] text, int from, int to) {
        int at = from;
        while (at < to && text[at] != quote) {
            at++;
        }
        return at;
    }

    private boolean isSeparator(byte b) {
        return separates[b & 0xFF];
    }

    private static byte oneByte(FunctionArguments arguments, int index, char absent) {
        byte[] given = index < arguments.size() ? arguments.constantBytes(index) : new byte[] {(byte) absent};
        if (given.length != 1) {
            throw arguments.badArguments("takes one byte as argument " + (index + 1));
        }
        return given[0];
    }
}
