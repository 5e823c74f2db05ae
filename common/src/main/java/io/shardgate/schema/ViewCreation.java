package io.shardgate.schema;

import io.shardgate.data.Field;
import io.shardgate.error.ErrorCode;
import io.shardgate.function.Casts;
import io.shardgate.sql.ColumnDefinition;
import io.shardgate.sql.Statement;
import io.shardgate.sql.Storage;
import io.shardgate.work.Surroundings;
import java.util.ArrayList;
import java.util.List;

/** Turns {@code CREATE MATERIALIZED VIEW} into a definition. */
final class ViewCreation {
    private ViewCreation() {}

    static TableDefinition of(
            Statement.CreateView create, Schema schema, String database, SchemaChange.Describer describer) {
        View view = View.of(create.view().inDatabase(database), create.target(), create.select(), database);
        List<Field> result = describer.describe(
                view.select(), schema.table(view.source()).columns().fields());
        Storage storage = create.target() == null ? create.storage() : ViewWithTarget.STORAGE;
        if (storage == null) {
            throw ErrorCode.INCORRECT_QUERY.exception(
                    "The materialized view " + view.name() + " needs TO or an ENGINE");
        }
        List<ColumnDefinition> columns;
        if (create.target() != null) {
            columns = fed(schema.table(view.target()).definition().columns(), result, view).stream()
                    .map(ColumnDefinition::of)
                    .toList();
        } else {
            columns = create.columns().isEmpty()
                    ? result.stream().map(ColumnDefinition::of).toList()
                    : create.columns();
            fed(columns, result, view);
        }
        return new TableDefinition(
                Surroundings.current().newId(),
                view.name(),
                columns,
                List.of(),
                storage,
                "",
                TableHistory.beginningAfter(schema),
                view);
    }

    /** The target's fields that the query gives, matched by name as in ClickHouse. */
    private static List<Field> fed(List<ColumnDefinition> target, List<Field> result, View view) {
        List<Field> fed = new ArrayList<>();
        for (Field field : result) {
            target.stream().filter(column -> column.name().equals(field.name())).forEach(column -> {
                Casts.check(field.type().base(), column.type().base());
                fed.add(column.field());
            });
        }
        if (fed.isEmpty()) {
            throw ErrorCode.NO_SUCH_COLUMN_IN_TABLE.exception("The query of " + view.name() + " gives the columns "
                    + result.stream().map(Field::name).toList() + ", and " + view.target()
                    + " has none of them. Name them with AS");
        }
        return fed;
    }
}
