package io.shardgate.format.parquet.file;

import static java.util.Objects.requireNonNull;

import io.shardgate.column.Column;
import io.shardgate.format.parquet.file.FileColumn.Levels;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.shorts.ShortArrayList;
import java.io.IOException;
import java.util.BitSet;
import org.apache.parquet.format.ColumnMetaData;
import org.jspecify.annotations.Nullable;

/**
 * Reads one leaf, a row at a time, into a <i>batch</i>: the values that are not NULL, and the levels of every slot. The
 * levels then tell where the NULLs and the lists of the leaf and of the columns around it are.
 */
public final class LeafReader {
    private final FileColumn.Leaf leaf;
    private final ReadBudget budget;
    private final boolean isInList;
    private final int defined;
    private final int lengthBytes;
    private ShortArrayList repetitions = new ShortArrayList();
    private ShortArrayList definitions = new ShortArrayList();
    private Column values;
    private @Nullable ChunkPages pages;
    private @Nullable DataPage page;
    private int slotsLeftInPage;

    /** The repetition level of the next slot, if it has been read to find the end of a row. Otherwise -1. */
    private int nextRepetition = -1;

    LeafReader(FileColumn.Leaf leaf, ReadBudget budget) {
        this.leaf = leaf;
        this.budget = budget;
        isInList = leaf.levels().lists() > 0;
        defined = leaf.levels().defined();
        lengthBytes = leaf.holdsBytes() && leaf.fixedLength() > 0 ? 0 : leaf.width();
        values = leaf.newColumn();
    }

    public FileColumn.Leaf leaf() {
        return leaf;
    }

    public void startBatch() {
        repetitions = new ShortArrayList();
        definitions = new ShortArrayList();
        values = leaf.newColumn();
    }

    public void readRow() {
        try {
            FileErrors.require(peekRepetition() == 0, "a column has fewer rows than its row group");
            int definition = readSlot();
            while (isInList && peekRepetition() > 0) {
                int element = leaf.elementLevels().getInt(nextRepetition - 1);
                boolean wasOpen = definition >= element;
                definition = readSlot();
                FileErrors.require(wasOpen && definition >= element, "a list that is empty or NULL has elements");
            }
        } catch (IOException | RuntimeException failure) {
            throw FileErrors.damaged("a page", failure);
        }
    }

    /** The batch's values that are not NULL. Integers are sign-extended, and floats are doubles. */
    public Column values() {
        return values;
    }

    /** Says which values of a column at or above this leaf are NULL. */
    public BitSet nulls(Levels column) {
        BitSet nulls = new BitSet();
        for (int slot = 0, value = 0; column.isNullable() && slot < definitions.size(); slot++) {
            if (beginsValue(slot, column)) {
                if (definitions.getShort(slot) < column.defined()) {
                    nulls.set(value);
                }
                value++;
            }
        }
        return nulls;
    }

    /** Returns where each value of a list above this leaf begins among the elements. A NULL list is empty. */
    public int[] offsets(FileColumn.Repeated list) {
        IntArrayList offsets = new IntArrayList();
        Levels element = list.element().levels();
        int elements = 0;
        for (int slot = 0; slot < definitions.size(); slot++) {
            if (beginsValue(slot, list.levels())) {
                offsets.add(elements);
            }
            elements += beginsValue(slot, element) ? 1 : 0;
        }
        offsets.add(elements);
        return offsets.toIntArray();
    }

    /** Returns the batch's row that holds a value of a column at or above this leaf. NULLs count as values. */
    public int rowOf(Levels column, int value) {
        int row = -1;
        for (int slot = 0, seen = 0; seen <= value; slot++) {
            row += repetitions.getShort(slot) == 0 ? 1 : 0;
            seen += beginsValue(slot, column) ? 1 : 0;
        }
        return row;
    }

    void startChunk(FileRange bytes, ColumnMetaData chunk) {
        pages = new ChunkPages(bytes, chunk, leaf, budget);
    }

    void endChunk() {
        if (pages != null) {
            FileErrors.require(slotsLeftInPage == 0 && pages.isAtEnd(), "a column has more rows than its row group");
            pages.release();
            pages = null;
            page = null;
        }
    }

    private boolean beginsValue(int slot, Levels column) {
        return column.beginsValue(repetitions.getShort(slot), definitions.getShort(slot));
    }

    /** Returns -1 at the end of the row group. */
    private int peekRepetition() throws IOException {
        if (nextRepetition < 0) {
            while (slotsLeftInPage == 0) {
                // The old page must be garbage before the next takes its share of the budget.
                page = null;
                page = requireNonNull(pages).next();
                if (page == null) {
                    return -1;
                }
                slotsLeftInPage = page.slots();
            }
            nextRepetition = requireNonNull(page).nextRepetition();
        }
        return nextRepetition;
    }

    private int readSlot() throws IOException {
        DataPage current = requireNonNull(page);
        int definition = current.nextDefinition();
        if (definition == defined) {
            ValueCursor value = current.nextValue();
            budget.countValue(lengthBytes + value.length());
            value.appendTo(values);
        } else {
            budget.countValue(1);
        }
        repetitions.add((short) nextRepetition);
        definitions.add((short) definition);
        nextRepetition = -1;
        slotsLeftInPage--;
        return definition;
    }
}
