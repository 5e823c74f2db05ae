package io.shardgate.format.delimited;

import io.shardgate.error.ErrorCode;
import io.shardgate.format.ColumnMatcher;
import io.shardgate.format.InputBlockBuilder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Says which {@link CellReader} reads each cell of a row. A header may name a spread tuple once, as ClickHouse reads
 * it, or name each of its elements, as ClickHouse writes it.
 */
final class RowLayout {
    /** The target of each field of the header, as the {@link ColumnMatcher} numbers them. */
    final int[] named;
    /** The reader of each cell, or null for a cell that is skipped. */
    final @Nullable CellReader[] cells;

    private final CellReader[] readers;
    /** For each column, the readers of its elements. Only a spread tuple has any. */
    private final List<List<CellReader>> elements;
    /** For each cell, how many cells the field takes that starts there. */
    private final int[] fieldWidths;

    /** @param readers one for each of {@link CellTarget#allOf} */
    RowLayout(CellReader[] readers, int[] named) {
        this.readers = readers;
        this.named = named;
        elements = new ArrayList<>();
        for (CellReader reader : readers) {
            if (!reader.target.isElement()) {
                elements.add(new ArrayList<>(0));
            } else {
                elements.get(reader.column).add(reader);
            }
        }
        List<@Nullable CellReader> all = new ArrayList<>();
        fieldWidths = new int[named.length + readers.length];
        for (int target : named) {
            List<CellReader> spread = target >= 0 && target < elements.size() ? elements.get(target) : List.of();
            fieldWidths[all.size()] = Math.max(1, spread.size());
            if (spread.isEmpty()) {
                all.add(target == ColumnMatcher.NONE ? null : readers[target]);
            } else {
                checkNoElementIsNamed(target);
                all.addAll(spread);
            }
        }
        cells = all.toArray(new CellReader[0]);
    }

    boolean hasSpreadTuples() {
        return readers.length > elements.size();
    }

    /**
     * Returns the readers for a line that has too few cells. As in ClickHouse, one cell that is empty or NULL may stand
     * for a whole tuple. The readers are put into {@code into}, and their number is returned.
     */
    int collapseTuples(LineSplitter line, @Nullable CellReader[] into) {
        int count = 0;
        for (int cell = 0; cell < cells.length; cell += fieldWidths[cell]) {
            CellReader first = cells[cell];
            if (first != null
                    && fieldWidths[cell] > 1
                    && count < line.count()
                    && (line.isBlank(count) || line.isNull(count))) {
                into[count++] = readers[first.column];
            } else {
                System.arraycopy(cells, cell, into, count, fieldWidths[cell]);
                count += fieldWidths[cell];
            }
        }
        return count;
    }

    /** Gives a tuple's omitted elements their types' defaults. If all are omitted, then so is the column. */
    void completeTuples(InputBlockBuilder rows) {
        for (int column = 0; column < elements.size(); column++) {
            List<CellReader> spread = elements.get(column);
            boolean hasAny = false;
            for (int i = 0; i < spread.size(); i++) {
                hasAny |= spread.get(i).target.valuesIn(rows).size() > rows.size();
            }
            for (int i = 0; hasAny && i < spread.size(); i++) {
                CellTarget element = spread.get(i).target;
                if (element.valuesIn(rows).size() == rows.size()) {
                    element.field().type().appendDefault(element.valuesIn(rows));
                }
            }
        }
    }

    private void checkNoElementIsNamed(int tuple) {
        for (int target : named) {
            if (target >= elements.size() && readers[target].column == tuple) {
                String name = readers[tuple].target.field().name();
                throw ErrorCode.INCORRECT_DATA
                        .exception("The header names both the tuple " + name + " and its element "
                                + readers[target].target.field().name() + ". Name either the tuple or its elements")
                        .withDetail("column", name);
            }
        }
    }
}
