package io.shardgate.schema.ddl;

import io.shardgate.concurrent.TimeAndRandom;
import io.shardgate.error.ErrorCode;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.ast.StorageDefinition;
import io.shardgate.sql.ast.TableName;
import io.shardgate.type.Field;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The changes of the schema that make up {@code CREATE TABLE … AS SELECT}. The rows go into a <i>staging</i> table under
 * another name. Parts belong to a table's ID, so the real table is then created with that ID, and appears with all its
 * rows at once. Until then a table that it replaces is untouched, and the query may read it.
 */
public final class TableFromQuery {
    private static final String STAGING_PREFIX = "_tmp_create_";

    private TableFromQuery() {}

    /** Returns the plain statement, with the result's columns if it declares none. */
    public static Statement.CreateTable declared(
            Statement.CreateTableAsSelect statement, List<Field> result, Schema schema, String database) {
        Statement.CreateTable create = statement.create();
        return create.columns().isEmpty()
                ? create.withColumns(InferredColumns.of(statement.select(), result, schema, database))
                : create;
    }

    /** Returns the statement that creates a staging table for this one. */
    public static Statement.CreateTable staging(Statement.CreateTable create) {
        StorageDefinition storage = create.storage();
        if (storage != null && storage.engine().startsWith("Replicated")) {
            // The ZooKeeper path may be that of the table which is being replaced.
            storage = storage.withArguments(storage.arguments().stream()
                    .dropWhile(Expression.StringLiteral.class::isInstance)
                    .toList());
        }
        String name =
                STAGING_PREFIX + TimeAndRandom.current().newId().toString().replace("-", "");
        return new Statement.CreateTable(
                new TableName(create.table().database(), name),
                Statement.CreateMode.CREATE,
                create.cluster(),
                create.columns(),
                create.elements(),
                create.like(),
                storage,
                create.comment());
    }

    /**
     * Gives a new table the rows of its staging table, and removes that.
     *
     * @param created the version of the schema, not yet stored, that creates the table
     * @param filled the staging table as it was when it got its rows
     */
    public static Schema handOver(Schema created, Table filled, TableName name) {
        Map<TableName, Table> tables = new HashMap<>(created.tables());
        Table staging = tables.remove(filled.name());
        if (staging == null || !staging.definition().equals(filled.definition())) {
            throw ErrorCode.UNKNOWN_TABLE.exception("The table " + filled.name() + ", which held the rows for " + name
                    + ", was changed or dropped meanwhile");
        }
        tables.put(name, Table.of(created.table(name).definition().withId(filled.id())));
        return created.withTables(tables);
    }
}
