package io.shardgate.schema;

import io.shardgate.block.Block;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.NullableColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.function.kernel.RowErrors;
import io.shardgate.sql.ast.TableName;
import io.shardgate.text.ParseErrors;
import io.shardgate.text.Utf8;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import java.util.BitSet;

/**
 * Keeps strings that are not UTF-8 out of tables while the cluster writes format 1. A node of the older release would
 * declare them as text in its parts, which DuckDB then refuses to read, and would misread a peer's part that declares
 * them as binary. So they are refused as that release refuses them.
 */
public final class BinaryStringGuard {
    private BinaryStringGuard() {}

    /** Throws if the rows, which are about to be queued or stored, have a string that the cluster cannot store yet. */
    public static void check(Schema schema, TableName table, Block rows) {
        if (schema.isFormat2()) {
            return;
        }
        for (int i = 0; i < rows.fields().size(); i++) {
            Field field = rows.fields().get(i);
            check(rows.column(i), field.type(), table, field.name());
        }
    }

    private static void check(Column column, DataType type, TableName table, String name) {
        if (column instanceof NullableColumn nullable && type.baseType() == SimpleType.STRING) {
            checkStrings((BytesColumn) nullable.values(), nullable.nulls(), table, name);
        } else if (column instanceof BytesColumn strings && type.baseType() == SimpleType.STRING) {
            checkStrings(strings, new BitSet(0), table, name);
        }
        for (int i = 0; i < column.children().size(); i++) {
            Column child = column.children().get(i);
            DataType childType = type.children().get(i);
            RowErrors.withOriginalRows(element -> ownerOf(element, column), () -> {
                check(child, childType, table, name);
                return child;
            });
        }
    }

    private static void checkStrings(BytesColumn strings, BitSet nulls, TableName table, String name) {
        if (Utf8.areValid(strings, 0)) {
            return;
        }
        for (int row = 0; row < strings.size(); row++) {
            if (!nulls.get(row) && !Utf8.isValid(strings.bytes(), strings.start(row), strings.end(row))) {
                String value = ParseErrors.excerpt(strings.bytes(), strings.start(row), strings.end(row));
                throw RowErrors.inRow(
                        row,
                        ErrorCode.INCORRECT_DATA
                                .exception(
                                        "The value '" + value + "' for column " + name + " of " + table
                                                + " is not UTF-8, and a String holds only UTF-8 until every process has been upgraded. Finish the upgrade, or store the value as hex")
                                .withDetail("column", name)
                                .withDetail("value", value));
            }
        }
    }

    private static int ownerOf(int element, Column parent) {
        if (!(parent instanceof ListColumn lists)) {
            return element;
        }
        int row = 0;
        while (lists.end(row) <= element) {
            row++;
        }
        return row;
    }
}
