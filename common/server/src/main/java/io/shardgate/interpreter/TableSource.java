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
}
