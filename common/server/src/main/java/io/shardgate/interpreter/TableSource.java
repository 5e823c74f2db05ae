package io.shardgate.interpreter;

import io.shardgate.query.context.Relation;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import io.shardgate.settings.Settings;
import java.util.function.Consumer;

/** Opens a table for a query. A node reads its own parts, and a gateway reads from the shards. */
public interface TableSource {
    /** @param onClose collects the actions, such as releasing parts, that must run when the query has ended */
    Relation open(Table table, Schema schema, Settings settings, Consumer<Runnable> onClose);

    /** Opens the table for a client's query. A source that asks other processes tells them whose query it is. */
    default Relation open(Table table, Schema schema, Session session, Consumer<Runnable> onClose) {
        return open(table, schema, session.settings(), onClose);
    }
}
