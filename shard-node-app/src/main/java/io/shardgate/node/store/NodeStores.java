package io.shardgate.node.store;

import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import java.util.List;

/** A node's two table stores: one for the Replicated tables, and one for all others. */
public record NodeStores(TableStore replicated, TableStore nonReplicated) {
    public TableStore of(LocalTable table, Schema schema) {
        return schema.isReplicated(table) ? replicated : nonReplicated;
    }

    public List<TableStore> both() {
        return List.of(replicated, nonReplicated);
    }
}
