package io.shardgate.insert;

import io.shardgate.error.ErrorCode;
import io.shardgate.format.registry.InputFormat;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import io.shardgate.schema.column.InsertColumnList;
import io.shardgate.schema.column.TableColumns;
import io.shardgate.settings.Settings;
import io.shardgate.sql.ast.TableName;
import io.shardgate.type.Field;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;

/**
 * The target table and the options of an insert.
 *
 * @param columns the insert's column list, or an empty list for all columns
 * @param keepsReceipt whether the producer may ask for the receipt again later
 * @param isKeyed whether the deduplication token is an idempotency key, which must never be used for other rows
 */
public record InsertRequest(
        TableName table,
        List<String> columns,
        Settings settings,
        boolean keepsReceipt,
        boolean isKeyed,
        Producer producer) {
    public InsertRequest(TableName table, List<String> columns, Settings settings, boolean keepsReceipt) {
        this(table, columns, settings, keepsReceipt, false, Producer.INTERNAL);
    }

    public InsertRequest by(Producer sender) {
        return new InsertRequest(table, columns, settings, keepsReceipt, isKeyed, sender);
    }

    /** The columns that the rows may have. Throws if the table takes no inserts, or not with these columns or settings. */
    List<Field> fieldsIn(Schema schema) {
        TableColumns declared = schema.insertableTable(table).columns();
        checkTimeZone(declared.timeZone());
        return InsertColumnList.resolve(columns, declared, table);
    }

    /** Whether the table decides the order of the rows' columns, and not a list that the producer wrote. */
    boolean takesAllColumns(Table target, InputFormat format) {
        return columns.isEmpty()
                || (target.columns().hasEphemeral()
                        && columns.equals(target.columns().implicitColumnList(format.namesColumns(settings))));
    }

    /** The setting can name only UTC, which changes nothing unless the table's server is in another zone. */
    private void checkTimeZone(ZoneId zone) {
        if (zone.equals(ZoneOffset.UTC)) {
            return;
        }
        String wanted = settings.explicitValues().getOrDefault("session_timezone", "");
        if (!wanted.isEmpty()) {
            throw ErrorCode.NOT_IMPLEMENTED.exception("Setting session_timezone cannot be '" + wanted
                    + "' for an insert into " + table + ", where a time without a zone is in " + zone
                    + ". Leave the setting out, and send Unix timestamps or times with an offset");
        }
    }
}
