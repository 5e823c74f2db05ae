package io.shardgate.format.delimited;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.ColumnMatcher;
import io.shardgate.format.HeaderKind;
import io.shardgate.format.HeaderTypes;
import io.shardgate.format.IncompleteRowException;
import io.shardgate.format.InputBlockBuilder;
import io.shardgate.format.ReaderInput;
import io.shardgate.format.TextRowReader;
import io.shardgate.settings.FormatSettings;
import io.shardgate.text.ParseErrors;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads CSV and TabSeparated, with or without a header. See {@link HeaderDetector} for how a header is found. */
public final class DelimitedReader extends TextRowReader {
    private final DelimitedDialect dialect;
    private final HeaderKind header;
    private final CellReader[] readers;
    private final RowLayout byPosition;
    private LineSplitter splitter;
    private RowLayout layout;
    /** The readers of the current row, if it has a single cell for a whole tuple. */
    private @Nullable CellReader[] collapsed = {};

    private boolean hasHeader;

    private DelimitedReader(ReaderInput source, DelimitedDialect dialect, HeaderKind header) {
        this(source, dialect, header, CellTarget.allOf(source.fields(), dialect.spreadsTuples()));
    }

    private DelimitedReader(ReaderInput source, DelimitedDialect dialect, HeaderKind header, List<CellTarget> targets) {
        super(source, targets.stream().map(CellTarget::field).toList());
        this.dialect = dialect;
        this.header = header;
        readers = targets.stream()
                .map(target -> new CellReader(target, source, dialect))
                .toArray(CellReader[]::new);
        byPosition = new RowLayout(readers, matcher.byPosition());
        splitter = dialect.splitters().get(0);
        layout = byPosition;
    }

    public static DelimitedReader csv(ReaderInput source, HeaderKind header) {
        return new DelimitedReader(source, DelimitedDialect.csv(source.settings()), header);
    }

    public static DelimitedReader tsv(ReaderInput source, HeaderKind header) {
        return new DelimitedReader(source, DelimitedDialect.tsv(source.settings()), header);
    }

    @Override
    protected void readHeader() {
        hasHeader = false;
        layout = byPosition;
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
            input.position = found.start();
            takeHeaderLine(found.end());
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
        @Nullable CellReader[] cells = layout.cells;
        int width = cells.length;
        if (splitter.isBlank(0) && isBlankLine()) {
            // With a single column, an empty line may have been meant as a row.
            skippedRows += count > 1 || width == 1 ? 1 : 0;
            return ~end;
        }
        if (count < width && layout.hasSpreadTuples()) {
            collapsed = collapsed.length < width ? new CellReader[width] : collapsed;
            cells = collapsed;
            width = layout.collapseTuples(splitter, cells);
        }
        boolean endsInDelimiter =
                count == width + 1 && splitter instanceof CsvLineSplitter && splitter.isBlank(count - 1);
        if (count != width && !endsInDelimiter && !dialect.allowsAnyCount()) {
            throw wrongCount(count, layout.cells.length, end, remedy(count));
        }
        for (int cell = 0; cell < Math.min(count, width); cell++) {
            CellReader reader = cells[cell];
            if (reader != null) {
                column = reader.column;
                reader.read(splitter, cell, rows);
            }
        }
        if (layout.hasSpreadTuples()) {
            layout.completeTuples(rows);
        }
        return end;
    }

    @Override
    protected int endOfRow() {
        return splitter.split(input, input.position);
    }

    private HeaderDetector.@Nullable Found searchFor(HeaderKind declared, DelimitedDialect in) {
        return new HeaderDetector(input, matcher, firstRetired, declared, in.trimsStrings()).find(in.splitters());
    }

    private void useHeader(List<String> texts) {
        hasHeader = !texts.isEmpty();
        if (hasHeader) {
            layout = layoutOf(texts);
            readTypes();
        }
    }

    private RowLayout layoutOf(List<String> names) {
        return new RowLayout(readers, matcher.byHeader(names));
    }

    /**
     * Refuses the data if a line that was guessed to be a title or a header also parses as a row. Taking a row for a
     * title would lose it, and taking one for a header could also put the other rows' values in the wrong columns.
     */
    private void refuseDoubtfulRows(HeaderDetector.Found found) {
        for (int start : found.doubtful()) {
            if (readsAsRow(start, splitter, byPosition) || readsAsRow(start, found.splitter(), byPosition)) {
                throw ambiguous(start);
            }
        }
        // In a file that was sorted, the rows above the header have their values in the header's order.
        for (int start : found.doubtful()) {
            if (start < found.start() && readsAsRow(start, found.splitter(), layoutOf(found.names()))) {
                throw ambiguous(start);
            }
        }
    }

    /**
     * Returns whether the line at {@code start} parses as a row, and leaves the reader's state unchanged. A line of
     * empty cells, as spreadsheets export them, is not a row.
     */
    private boolean readsAsRow(int start, LineSplitter candidate, RowLayout order) {
        int position = input.position;
        LineSplitter ownSplitter = splitter;
        RowLayout ownLayout = layout;
        boolean hadHeader = hasHeader;
        long skipped = skippedRows;
        input.position = start;
        splitter = candidate;
        layout = order;
        hasHeader = true;
        try {
            return parseRow(new InputBlockBuilder(fields, settings)) >= 0;
        } catch (IncompleteRowException | ShardgateException noRow) {
            return false;
        } finally {
            input.position = position;
            splitter = ownSplitter;
            layout = ownLayout;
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

    /**
     * Returns whether the line is empty or has only empty cells. In TabSeparated, a line of empty cells is a real row
     * if every column can hold an empty string.
     */
    private boolean isBlankLine() {
        if (splitter.countFilled() > 0 || (splitter.count() > 1 && !hasHeader)) {
            return false;
        }
        return splitter instanceof CsvLineSplitter
                || splitter.count() != layout.cells.length
                || Arrays.stream(layout.cells).anyMatch(cell -> cell != null && !cell.hasEmptyValue);
    }

    private String remedy(int count) {
        if (splitter instanceof TsvLineSplitter) {
            return count == 1 ? ". Check that tabs separate them" : ". If values are in quotes, send the file as CSV";
        }
        if (count < layout.cells.length && layout.hasSpreadTuples()) {
            return ". Each element of a tuple takes a field, unless " + FormatSettings.CSV_READ_TUPLES_AS_FIELDS.name()
                    + "=0";
        }
        return count > layout.cells.length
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
                matcher.checkTypes(layout.named, types);
            }
        } else if (header == HeaderKind.NONE && nextLineHasTypes()) {
            if (readsAsRow(input.position, splitter, layout)) {
                throw ambiguous(input.position);
            }
            takeHeaderLine(endOfRow());
        }
    }

    private boolean nextLineHasTypes() {
        try {
            endOfRow();
            return splitter.count() == layout.named.length && areTypes(splitter.strings());
        } catch (IncompleteRowException | ShardgateException broken) {
            // A line that cannot be split is not a line of types. Reading it as a row will report the error.
            return false;
        }
    }

    private boolean areTypes(List<String> texts) {
        int[] named = layout.named;
        return IntStream.range(0, named.length)
                .filter(cell -> matcher.fillsColumn(named[cell]))
                .allMatch(cell -> HeaderTypes.spells(
                        texts.get(cell).strip(),
                        readers[named[cell]].target.field().type()));
    }

    private List<String> nextFilledLine() {
        while (input.has(1)) {
            int end = parseWithRefill(this::endOfRow);
            if (splitter.countFilled() > 0) {
                takeHeaderLine(end);
                return splitter.strings();
            }
            input.position = end;
            skippedRows += splitter.count() > 1 ? 1 : 0;
        }
        return List.of();
    }
}
