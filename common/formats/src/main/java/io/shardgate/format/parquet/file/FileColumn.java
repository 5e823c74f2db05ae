package io.shardgate.format.parquet.file;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.List;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;

/** A column of a file or a part of one, with the wrapper groups of lists and maps left out. */
public sealed interface FileColumn {
    String name();

    Levels levels();

    default List<FileColumn> children() {
        return List.of();
    }

    /**
     * Parquet stores only leaves, as <i>slots</i> that each have a repetition and a definition level. These thresholds
     * find a column's values among the slots of any leaf below it.
     *
     * @param lists how many lists enclose the column. A slot with a higher repetition level continues a value
     * @param present the definition level from which the innermost of those lists has an element
     * @param defined the definition level from which the column's value is not NULL
     */
    record Levels(int lists, int present, int defined) {
        static final Levels ROOT = new Levels(0, 0, 0);

        Levels optional() {
            return new Levels(lists, present, defined + 1);
        }

        Levels repeated() {
            return new Levels(lists + 1, defined + 1, defined + 1);
        }

        public boolean isNullable() {
            return defined > present;
        }

        boolean beginsValue(int repetition, int definition) {
            return repetition <= lists && definition >= present;
        }
    }

    /**
     * @param index the leaf's position in each row group
     * @param elementLevels for each enclosing list, from the outermost on, the definition level of its elements
     */
    record Leaf(String name, Levels levels, int index, SchemaElement element, IntList elementLevels)
            implements FileColumn {
        boolean holdsBytes() {
            return switch (element.getType()) {
                case BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY, INT96 -> true;
                case BOOLEAN, INT32, INT64, FLOAT, DOUBLE -> false;
            };
        }

        /** The bytes of one value, or of its length if that varies. */
        int width() {
            return switch (element.getType()) {
                case BOOLEAN -> 1;
                case INT32, FLOAT, BYTE_ARRAY -> 4;
                case INT64, DOUBLE -> 8;
                case INT96 -> 12;
                case FIXED_LEN_BYTE_ARRAY -> element.getType_length();
            };
        }

        /** The length of every value of a leaf that holds bytes, or 0 if it varies. */
        int fixedLength() {
            return element.getType() == Type.BYTE_ARRAY ? 0 : width();
        }

        Column newColumn() {
            return holdsBytes() ? new BytesColumn(fixedLength()) : new LongColumn();
        }
    }

    /** A list, or a map, which is a list of structs of a key and a value. */
    record Repeated(String name, Levels levels, FileColumn element, boolean isMap) implements FileColumn {
        @Override
        public List<FileColumn> children() {
            return List.of(element);
        }
    }

    record Struct(String name, Levels levels, List<FileColumn> children) implements FileColumn {}

    /** A group that has no counterpart here. It is an error only if the table has a column for it. */
    record Unreadable(String name, Levels levels, String what) implements FileColumn {}
}
