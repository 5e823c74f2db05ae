package io.shardgate.interpreter;

import io.shardgate.query.context.Relation;
import java.util.List;
import java.util.Optional;

/** A bean that contributes tables to the database {@code system}. */
public interface SystemTableProvider {
    List<SystemTable> tables();

    /**
     * Opens one of its tables, if that is open to every user and decides by itself which rows each may see. Such a table
     * needs no permission, and {@link #tables} only lists its columns.
     */
    default Optional<Relation> open(String table, Session session) {
        return Optional.empty();
    }
}
