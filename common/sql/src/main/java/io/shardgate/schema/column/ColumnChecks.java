package io.shardgate.schema.column;

import io.shardgate.error.ErrorCode;
import io.shardgate.settings.RequestLimits;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.type.DataType;
import io.shardgate.type.SimpleType;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Refuses columns that a table on our own nodes cannot have. */
final class ColumnChecks {
    private static final int MAX_COLUMNS = RequestLimits.MAX_COLUMNS;

    private ColumnChecks() {}

    static List<ColumnDefinition> checkNamesAndTypes(List<ColumnDefinition> columns) {
        if (columns.size() > MAX_COLUMNS) {
            throw ErrorCode.TOO_MANY_COLUMNS.exception(
                    "A table has at most " + MAX_COLUMNS + " columns, not " + columns.size());
        }
        // Input formats and Parquet readers ignore letter case, so names must differ by more than that.
        Set<String> folded = new HashSet<>();
        for (ColumnDefinition column : columns) {
            if (column.name().isEmpty() || column.name().equals("_shard_num")) {
                throw ErrorCode.ILLEGAL_COLUMN.exception("A column cannot be named '" + column.name() + "'");
            }
            if (!folded.add(column.name().toLowerCase(Locale.ROOT))) {
                throw ErrorCode.DUPLICATE_COLUMN.exception(
                        "There is already a column " + column.name() + ", letter case aside");
            }
            if (containsNothingType(column.type())) {
                throw ErrorCode.ILLEGAL_COLUMN.exception(
                        "Column " + column.name() + " cannot have the type " + column.type());
            }
        }
        return columns;
    }

    private static boolean containsNothingType(DataType type) {
        return type.baseType() == SimpleType.NOTHING
                || type.children().stream().anyMatch(ColumnChecks::containsNothingType);
    }
}
