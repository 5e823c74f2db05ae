package io.shardgate.schema.ddl;

import static java.util.Objects.requireNonNull;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.cast.InsertCast;
import io.shardgate.schema.MaterializedView;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import io.shardgate.schema.TableDefinition;
import io.shardgate.schema.ViewWithTarget;
import io.shardgate.schema.alter.ColumnRename;
import io.shardgate.schema.alter.ColumnRevisions;
import io.shardgate.schema.column.ColumnIds;
import io.shardgate.schema.column.RenamedColumns;
import io.shardgate.schema.column.TableColumns;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.QueryRewriter;
import io.shardgate.sql.ast.Select;
import io.shardgate.sql.ast.TableName;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * Keeps the materialized views that read or write a table working across a change of its columns. A view that fails
 * would refuse rows that have been acknowledged, so an ALTER that would break one is refused.
 */
record DependentViews(Schema before, Schema after, TableName table, SchemaChange.QueryDescriber describer) {
    /** Returns the definitions of those views that must change with the table. */
    List<TableDefinition> follow(List<ColumnRename> renames) {
        List<TableDefinition> changed = new ArrayList<>();
        for (Table each : after.all(Table.class)) {
            TableDefinition definition = each.definition();
            MaterializedView view = definition.view();
            if (view == null) {
                continue;
            }
            boolean reads = after.localNameOf(view.source()).equals(table);
            if (reads) {
                definition = definition.withView(renamedIn(view, renames));
            }
            if (each instanceof ViewWithTarget && view.target().equals(table)) {
                definition = withColumnsOfTarget(definition);
            }
            if (reads || after.localNameOf(view.target()).equals(table)) {
                check(view, requireNonNull(definition.view()), reads && !renames.isEmpty());
            }
            if (!definition.equals(each.definition())) {
                changed.add(definition);
            }
        }
        return changed;
    }

    private MaterializedView renamedIn(MaterializedView view, List<ColumnRename> renames) {
        Select select = view.select();
        for (ColumnRename rename : renames) {
            select = rename.apply(select)
                    .orElseThrow(
                            () -> broken(view, "Its query cannot be rewritten for the new name of " + rename.from()));
        }
        return MaterializedView.of(
                view.name(),
                view.target(),
                select,
                view.populates(),
                view.name().database());
    }

    /** A view with TO shows the columns that it fills, as its target has them. */
    private TableDefinition withColumnsOfTarget(TableDefinition view) {
        ColumnIds former = before.table(table).columns().ids();
        TableColumns target = after.table(table).columns();
        List<ColumnDefinition> columns = new ArrayList<>();
        Map<String, Integer> keptIds = new HashMap<>();
        for (ColumnDefinition column : view.columns()) {
            target.findStored(former.byName().getOrDefault(column.name(), Field.NO_ID))
                    .ifPresent(field -> {
                        ColumnDefinition declared = target.storedDefinitions().get(target.positionOf(field.name()));
                        columns.add(
                                ColumnDefinition.of(declared.field()).withSimpleAggregate(declared.simpleAggregate()));
                        keptIds.put(field.name(), view.history().columnIds().idOf(column.name()));
                    });
        }
        if (columns.isEmpty()) {
            throw broken(requireNonNull(view.view()), "It would fill no column");
        }
        TableDefinition altered = view.withDeclarations(columns, view.elements(), view.storage(), view.comment());
        return altered.withHistory(ColumnRevisions.record(view, altered, keptIds, after.version()));
    }

    /** @param mustFillTheSame whether a column of the source has been renamed, which must not change the target */
    private void check(MaterializedView old, MaterializedView view, boolean mustFillTheSame) {
        Set<Integer> filledBefore;
        try {
            filledBefore = filledBy(old, before);
        } catch (ShardgateException brokenAlready) {
            return;
        }
        Set<Integer> filled;
        try {
            filled = filledBy(view, after);
        } catch (ShardgateException failure) {
            throw broken(view, failure.message());
        }
        if (mustFillTheSame && !filled.equals(filledBefore)) {
            throw broken(view, "It would fill other columns of " + view.target());
        }
    }

    /** The IDs of the target's columns that the view fills. It runs on the shards, so it reads a local table. */
    private Set<Integer> filledBy(MaterializedView view, Schema schema) {
        UnaryOperator<Select.From> toLocal = from -> from instanceof Select.FromTable read
                ? new Select.FromTable(
                        schema.localNameOf(read.name()),
                        read.alias().isEmpty() ? read.name().table() : read.alias(),
                        read.isFinal())
                : from;
        List<Field> result =
                describer.describe(new QueryRewriter(toLocal, UnaryOperator.identity()).rewrite(view.select()), schema);
        List<Optional<Field>> targets =
                RenamedColumns.targetsOf(result, schema.storageOf(view.name()).columns());
        Set<Integer> filled = new HashSet<>();
        for (int i = 0; i < result.size(); i++) {
            if (targets.get(i).isPresent()) {
                InsertCast.checkPossible(
                        result.get(i).type().baseType(),
                        targets.get(i).get().type().baseType());
                filled.add(targets.get(i).get().id());
            }
        }
        return filled;
    }

    private ShardgateException broken(MaterializedView view, String reason) {
        return ErrorCode.ALTER_OF_COLUMN_IS_FORBIDDEN.exception("This change of " + table
                + " would break the materialized view " + view.name() + ". " + reason
                + ". Change the view first, with ALTER TABLE … MODIFY QUERY");
    }
}
