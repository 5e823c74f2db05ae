package io.shardgate.node.state;

import java.util.UUID;

/** Is told when a part enters or leaves the state, as log entries are applied. */
public interface PartListener {
    void added(Part part);

    void removed(Part part);

    /** The part was staged by a mutation and never became active, so its rows are not the table's. */
    default void discarded(Part part) {
        removed(part);
    }

    /** A mutation is complete. Any removed part with rows from until this time may hold what it deleted or changed. */
    default void mutated(UUID table, long until) {}
}
