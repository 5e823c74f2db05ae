package io.shardgate.insert;

import io.shardgate.settings.Settings;
import io.shardgate.sql.ast.TableName;
import java.util.List;

/**
 * Where rows are to go.
 *
 * @param columns the insert's column list, or empty
 * @param keepsReceipt whether the producer may ask for the receipt again later
 * @param isKeyed whether its token is an idempotency key, which may never be used for other rows
 */
public record InsertRequest(
        TableName table, List<String> columns, Settings settings, boolean keepsReceipt, boolean isKeyed) {
    public InsertRequest(TableName table, List<String> columns, Settings settings, boolean keepsReceipt) {
        this(table, columns, settings, keepsReceipt, false);
    }
}
