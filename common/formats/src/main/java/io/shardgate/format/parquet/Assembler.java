package io.shardgate.format.parquet;

import io.shardgate.block.ColumnInterleaver;
import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.NullableColumn;
import io.shardgate.column.TupleColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.format.InputBlockBuilder;
import io.shardgate.format.parquet.file.FileColumn;
import io.shardgate.format.parquet.file.FileErrors;
import io.shardgate.format.parquet.file.LeafReader;
import io.shardgate.format.parquet.file.ReadBudget;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.function.kernel.RowErrors;
import io.shardgate.type.DataType;
import io.shardgate.type.TupleType;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.SortedMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Builds a column of the table's type, or a part of one, from the batches of the leaves below it. */
sealed interface Assembler {
    /** There is at least one. */
    List<LeafReader> leaves();

    /** An error has the detail {@code row}, counted from the start of the batch. */
    Column assemble();

    /** The memory of one default value. A wide FixedString takes far more than what a file needs to ask for it. */
    static long defaultBytes(DataType type) {
        return ColumnLoops.defaults(type, 1).byteSize();
    }

    private static List<LeafReader> leavesOf(Collection<Assembler> parts) {
        return parts.stream().flatMap(part -> part.leaves().stream()).toList();
    }

    /** What becomes of a NULL. */
    enum Nulls {
        /** It stays NULL. In a column that is not Nullable, the reader then asks for the column's DEFAULT. */
        KEPT,
        /** It becomes the type's default. */
        REPLACED,
        REFUSED
    }

    /**
     * Values that are converted as a whole: a leaf's, or a list or a struct for a column such as String or JSON.
     *
     * @param present gives the values that are not NULL, as the file has them
     * @param convert turns them into values of the target's base type
     */
    record Values(
            List<LeafReader> leaves,
            FileColumn.Levels levels,
            Function<BitSet, Column> present,
            UnaryOperator<Column> convert,
            DataType target,
            Nulls onNull,
            ReadBudget budget)
            implements Assembler {
        @Override
        public Column assemble() {
            LeafReader leaf = leaves.get(0);
            BitSet nulls = leaf.nulls(levels);
            if (onNull == Nulls.REFUSED && !nulls.isEmpty()) {
                throw RowErrors.inRow(
                        leaf.rowOf(levels, nulls.nextSetBit(0)),
                        ErrorCode.CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN
                                .exception(InputBlockBuilder.nullRefused(target).message())
                                .withDetail("value", "NULL"));
            }
            Column given = present.apply(nulls);
            int count = given.size() + nulls.cardinality();
            budget.addToBatch(count * defaultBytes(target));
            Column values = RowErrors.withOriginalRows(
                    index -> leaf.rowOf(levels, ColumnInterleaver.complement(nulls, count)[index]),
                    () -> convert.apply(given));
            if (!nulls.isEmpty()) {
                DataType type = target.baseType();
                values = ColumnInterleaver.interleave(
                        type, nulls, ColumnLoops.defaults(type, nulls.cardinality()), values);
            }
            return onNull == Nulls.KEPT ? new NullableColumn(values, nulls) : values;
        }
    }

    /** Arrays, which have one child, or maps, which have two. */
    record Lists(List<LeafReader> leaves, FileColumn.Repeated list, List<Assembler> children) implements Assembler {
        Lists(FileColumn.Repeated list, List<Assembler> children) {
            this(leavesOf(children), list, children);
        }

        @Override
        public Column assemble() {
            int[] offsets = leaves.get(0).offsets(list);
            for (LeafReader other : leaves.subList(1, leaves.size())) {
                if (!Arrays.equals(offsets, other.offsets(list))) {
                    throw FileErrors.damaged("the fields of a list's elements do not agree on its length");
                }
            }
            return new ListColumn(children.stream().map(Assembler::assemble).toList(), offsets);
        }
    }

    /** @param elements those that the file has, by their positions in the tuple. The others get their defaults */
    record Tuples(List<LeafReader> leaves, TupleType type, SortedMap<Integer, Assembler> elements, ReadBudget budget)
            implements Assembler {
        Tuples(TupleType type, SortedMap<Integer, Assembler> elements, ReadBudget budget) {
            this(leavesOf(elements.values()), type, elements, budget);
        }

        @Override
        public Column assemble() {
            Column[] columns = new Column[type.elements().size()];
            elements.forEach((position, element) -> columns[position] = element.assemble());
            int count = columns[elements.firstKey()].size();
            for (int i = 0; i < columns.length; i++) {
                if (columns[i] == null) {
                    budget.addToBatch(count * defaultBytes(type.elements().get(i)));
                    columns[i] = ColumnLoops.defaults(type.elements().get(i), count);
                }
            }
            return new TupleColumn(List.of(columns));
        }
    }
}
