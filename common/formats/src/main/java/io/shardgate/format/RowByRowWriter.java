package io.shardgate.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.block.Block;
import io.shardgate.column.BytesColumn;
import io.shardgate.text.TextBuffer;
import io.shardgate.text.ValuePrinter;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.UnaryOperator;

/**
 * The writer of every row-oriented format. A format supplies a printer for each type, and the fixed text that goes
 * around the values and the rows.
 */
public final class RowByRowWriter implements BlockWriter {
    private final FormatOutput output;
    private final Function<DataType, ValuePrinter> printerOf;
    private final Punctuation punctuation;
    private final ValuePrinter[] printers;
    private final byte[][] beforeValues;
    private final byte[] afterRow;
    private byte[] betweenRows = {};
    private LongFunction<String> footer = rows -> "";
    private long rows;

    /** @param label gives the text that precedes a column's value, from the column's name */
    public RowByRowWriter(
            FormatOutput output,
            Function<DataType, ValuePrinter> printerOf,
            Punctuation punctuation,
            UnaryOperator<String> label) {
        this.output = output;
        this.printerOf = printerOf;
        this.punctuation = punctuation;
        List<Field> fields = output.fields();
        printers = fields.stream().map(field -> printerOf.apply(field.type())).toArray(ValuePrinter[]::new);
        beforeValues = new byte[fields.size()][];
        Arrays.setAll(
                beforeValues,
                i -> ((i == 0 ? punctuation.open : punctuation.separator)
                                + label.apply(fields.get(i).name()))
                        .getBytes(UTF_8));
        afterRow = punctuation.close.getBytes(UTF_8);
    }

    public RowByRowWriter(FormatOutput output, Function<DataType, ValuePrinter> printerOf, Punctuation punctuation) {
        this(output, printerOf, punctuation, name -> "");
    }

    /** The text that opens a row, separates its values and closes it. */
    public record Punctuation(String open, String separator, String close) {}

    /** Returns a string as the given printer of String columns writes it. */
    public static String print(ValuePrinter printer, String string) {
        BytesColumn column = new BytesColumn(0);
        column.append(string);
        TextBuffer text = new TextBuffer();
        printer.print(column, 0, text);
        return text.toString();
    }

    /** Writes the header's lines as rows of strings. */
    public RowByRowWriter withHeader(HeaderKind header) {
        return withHeader(header, output.fields());
    }

    /** @param named what the header lists, if that is not the result's columns */
    public RowByRowWriter withHeader(HeaderKind header, List<Field> named) {
        for (List<String> line : header.linesFor(named)) {
            ValuePrinter strings = printerOf.apply(SimpleType.STRING);
            for (int i = 0; i < line.size(); i++) {
                output.buffer()
                        .append(i == 0 ? punctuation.open : punctuation.separator)
                        .append(print(strings, line.get(i)));
            }
            output.buffer().append(afterRow);
        }
        return this;
    }

    public RowByRowWriter withBetweenRows(String text) {
        betweenRows = text.getBytes(UTF_8);
        return this;
    }

    /** @param footer gives the text after the last row, from the number of rows */
    public RowByRowWriter withFooter(LongFunction<String> footer) {
        this.footer = footer;
        return this;
    }

    @Override
    public void write(Block block) throws IOException {
        TextBuffer text = output.buffer();
        for (int row = 0; row < block.rows(); row++) {
            if (rows++ > 0) {
                text.append(betweenRows);
            }
            for (int i = 0; i < printers.length; i++) {
                printers[i].print(block.column(i), row, text.append(beforeValues[i]));
            }
            text.append(afterRow);
            output.flushIfFull();
        }
    }

    @Override
    public void finish() {
        output.buffer().append(footer.apply(rows));
    }
}
