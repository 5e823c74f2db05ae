package io.shardgate.format.delimited;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.ColumnMatcher;
import io.shardgate.format.HeaderKind;
import io.shardgate.format.IncompleteRowException;
import io.shardgate.format.InputBlockBuilder;
import io.shardgate.format.ReaderInput;
import io.shardgate.format.TextRowReader;
import io.shardgate.text.ParseErrors;
import io.shardgate.text.ValueParser;
import io.shardgate.text.codec.TextCodecs;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.EnumType;
import io.shardgate.type.MapType;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads CSV and TabSeparated, with or without a header. See {@link HeaderDetector} for how a header is found. */
public final class DelimitedReader extends TextRowReader {
    private final DelimitedDialect dialect;
    private final HeaderKind header;
    private final DataType[] baseTypes;
    private final ValueParser[] parsers;
    private LineSplitter splitter;
    /** The column that each cell of a row fills. */
    private int[] columns;

    private boolean hasHeader;

    private DelimitedReader(ReaderInput source, DelimitedDialect dialect, HeaderKind header) {
        super(source);
        this.dialect = dialect;
        this.header = header;
        baseTypes = fields.stream().map(field -> field.type().baseType()).toArray(DataType[]::new);
        parsers = fields.stream()
                .map(field -> TextCodecs.parser(field.type(), settings))
                .toArray(ValueParser[]::new);
        splitter = dialect.splitters().get(0);
        columns = matcher.byPosition();
    }

    public static DelimitedReader csv(ReaderInput source, HeaderKind header) {
        return new DelimitedReader(source, DelimitedDialect.csv(source.settings()), header);
    }

    public static DelimitedReader tsv(ReaderInput source, HeaderKind header) {
        return new DelimitedReader(source, DelimitedDialect.tsv(source.settings()), header);
    }

    @Override
    protected void readHeader() {
        if (hasHeader) {
            hasHeader = false;
            columns = matcher.byPosition();
        }
        splitter = dialect.splitters().get(0);
        splitter.adaptTo(input);
        for (long line = 0; line < dialect.linesToSkip() && input.has(1); line++) {
            skipLine();
            skippedRows++;
        }
        if (header == HeaderKind.NONE && !dialect.detectsHeader()) {
            return;
        }
        HeaderDetector.Found found = searchFor(header, dialect);
        if (found != null) {
            refuseDoubtfulRows(found);
            splitter = found.splitter();
            input.position = found.end();
            skippedRows += found.passedOver();
            useHeader(found.names());
        } else {
            refuseCsvSentAsTsv();
            useHeader(header == HeaderKind.NONE ? List.of() : nextFilledLine());
        }
    }

    @Override
    protected boolean seekRow() {
        column = ColumnMatcher.NONE;
        return input.has(1);
    }

    @Override
    protected int parseRow(InputBlockBuilder rows) {
        int end = endOfRow();
        int count = splitter.count();
        if (splitter.isBlank(0) && isBlankLine()) {
            // With a single column, an empty line may have been meant as a row.
            skippedRows += count > 1 || columns.length == 1 ? 1 : 0;
            return ~end;
        }
        boolean endsInDelimiter =
                count == columns.length + 1 && splitter instanceof CsvLineSplitter && splitter.isBlank(count - 1);
        if (count != columns.length && !endsInDelimiter && !dialect.allowsAnyCount()) {
            throw wrongCount(count, columns.length, end, remedy(count));
        }
        for (int cell = 0; cell < Math.min(count, columns.length); cell++) {
            column = columns[cell];
            if (column != ColumnMatcher.NONE) {
                readCell(cell, rows);
            }
        }
        return end;
    }

    @Override
    protected int endOfRow() {
        return splitter.split(input, input.position);
    }

    private HeaderDetector.@Nullable Found searchFor(HeaderKind declared, DelimitedDialect in) {
        return new HeaderDetector(input, matcher, fields.size(), declared, in.trimsStrings()).find(in.splitters());
    }

    private void useHeader(List<String> texts) {
        hasHeader = !texts.isEmpty();
        if (hasHeader) {
            columns = matcher.byHeader(texts);
            readTypes();
        }
    }

    /**
     * Refuses the data if a line that was guessed to be a title or a header also parses as a row. Taking a row for a
     * title would lose it, and taking one for a header could also put the other rows' values in the wrong columns.
     */
    private void refuseDoubtfulRows(HeaderDetector.Found found) {
        int[] byPosition = columns;
        for (int start : found.doubtful()) {
            if (readsAsRow(start, splitter, byPosition) || readsAsRow(start, found.splitter(), byPosition)) {
                throw ambiguous(start);
            }
        }
        // In a file that was sorted, the rows above the header have their values in the header's order.
        for (int start : found.doubtful()) {
            if (start < found.start() && readsAsRow(start, found.splitter(), matcher.byHeader(found.names()))) {
                throw ambiguous(start);
            }
        }
    }

    /**
     * Returns whether the line at {@code start} parses as a row, and leaves the reader's state unchanged. A line of
     * empty cells, as spreadsheets export them, is not a row.
     */
    private boolean readsAsRow(int start, LineSplitter candidate, int[] order) {
        int position = input.position;
        LineSplitter ownSplitter = splitter;
        int[] ownColumns = columns;
        boolean hadHeader = hasHeader;
        long skipped = skippedRows;
        input.position = start;
        splitter = candidate;
        columns = order;
        hasHeader = true;
        try {
            return parseRow(new InputBlockBuilder(fields, settings)) >= 0;
        } catch (IncompleteRowException | ShardgateException noRow) {
            return false;
        } finally {
            input.position = position;
            splitter = ownSplitter;
            columns = ownColumns;
            hasHeader = hadHeader;
            skippedRows = skipped;
            column = ColumnMatcher.NONE;
        }
    }

    private ShardgateException ambiguous(int start) {
        String line = ParseErrors.lineExcerpt(input.bytes, start, input.limit);
        String format = splitter instanceof CsvLineSplitter ? "CSV" : "TSV";
        String prefix = "input_format_" + format.toLowerCase(Locale.ROOT);
        return ErrorCode.INCORRECT_DATA
                .exception("The line '" + line + "' could be a row, or a header or the title above one. If it is a row,"
                        + " use the format " + format + " with " + prefix + "_detect_header=0. If it is a header, use "
                        + format + "WithNames or " + format + "WithNamesAndTypes. If it is a title, set " + prefix
                        + "_skip_first_lines")
                .withDetail("value", line);
    }

    /** Refuses a CSV file that was sent as TabSeparated, because its quotes would be stored as part of its values. */
    private void refuseCsvSentAsTsv() {
        if (splitter instanceof TsvLineSplitter) {
            HeaderDetector.Found asCsv = searchFor(HeaderKind.NONE, DelimitedDialect.csv(settings));
            if (asCsv != null && asCsv.known() > 1) {
                throw ErrorCode.INCORRECT_DATA.exception("The header has quotes or another separator than the tab,"
                        + " which TabSeparated has not. Send the file as CSV, which may be separated by tabs too");
            }
        }
    }

    private void readCell(int cell, InputBlockBuilder rows) {
        DataType type = baseTypes[column];
        boolean isString = TextCodecs.isString(type);
        if (splitter.isQuoted(cell) ? !isString && !(type instanceof EnumType) : trims(type)) {
            splitter.trim(cell);
        }
        if (splitter.isNull(cell)) {
            rows.appendNull(column);
        } else if (splitter.isEmpty(cell)
                && (!hasEmptyValue(type) || (dialect.emptyIsOmitted() && !splitter.isQuoted(cell)))) {
            rows.omit(column);
        } else if (splitter instanceof TsvLineSplitter && (type instanceof ArrayType || type instanceof MapType)) {
            // In an array or a map, the backslashes belong to the literal's strings, and its parser undoes them.
            splitter.parseAsWritten(cell, parsers[column], rows.column(column));
        } else {
            splitter.parse(cell, parsers[column], rows.column(column));
        }
    }

    private boolean trims(DataType type) {
        return dialect.trimsStrings() || !(TextCodecs.isString(type) || type instanceof EnumType);
    }

    private static boolean hasEmptyValue(DataType type) {
        return TextCodecs.isString(type)
                || (type instanceof EnumType enumeration && enumeration.names().containsValue(""));
    }

    /**
     * Returns whether the line is empty or has only empty cells. In TabSeparated, a line of empty cells is a real row
     * if every column can hold an empty string.
     */
    private boolean isBlankLine() {
        if (splitter.countFilled() > 0 || (splitter.count() > 1 && !hasHeader)) {
            return false;
        }
        return splitter instanceof CsvLineSplitter
                || splitter.count() != columns.length
                || Arrays.stream(columns).anyMatch(i -> i != ColumnMatcher.NONE && !hasEmptyValue(baseTypes[i]));
    }

    private String remedy(int count) {
        if (splitter instanceof TsvLineSplitter) {
            return count == 1 ? ". Check that tabs separate them" : ". If values are in quotes, send the file as CSV";
        }
        return count > columns.length
                ? ". Put a value that holds the delimiter, such as a number with a comma, in quotes"
                : ". Check format_csv_delimiter, or name the fields in a header";
    }

    /**
     * Consumes the line of types below the names: always if the format declares one, and otherwise if the line repeats
     * the columns' types.
     */
    private void readTypes() {
        if (header == HeaderKind.NAMES_AND_TYPES) {
            List<String> types = nextFilledLine();
            if (!types.isEmpty()) {
                matcher.checkTypes(columns, types);
            }
        } else if (header == HeaderKind.NONE && nextLineHasTypes()) {
            if (readsAsRow(input.position, splitter, columns)) {
                throw ambiguous(input.position);
            }
            input.position = endOfRow();
        }
    }

    private boolean nextLineHasTypes() {
        try {
            endOfRow();
            return splitter.count() == columns.length && areTypes(splitter.strings());
        } catch (IncompleteRowException | ShardgateException broken) {
            // A line that cannot be split is not a line of types. Reading it as a row will report the error.
            return false;
        }
    }

    private boolean areTypes(List<String> texts) {
        return IntStream.range(0, columns.length)
                .filter(cell -> columns[cell] != ColumnMatcher.NONE)
                .allMatch(cell -> texts.get(cell)
                        .strip()
                        .equals(fields.get(columns[cell]).type().toString()));
    }

    private List<String> nextFilledLine() {
        while (input.has(1)) {
            input.position = parseWithRefill(this::endOfRow);
            if (splitter.countFilled() > 0) {
                return splitter.strings();
            }
            skippedRows += splitter.count() > 1 ? 1 : 0;
        }
        return List.of();
    }
}
