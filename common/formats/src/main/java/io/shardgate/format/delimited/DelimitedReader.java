package io.shardgate.format.delimited;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.ColumnMatcher;
import io.shardgate.format.HeaderKind;
import io.shardgate.format.IncompleteRowException;
import io.shardgate.format.InputBlockBuilder;
import io.shardgate.format.ReadSource;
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

/** CSV and TabSeparated. */
public final class DelimitedReader extends TextRowReader {
    private final DelimitedDialect dialect;
    private final HeaderKind header;
    private final DataType[] baseTypes;
    private final ValueParser[] parsers;
    private LineSplitter cells;
    /** For each cell of a row, its column. */
    private int[] columns;

    private boolean hasHeader;

    private DelimitedReader(ReadSource source, DelimitedDialect dialect, HeaderKind header) {
        super(source);
        this.dialect = dialect;
        this.header = header;
        baseTypes = fields.stream().map(field -> field.type().baseType()).toArray(DataType[]::new);
        parsers = fields.stream()
                .map(field -> TextCodecs.parser(field.type(), settings))
                .toArray(ValueParser[]::new);
        cells = dialect.splitters().get(0);
        columns = names.byPosition();
    }

    public static DelimitedReader csv(ReadSource source, HeaderKind header) {
        return new DelimitedReader(source, DelimitedDialect.csv(source.settings()), header);
    }

    public static DelimitedReader tsv(ReadSource source, HeaderKind header) {
        return new DelimitedReader(source, DelimitedDialect.tsv(source.settings()), header);
    }

    @Override
    public void readHeader() {
        if (hasHeader) {
            hasHeader = false;
            columns = names.byPosition();
        }
        cells = dialect.splitters().get(0);
        cells.adaptTo(input);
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
            cells = found.cells();
            input.position = found.end();
            skippedRows += found.passedOver();
            useHeader(found.names());
        } else {
            refuseCsvSentAsTsv();
            useHeader(header == HeaderKind.NONE ? List.of() : nextFilledLine());
        }
    }

    @Override
    public boolean seekRow() {
        column = ColumnMatcher.NONE;
        return input.has(1);
    }

    @Override
    public int parseRow(InputBlockBuilder rows) {
        int end = endOfRow();
        int count = cells.count();
        if (cells.isBlank(0) && isBlankLine()) {
            // With a single column, an empty line may have been meant as a row.
            skippedRows += count > 1 || columns.length == 1 ? 1 : 0;
            return ~end;
        }
        boolean endsInDelimiter =
                count == columns.length + 1 && cells instanceof CsvLineSplitter && cells.isBlank(count - 1);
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
    public int endOfRow() {
        return cells.split(input, input.position);
    }

    private HeaderDetector.@Nullable Found searchFor(HeaderKind promised, DelimitedDialect in) {
        return new HeaderDetector(input, names, fields.size(), promised, in.trimsStrings()).find(in.splitters());
    }

    private void useHeader(List<String> texts) {
        hasHeader = !texts.isEmpty();
        if (hasHeader) {
            columns = names.byHeader(texts);
            readTypes();
        }
    }

    /** To take a row for a title would drop it, and to take one for a header would also swap the others' values. */
    private void refuseDoubtfulRows(HeaderDetector.Found found) {
        int[] byPosition = columns;
        for (int start : found.doubtful()) {
            if (readsAsRow(start, cells, byPosition) || readsAsRow(start, found.cells(), byPosition)) {
                throw ambiguous(start);
            }
        }
        // In a file that was sorted, the rows above the header have their values in the header's order.
        for (int start : found.doubtful()) {
            if (start < found.start() && readsAsRow(start, found.cells(), names.byHeader(found.names()))) {
                throw ambiguous(start);
            }
        }
    }

    /** Tries a line as a row, and leaves the reader as it was. A spreadsheet's row of empty cells is none. */
    private boolean readsAsRow(int start, LineSplitter splitter, int[] order) {
        int position = input.position;
        LineSplitter ownCells = cells;
        int[] ownColumns = columns;
        boolean hadHeader = hasHeader;
        long skipped = skippedRows;
        input.position = start;
        cells = splitter;
        columns = order;
        hasHeader = true;
        try {
            return parseRow(new InputBlockBuilder(fields, settings)) >= 0;
        } catch (IncompleteRowException | ShardgateException noRow) {
            return false;
        } finally {
            input.position = position;
            cells = ownCells;
            columns = ownColumns;
            hasHeader = hadHeader;
            skippedRows = skipped;
            column = ColumnMatcher.NONE;
        }
    }

    private ShardgateException ambiguous(int start) {
        String line = ParseErrors.lineExcerpt(input.bytes, start, input.limit);
        String format = cells instanceof CsvLineSplitter ? "CSV" : "TSV";
        String prefix = "input_format_" + format.toLowerCase(Locale.ROOT);
        return ErrorCode.INCORRECT_DATA
                .exception("The line '" + line + "' could be a row, or a header or the title above one. If it is a row,"
                        + " use the format " + format + " with " + prefix + "_detect_header=0. If it is a header, use "
                        + format + "WithNames or " + format + "WithNamesAndTypes. If it is a title, set " + prefix
                        + "_skip_first_lines")
                .withDetail("value", line);
    }

    /** Read as TabSeparated, its quotes would become part of its values. */
    private void refuseCsvSentAsTsv() {
        if (cells instanceof TsvLineSplitter) {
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
        if (cells.isQuoted(cell) ? !isString && !(type instanceof EnumType) : trims(type)) {
            cells.trim(cell);
        }
        if (cells.isNull(cell)) {
            rows.appendNull(column);
        } else if (cells.isEmpty(cell)
                && (!hasEmptyValue(type) || (dialect.emptyIsOmitted() && !cells.isQuoted(cell)))) {
            rows.omit(column);
        } else if (cells instanceof TsvLineSplitter && (type instanceof ArrayType || type instanceof MapType)) {
            // The escapes are those of the literal's own strings.
            cells.parseAsWritten(cell, parsers[column], rows.column(column));
        } else {
            cells.parse(cell, parsers[column], rows.column(column));
        }
    }

    private boolean trims(DataType type) {
        return dialect.trimsStrings() || !(TextCodecs.isString(type) || type instanceof EnumType);
    }

    private static boolean hasEmptyValue(DataType type) {
        return TextCodecs.isString(type)
                || (type instanceof EnumType enumeration && enumeration.names().containsValue(""));
    }

    /** An empty line, or a spreadsheet's row of empty cells; but not how TabSeparated writes a row of empty strings. */
    private boolean isBlankLine() {
        if (cells.countFilled() > 0 || (cells.count() > 1 && !hasHeader)) {
            return false;
        }
        return cells instanceof CsvLineSplitter
                || cells.count() != columns.length
                || Arrays.stream(columns).anyMatch(i -> i != ColumnMatcher.NONE && !hasEmptyValue(baseTypes[i]));
    }

    private String remedy(int count) {
        if (cells instanceof TsvLineSplitter) {
            return count == 1 ? ". Check that tabs separate them" : ". If values are in quotes, send the file as CSV";
        }
        return count > columns.length
                ? ". Put a value that holds the delimiter, such as a number with a comma, in quotes"
                : ". Check format_csv_delimiter, or name the fields in a header";
    }

    /** Types may follow a header that was detected, too. */
    private void readTypes() {
        if (header == HeaderKind.NAMES_AND_TYPES) {
            List<String> types = nextFilledLine();
            if (!types.isEmpty()) {
                names.checkTypes(columns, types);
            }
        } else if (header == HeaderKind.NONE && nextLineHasTypes()) {
            if (readsAsRow(input.position, cells, columns)) {
                throw ambiguous(input.position);
            }
            input.position = endOfRow();
        }
    }

    private boolean nextLineHasTypes() {
        try {
            endOfRow();
            return cells.count() == columns.length && areTypes(cells.strings());
        } catch (IncompleteRowException | ShardgateException broken) {
            // Then it is a row, and reading it will report what is wrong.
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
            if (cells.countFilled() > 0) {
                return cells.strings();
            }
            skippedRows += cells.count() > 1 ? 1 : 0;
        }
        return List.of();
    }
}
