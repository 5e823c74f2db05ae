package io.shardgate.format.pretty;

import io.shardgate.block.Block;
import io.shardgate.format.BlockWriter;
import io.shardgate.format.FormatOutput;
import io.shardgate.settings.FormatSettings;
import io.shardgate.text.TextBuffer;
import io.shardgate.text.ValuePrinter;
import io.shardgate.text.codec.TextCodecs;
import io.shardgate.text.codec.ValuePrinters;
import io.shardgate.type.DataType;
import io.shardgate.type.DateTime64Type;
import io.shardgate.type.DateTimeType;
import io.shardgate.type.SimpleType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;

/**
 * Writes PrettyCompact: the first rows of a result as one table for a terminal. It holds those rows until the end,
 * since the column widths depend on all of them.
 */
public final class PrettyWriter implements BlockWriter {
    private static final int MAX_CELL_CHARACTERS = 1000;
    private static final int MAX_PADDED_WIDTH = 250;
    /** The table ends early at this size, so that memory stays bounded whatever row limit is set. */
    private static final long MAX_CHARACTERS = 8L << 20;

    private static final int CELL_OVERHEAD = 32;
    private static final int CONTROL_PICTURES = 0x2400;

    private final FormatOutput output;
    private final List<ValuePrinter> printers;
    private final int[] widths;
    private final List<List<String>> rows = new ArrayList<>();
    private long characters;
    private long total;

    public PrettyWriter(FormatOutput output) {
        this.output = output;
        printers = output.fields().stream()
                .map(field -> ValuePrinters.orNull(
                        field.type(), TextCodecs.printer(field.type().baseType(), output.settings()), "ᴺᵁᴸᴸ"))
                .toList();
        widths = output.fields().stream().mapToInt(field -> width(field.name())).toArray();
    }

    @Override
    public void write(Block block) {
        total += block.rows();
        long maxRows = output.settings().get(FormatSettings.PRETTY_MAX_ROWS);
        TextBuffer text = new TextBuffer();
        for (int row = 0; row < block.rows() && rows.size() < maxRows && characters < MAX_CHARACTERS; row++) {
            List<String> cells = new ArrayList<>();
            for (int i = 0; i < widths.length; i++) {
                text.clear();
                printers.get(i).print(block.column(i), row, text);
                String cell = printable(text.toString());
                cells.add(cell);
                widths[i] = Math.max(widths[i], Math.min(width(cell), MAX_PADDED_WIDTH));
                characters += cell.length() + CELL_OVERHEAD;
            }
            rows.add(cells);
        }
    }

    @Override
    public void finish() throws IOException {
        if (total == 0) {
            return;
        }
        int numberWidth = Integer.toString(rows.size()).length() + ". ".length();
        String margin = " ".repeat(numberWidth);
        writeLine(
                margin + "┌",
                output.fields().stream().map(field -> printable(field.name())).toList(),
                "─",
                "┬",
                "┐");
        for (int row = 0; row < rows.size(); row++) {
            String number = (row + 1) + ". ";
            writeLine(margin.substring(number.length()) + number + "│", rows.get(row), " ", "│", "│");
        }
        writeLine(margin + "└", Collections.nCopies(widths.length, ""), "─", "┴", "┘");
        if (total > rows.size()) {
            output.buffer().append("Showed " + rows.size() + " out of " + total + " rows.\n");
        }
    }

    private void writeLine(String left, List<String> cells, String fill, String joint, String right)
            throws IOException {
        StringJoiner line = new StringJoiner(joint, left, right + "\n");
        for (int i = 0; i < widths.length; i++) {
            String padding = fill.repeat(Math.max(0, widths[i] - width(cells.get(i))));
            boolean alignsRight = alignsRight(output.fields().get(i).type().baseType());
            line.add(fill + (alignsRight ? padding + cells.get(i) : cells.get(i) + padding) + fill);
        }
        output.buffer().append(line.toString());
        output.flushIfFull();
    }

    private static boolean alignsRight(DataType type) {
        return TextCodecs.isNumber(type)
                || type == SimpleType.DATE
                || type == SimpleType.DATE32
                || type instanceof DateTimeType
                || type instanceof DateTime64Type;
    }

    /** Replaces control characters and cuts long text, so that a value cannot move the cursor or break the table. */
    private static String printable(String text) {
        StringBuilder shown = new StringBuilder();
        text.codePoints()
                .limit(MAX_CELL_CHARACTERS)
                .map(c -> c < ' ' ? CONTROL_PICTURES + c : Character.isISOControl(c) ? '\uFFFD' : c)
                .forEach(shown::appendCodePoint);
        return shown.length() < text.length() ? shown + "⋯" : shown.toString();
    }

    /** Returns how many cells of a terminal the text takes. */
    private static int width(String text) {
        return text.codePoints().map(PrettyWriter::width).sum();
    }

    private static int width(int c) {
        int category = Character.getType(c);
        if (category == Character.NON_SPACING_MARK || category == Character.FORMAT) {
            return 0;
        }
        boolean wide = Character.isIdeographic(c)
                || (c >= 0x3000 && c <= 0x30FF) // Kana
                || (c >= 0xAC00 && c <= 0xD7A3) // Hangul
                || (c >= 0xFF01 && c <= 0xFF60) // Full-width forms
                || (c >= 0x1F300 && c <= 0x1FAFF); // Emoji
        return wide ? 2 : 1;
    }
}
