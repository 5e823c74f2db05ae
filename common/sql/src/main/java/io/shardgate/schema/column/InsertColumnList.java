package io.shardgate.schema.column;

import io.shardgate.error.ErrorCode;
import io.shardgate.sql.ast.TableName;
import io.shardgate.type.Field;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Resolves the column list of an insert. */
public final class InsertColumnList {
    private InsertColumnList() {}

    /**
     * Returns the listed fields, or throws if one cannot be inserted. As in ClickHouse, an empty list stands for the
     * columns that are not MATERIALIZED, ALIAS or EPHEMERAL.
     */
    public static List<Field> resolve(List<String> names, TableColumns columns, TableName table) {
        if (names.isEmpty()) {
            if (columns.insertable().isEmpty()) {
                throw ErrorCode.INCORRECT_QUERY.exception(
                        "Table " + table + " takes only EPHEMERAL columns, which an insert has to list");
            }
            return columns.insertable();
        }
        Set<String> insertableNames = Set.copyOf(columns.implicitColumnList(true));
        Set<Field> listed = new LinkedHashSet<>();
        for (String name : names) {
            Field field = inputField(name, columns, table);
            if (!insertableNames.contains(name)) {
                throw ErrorCode.ILLEGAL_COLUMN.exception("Column " + name + " is MATERIALIZED and cannot be inserted");
            }
            if (!listed.add(field)) {
                throw ErrorCode.DUPLICATE_COLUMN.exception("Column " + name + " is listed twice");
            }
        }
        return List.copyOf(listed);
    }

    private static Field inputField(String name, TableColumns columns, TableName table) {
        if (columns.aliases().containsKey(name)) {
            throw TableColumns.noSuchColumn(name, table)
                    .withMessage("Column " + name + " is an ALIAS and cannot be inserted");
        }
        if (columns.handover().computed().contains(name)) {
            throw ErrorCode.ILLEGAL_COLUMN.exception(
                    "Column " + name + " is MATERIALIZED or an ALIAS, and cannot be inserted");
        }
        if (columns.inputPositionOf(name) < 0) {
            throw TableColumns.noSuchColumn(name, table);
        }
        return columns.inputFields().get(columns.inputPositionOf(name));
    }
}
