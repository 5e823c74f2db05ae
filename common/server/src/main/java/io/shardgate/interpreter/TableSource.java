package io.shardgate.interpreter;

import io.shardgate.query.context.Relation;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import io.shardgate.settings.Settings;
import java.util.function.Consumer;

/** Where an app finds a table's rows. */
public interface TableSource {
    /** @param onClose takes what must be done when the query is over */
    Relation open(Table table, Schema schema, Settings settings, Consumer<Runnable> onClose);
}
