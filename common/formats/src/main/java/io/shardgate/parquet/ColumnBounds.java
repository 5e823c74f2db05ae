package io.shardgate.parquet;

import com.google.common.collect.Iterables;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.sort.SortKeys;
import io.shardgate.type.DataType;
import io.shardgate.type.EnumType;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Type;

/**
 * What a part's footer says about the values of one column.
 *
 * @param extremes the least and the greatest value other than NULL, or no value if all are NULL
 */
public record ColumnBounds(Column extremes, boolean hasNulls) {
    /**
     * Combines the statistics of all row groups. Returns nothing if one of them has no bounds, or if Parquet orders the
     * column's values differently from SQL.
     *
     * @param fields the columns of the part
     */
    public static Optional<ColumnBounds> read(Path part, List<Field> fields, int position) throws IOException {
        DataType type = fields.get(position).type().baseType();
        if (!areKeptFor(type)) {
            return Optional.empty();
        }
        List<LeafColumn> leaves = ParquetSchema.ofPart(fields).leaves();
        int leaf = Iterables.indexOf(leaves, each -> each.positions().get(0) == position);
        ParquetType stored = leaves.get(leaf).stored();
        Column bounds = type.newColumn();
        boolean hasNulls = false;
        for (RowGroup group : PartReader.readFooter(part).getRow_groups()) {
            Statistics statistics = group.getColumns().get(leaf).getMeta_data().getStatistics();
            hasNulls |= statistics.getNull_count() > 0;
            if (statistics.isSetMin_value()) {
                bounds.appendRange(decode(statistics.getMin_value(), stored), 0, 1);
                bounds.appendRange(decode(statistics.getMax_value(), stored), 0, 1);
            } else if (statistics.getNull_count() < group.getNum_rows()) {
                return Optional.empty();
            }
        }
        return Optional.of(new ColumnBounds(extremesOf(bounds, type), hasNulls));
    }

    /** Parquet orders an enum by its names and a UUID by its first half, and has no bounds for the other types. */
    public static boolean areKeptFor(DataType type) {
        DataType base = type.baseType();
        return base.children().isEmpty()
                && !(base instanceof EnumType)
                && base != SimpleType.UUID
                && base.accept(ParquetTypeMapping.PART).order() != ParquetType.Order.UNDEFINED;
    }

    private static Column decode(byte[] bound, ParquetType stored) {
        if (stored.physical() == Type.BYTE_ARRAY) {
            // Unlike a page, a bound does not put the length before a string.
            return new BytesColumn(0, bound, new int[] {0, bound.length});
        }
        PageDecoder plain = new PageDecoder(Arrays.copyOf(bound, bound.length + PageDecoder.PADDING));
        return stored.fromStored().apply(plain.plain(stored, 1));
    }

    private static Column extremesOf(Column values, DataType type) {
        SortKeys keys = new SortKeys(List.of(values), List.of(type));
        int[] extremes = new int[2];
        for (int row = 1; row < values.size(); row++) {
            extremes[0] = keys.compare(row, keys, extremes[0]) < 0 ? row : extremes[0];
            extremes[1] = keys.compare(row, keys, extremes[1]) > 0 ? row : extremes[1];
        }
        return values.gather(extremes, 0, Math.min(extremes.length, values.size()));
    }
}
