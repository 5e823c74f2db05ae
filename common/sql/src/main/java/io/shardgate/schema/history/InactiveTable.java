package io.shardgate.schema.history;

import io.shardgate.sql.ast.TableName;
import java.util.UUID;

/**
 * A table that is detached or dropped. No statement finds it, but the nodes keep its parts and block IDs.
 *
 * @param definition the table as {@code SchemaCodec} encodes it. It is compiled only when it is needed again.
 * @param droppedIn the version of the schema that dropped it, or 0 if it is detached
 * @param droppedAtMillis the cluster's time of the drop. It is 0 until the schema is stored.
 */
public record InactiveTable(
        UUID id,
        TableName name,
        String engine,
        String definition,
        NameHistory names,
        long droppedIn,
        long droppedAtMillis) {
    public InactiveTable dropped(long version, long millis) {
        return new InactiveTable(id, name, engine, definition, names, version, millis);
    }
}
