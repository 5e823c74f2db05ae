package io.shardgate.format.values;

import io.shardgate.column.Column;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.ColumnMatcher;
import io.shardgate.format.InputBlockBuilder;
import io.shardgate.format.ReaderInput;
import io.shardgate.format.TextRowReader;
import io.shardgate.text.Ascii;
import io.shardgate.text.ValueParser;
import io.shardgate.text.codec.TextCodecs;

/**
 * Reads Values, the rows in parentheses of an INSERT statement. Literals are parsed in place, and anything else goes to
 * {@link ValuesExpressionEvaluator}.
 */
public final class ValuesReader extends TextRowReader {
    private final ValuesScanner scanner;
    private final ValueParser[] literals;
    private final ValuesExpressionEvaluator evaluator;
    private boolean terminated;

    public ValuesReader(ReaderInput source) {
        super(source);
        scanner = new ValuesScanner(input, source.maxNesting());
        literals = fields.stream()
                .map(field -> TextCodecs.literalParser(field.type(), settings, source.maxNesting()))
                .toArray(ValueParser[]::new);
        evaluator = new ValuesExpressionEvaluator(source.context());
    }

    @Override
    protected boolean seekRow() {
        column = ColumnMatcher.NONE;
        while (input.has(1)) {
            byte b = input.bytes[input.position];
            if (Ascii.isSpace(b) || b == ',' || b == ';') {
                terminated |= b == ';';
                input.position++;
            } else if (b == '(' || !skipComment()) {
                if (terminated) {
                    throw ErrorCode.SYNTAX_ERROR.exception("The data goes on after the ';' that ends it");
                }
                return true;
            }
        }
        return false;
    }

    @Override
    protected int parseRow(InputBlockBuilder rows) {
        int at = scanner.openRow();
        int count = 0;
        do {
            int end = scanner.endOfValue(at);
            if (count < literals.length && !scanner.isEmpty()) {
                column = count;
                readValue(scanner.from, scanner.to, rows);
            } else if (scanner.isEmpty() && input.bytes[end] == ',') {
                throw scanner.unexpected("a value", end);
            }
            count += scanner.isEmpty() ? 0 : 1;
            at = end + 1;
        } while (input.bytes[at - 1] == ',');
        if (count != literals.length) {
            throw wrongCount(
                    count, literals.length, at, ". To give only some columns, list them after the table's name");
        }
        return at;
    }

    @Override
    protected int endOfRow() {
        int at = scanner.openRow();
        do {
            at = scanner.endOfValue(at) + 1;
        } while (input.bytes[at - 1] == ',');
        return at;
    }

    private boolean skipComment() {
        int end = parseWithRefill(() -> scanner.endOfComment(input.position));
        boolean found = end > input.position;
        input.position = end;
        return found;
    }

    private void readValue(int from, int to, InputBlockBuilder rows) {
        byte[] text = input.bytes;
        if (Ascii.equalsIgnoreCase(text, from, to, "null")) {
            rows.appendNull(column);
        } else if (Ascii.equalsIgnoreCase(text, from, to, "default")) {
            rows.omit(column);
        } else if (scanner.isLiteral && (!scanner.hasParentheses || isComposite())) {
            readLiteral(from, to, rows);
        } else {
            compute(from, to, rows);
        }
    }

    /**
     * Parses a literal of the column's type. If that fails, evaluates the text as an expression, which may still
     * convert: 0x1F to an integer, or 5 to a string.
     */
    private void readLiteral(int from, int to, InputBlockBuilder rows) {
        try {
            literals[column].parse(input.bytes, from, to, rows.column(column));
        } catch (ShardgateException refused) {
            rows.discard(column);
            // A number that is out of range gets no second try: as an expression it could be rounded to a float that is
            // in range.
            boolean doesNotFit =
                    refused.code() == ErrorCode.INCORRECT_DATA || refused.code() == ErrorCode.ARGUMENT_OUT_OF_BOUND;
            boolean passesLimit =
                    refused.code() == ErrorCode.LIMIT_EXCEEDED || refused.code() == ErrorCode.TOO_DEEP_RECURSION;
            boolean isQuotedScalar = input.bytes[from] == '\'' && !isComposite();
            if (doesNotFit || passesLimit || isQuotedScalar) {
                throw refused;
            }
            try {
                compute(from, to, rows);
            } catch (ShardgateException alsoRefused) {
                // What looked like a map may be a query parameter.
                boolean isParameter = input.bytes[from] == '{' && alsoRefused.code() != ErrorCode.SYNTAX_ERROR;
                throw isParameter || alsoRefused.isTransient() ? alsoRefused : refused;
            }
        }
    }

    private boolean isComposite() {
        return TextCodecs.isComposite(fields.get(column).type());
    }

    private void compute(int from, int to, InputBlockBuilder rows) {
        Column value =
                evaluator.evaluate(input.bytes, from, to, fields.get(column).type());
        if (value == null) {
            rows.appendNull(column);
        } else {
            rows.column(column).appendRange(value, 0, 1);
        }
    }
}
