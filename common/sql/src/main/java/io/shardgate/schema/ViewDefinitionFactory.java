package io.shardgate.schema;

import io.shardgate.concurrent.TimeAndRandom;
import io.shardgate.error.ErrorCode;
import io.shardgate.function.cast.InsertCast;
import io.shardgate.schema.column.ColumnExpressions;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.ast.StorageDefinition;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.List;

/** Builds the {@link TableDefinition} for a {@code CREATE MATERIALIZED VIEW} statement. */
final class ViewDefinitionFactory {
    private ViewDefinitionFactory() {}

    static TableDefinition of(
            Statement.CreateView create, Schema schema, String database, SchemaChange.QueryDescriber describer) {
        MaterializedView view =
                MaterializedView.of(create.view().inDatabase(database), create.target(), create.select(), database);
        List<Field> result = describer.describe(
                view.select(), schema.table(view.source()).columns().fields());
        StorageDefinition storage = create.target() == null ? create.storage() : ViewWithTarget.STORAGE;
        if (storage == null) {
            throw ErrorCode.INCORRECT_QUERY.exception(
                    "The materialized view " + view.name() + " needs TO or an ENGINE");
        }
        List<ColumnDefinition> columns;
        if (create.target() != null) {
            columns = matched(schema.table(view.target()).definition().columns(), result, view);
        } else {
            columns = create.columns().isEmpty()
                    ? InferredColumns.of(
                            view.select(),
                            result,
                            schema.table(view.source()).definition().columns())
                    : ColumnExpressions.withInferredTypes(create.columns());
            matched(columns, result, view);
        }
        return new TableDefinition(
                TimeAndRandom.current().newId(),
                view.name(),
                columns,
                create.target() == null ? create.elements() : List.of(),
                storage,
                create.comment(),
                TableHistory.ofNewTable(schema, columns),
                view);
    }

    /** The target's columns that the query fills, matched by name as in ClickHouse. Throws if there is none. */
    private static List<ColumnDefinition> matched(
            List<ColumnDefinition> target, List<Field> result, MaterializedView view) {
        List<ColumnDefinition> matched = new ArrayList<>();
        for (Field field : result) {
            target.stream().filter(column -> column.name().equals(field.name())).forEach(column -> {
                InsertCast.checkPossible(field.type().baseType(), column.type().baseType());
                matched.add(ColumnDefinition.of(column.field()).withSimpleAggregate(column.simpleAggregate()));
            });
        }
        if (matched.isEmpty()) {
            throw ErrorCode.NO_SUCH_COLUMN_IN_TABLE.exception("The query of " + view.name() + " gives the columns "
                    + result.stream().map(Field::name).toList() + ", and " + view.target()
                    + " has none of them. Name them with AS");
        }
        return matched;
    }
}
