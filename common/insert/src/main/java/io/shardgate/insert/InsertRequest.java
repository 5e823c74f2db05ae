package io.shardgate.insert;

import io.shardgate.schema.Schema;
import io.shardgate.settings.Settings;
import io.shardgate.sql.ast.TableName;
import io.shardgate.type.Field;
import java.util.List;

/**
 * The target table and the options of an insert.
 *
 * @param columns the insert's column list, or an empty list for all columns
 * @param keepsReceipt whether the producer may ask for the receipt again later
 * @param isKeyed whether the deduplication token is an idempotency key, which must never be used for other rows
 */
public record InsertRequest(
        TableName table, List<String> columns, Settings settings, boolean keepsReceipt, boolean isKeyed) {
    public InsertRequest(TableName table, List<String> columns, Settings settings, boolean keepsReceipt) {
        this(table, columns, settings, keepsReceipt, false);
    }

    /** The columns that the rows may have. Throws if the table takes no inserts, or not with these columns. */
    List<Field> fieldsIn(Schema schema) {
        return schema.insertableTable(table).columns().insertedFields(columns, table);
    }
}
