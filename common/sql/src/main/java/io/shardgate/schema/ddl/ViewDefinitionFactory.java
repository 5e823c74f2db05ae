package io.shardgate.schema.ddl;

import static java.util.stream.Collectors.toSet;

import io.shardgate.concurrent.TimeAndRandom;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.cast.InsertCast;
import io.shardgate.schema.DistributedViewEnds;
import io.shardgate.schema.MaterializedView;
import io.shardgate.schema.OrdinaryView;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import io.shardgate.schema.TableDefinition;
import io.shardgate.schema.TableHistory;
import io.shardgate.schema.ViewWithTarget;
import io.shardgate.schema.alter.ColumnRevisions;
import io.shardgate.schema.column.ColumnExpressions;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.sql.ast.QueryRewriter;
import io.shardgate.sql.ast.Select;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.ast.StorageDefinition;
import io.shardgate.sql.ast.TableName;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Builds the {@link TableDefinition} for a statement that creates a view. */
final class ViewDefinitionFactory {
    private static final Set<String> CURRENT_DATABASE = Set.of("currentdatabase", "current_database", "database");

    private ViewDefinitionFactory() {}

    static TableDefinition of(
            Statement.CreateView create, Schema schema, String database, SchemaChange.QueryDescriber describer) {
        TableName name = create.view().inDatabase(database);
        if (create.populate() && create.target() != null) {
            throw ErrorCode.SYNTAX_ERROR.exception("The materialized view " + name
                    + " cannot have both TO and POPULATE. Give it an ENGINE, or fill its target with INSERT … SELECT");
        }
        StorageDefinition storage = create.target() == null ? create.storage() : ViewWithTarget.STORAGE;
        if (storage == null) {
            throw ErrorCode.INCORRECT_QUERY.exception("The materialized view " + name + " needs TO or an ENGINE");
        }
        MaterializedView view = MaterializedView.of(
                name, create.target(), bound(create.select(), database), create.populate(), database);
        checkReadsOnlyInsertedRows(view, schema);
        DistributedViewEnds.checkNew(view, schema);
        List<Field> result = describer.describe(view.select(), schema);
        List<ColumnDefinition> columns;
        if (create.target() != null) {
            columns = columnsIn(schema.table(view.target()), result, view);
        } else {
            columns = create.columns().isEmpty()
                    ? InferredColumns.of(view.select(), result, schema, database)
                    : ColumnExpressions.withInferredTypes(create.columns());
            matched(columns, result, view);
        }
        return new TableDefinition(
                TimeAndRandom.current().newId(),
                name,
                columns,
                create.target() == null ? create.elements() : List.of(),
                storage,
                create.comment(),
                TableHistory.ofNewTable(schema, columns),
                view);
    }

    static TableDefinition of(
            Statement.CreateOrdinaryView create,
            Schema schema,
            String database,
            SchemaChange.QueryDescriber describer) {
        TableName name = create.view().inDatabase(database);
        Select select = bound(create.select(), database);
        List<Field> result = describer.describe(select, schema);
        List<ColumnDefinition> columns = create.columns();
        if (columns.isEmpty()) {
            columns = InferredColumns.of(select, result, schema, database);
        } else if (columns.stream().allMatch(column -> column.type().equals(ColumnDefinition.UNTYPED))) {
            select = renamed(select, result, columns, name);
            columns = InferredColumns.of(select, describer.describe(select, schema), schema, database);
        } else {
            columns.forEach(column -> checkGiven(column, result, name));
        }
        return new TableDefinition(
                TimeAndRandom.current().newId(),
                name,
                columns,
                List.of(),
                OrdinaryView.storageFor(select),
                create.comment(),
                TableHistory.ofNewTable(schema, columns),
                null);
    }

    /** Gives a materialized view another query. Its target and the rows in that stay as they are. */
    static TableDefinition withQuery(
            TableDefinition old, Select select, Schema schema, String database, SchemaChange.QueryDescriber describer) {
        MaterializedView former = old.view();
        if (former == null) {
            throw ErrorCode.NOT_IMPLEMENTED.exception(
                    old.name() + " is no materialized view, so it has no query to modify");
        }
        MaterializedView view =
                MaterializedView.of(old.name(), former.target(), bound(select, database), false, database);
        checkReadsOnlyInsertedRows(view, schema);
        DistributedViewEnds.checkNew(view, schema);
        if (former.populates() && view.source().equals(former.source())) {
            // A shard may still have to give the view its older rows.
            view = MaterializedView.of(old.name(), former.target(), view.select(), true, database);
        }
        List<Field> result = describer.describe(view.select(), schema);
        if (!old.storage().equals(ViewWithTarget.STORAGE)) {
            schema.table(old.name()).columns().checkHasAll(result, old.name());
            matched(old.columns(), result, view);
            return old.withView(view);
        }
        List<ColumnDefinition> columns = columnsIn(schema.table(view.target()), result, view);
        Map<String, Integer> keptIds = new HashMap<>(old.history().columnIds().byName());
        keptIds.keySet().retainAll(columns.stream().map(ColumnDefinition::name).collect(toSet()));
        TableDefinition altered =
                old.withView(view).withDeclarations(columns, old.elements(), old.storage(), old.comment());
        return altered.withHistory(ColumnRevisions.record(old, altered, keptIds, schema.version() + 1));
    }

    /** As in ClickHouse, a view's {@code currentDatabase()} is that of the session which creates it. */
    private static Select bound(Select select, String database) {
        UnaryOperator<Expression> bind = node -> node instanceof Expression.Call call
                        && call.arguments().isEmpty()
                        && CURRENT_DATABASE.contains(call.function().toLowerCase(Locale.ROOT))
                ? new Expression.StringLiteral(database)
                : node;
        return new QueryRewriter(UnaryOperator.identity(), bind).rewrite(QueryRewriter.inDatabase(select, database));
    }

    private static void checkReadsOnlyInsertedRows(MaterializedView view, Schema schema) {
        if (QueryRewriter.tablesIn(view.select()).stream().anyMatch(Select.FromTable::isFinal)) {
            throw ErrorCode.ILLEGAL_FINAL.exception("The materialized view " + view.name()
                    + " sees only the rows of one insert, so it cannot use FINAL");
        }
        List<Expression> nodes = QueryRewriter.expressionsIn(view.select());
        Set<String> virtual = new HashSet<>(List.of("_partition_id", "_weights_epoch"));
        schema.table(view.source()).definition().columns().forEach(column -> virtual.remove(column.name()));
        nodes.stream()
                .flatMap(node ->
                        node instanceof Expression.Aliased aliased ? Stream.of(aliased.alias()) : Stream.empty())
                .forEach(virtual::remove);
        virtual.add("_shard_num");
        nodes.stream()
                .flatMap(node -> node instanceof Identifier column ? column.parts().stream() : Stream.empty())
                .filter(virtual::contains)
                .findFirst()
                .ifPresent(name -> {
                    throw ErrorCode.UNKNOWN_IDENTIFIER.exception("The materialized view " + view.name() + " cannot use "
                            + name + ", which inserted rows do not have");
                });
    }

    /** The columns that a view with TO shows of its target. */
    private static List<ColumnDefinition> columnsIn(Table target, List<Field> result, MaterializedView view) {
        List<ColumnDefinition> stored = matched(target.definition().columns(), result, view).stream()
                .filter(ColumnDefinition::isStored)
                .toList();
        // A view that fills only EPHEMERAL columns shows what the target makes of them.
        return (stored.isEmpty() ? target.columns().storedDefinitions() : stored)
                .stream()
                        .map(column ->
                                ColumnDefinition.of(column.field()).withSimpleAggregate(column.simpleAggregate()))
                        .toList();
    }

    /** The target's columns that the query fills, matched by name as in ClickHouse. Throws if there is none. */
    private static List<ColumnDefinition> matched(
            List<ColumnDefinition> target, List<Field> result, MaterializedView view) {
        Set<ColumnDefinition> matched = new LinkedHashSet<>();
        for (Field field : result) {
            for (ColumnDefinition column : target) {
                if (column.name().equals(field.name())
                        && column.kind() != ColumnDefinition.Kind.ALIAS
                        && matched.add(column)) {
                    checkCast(field, column, view.name());
                }
            }
        }
        if (matched.isEmpty()) {
            throw ErrorCode.NO_SUCH_COLUMN_IN_TABLE.exception("The query of " + view.name() + " gives the columns "
                    + result.stream().map(Field::name).toList() + ", and " + view.target()
                    + " has none of them. Name them with AS");
        }
        return List.copyOf(matched);
    }

    private static void checkGiven(ColumnDefinition column, List<Field> result, TableName view) {
        if (!column.keyword().isEmpty() || column.type().equals(ColumnDefinition.UNTYPED)) {
            throw ErrorCode.INCORRECT_QUERY.exception("The view " + view + " cannot have the column "
                    + SqlPrinter.print(column) + ". List only names, or a name and a type for every column");
        }
        Field given = result.stream()
                .filter(field -> field.name().equals(column.name()))
                .findFirst()
                .orElseThrow(() -> ErrorCode.UNKNOWN_IDENTIFIER.exception("The view " + view + " lists the column "
                        + column.name() + ", and its query gives "
                        + result.stream().map(Field::name).toList() + ". Name it with AS"));
        checkCast(given, column, view);
    }

    private static void checkCast(Field given, ColumnDefinition column, TableName view) {
        try {
            InsertCast.checkPossible(given.type().baseType(), column.type().baseType());
        } catch (ShardgateException impossible) {
            throw impossible.withMessage(
                    "Column " + column.name() + " of the view " + view + ": " + impossible.message());
        }
    }

    /** Gives the query's columns other names, by their positions. */
    private static Select renamed(Select select, List<Field> result, List<ColumnDefinition> names, TableName view) {
        if (names.size() != result.size()) {
            throw ErrorCode.BAD_ARGUMENTS.exception(
                    "The view " + view + " lists " + names.size() + " columns, and its query gives " + result.size());
        }
        if (result.stream().map(Field::name).collect(toSet()).size() < result.size()) {
            throw ErrorCode.ILLEGAL_COLUMN.exception(
                    "The query of " + view + " gives two columns of the same name. Name them with AS");
        }
        // The columns are qualified, because a new name may be the old name of another column.
        String alias = "query";
        List<Expression> items = new ArrayList<>();
        for (int i = 0; i < names.size(); i++) {
            items.add(new Expression.Aliased(
                    new Identifier(List.of(alias, result.get(i).name())),
                    names.get(i).name()));
        }
        return new Select(
                List.of(),
                false,
                items,
                new Select.FromSubquery(select, alias),
                null,
                List.of(),
                null,
                List.of(),
                null,
                OptionalLong.empty(),
                0);
    }
}
