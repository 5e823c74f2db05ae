package io.shardgate.gateway.clickhouse.catalog;

import io.shardgate.sql.ast.ColumnDefinition.Kind;
import io.shardgate.type.DataType;
import java.time.ZoneId;
import java.util.Optional;

/**
 * A row of {@code system.columns}.
 *
 * @param expression what follows the keyword of its kind, or an empty string
 * @param isVolatile whether the expression itself calls a function that may give another value the next time
 */
public record ServerColumn(String name, String type, Kind kind, String expression, boolean isVolatile) {
    public boolean hasExpression() {
        return !expression.isEmpty();
    }

    /** Whether a producer can give it a value. */
    public boolean isInsertable() {
        return kind == Kind.DEFAULT || kind == Kind.EPHEMERAL;
    }

    /** The type of its values. It is empty if the gateway cannot read them, or cannot write them as ClickHouse does. */
    public Optional<DataType> dataType(ZoneId serverZone) {
        return ServerTypes.parse(type, serverZone);
    }
}
