package io.shardgate.mutation;

import io.shardgate.block.ColumnInterleaver;
import io.shardgate.error.ErrorCode;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.column.TableColumns;
import io.shardgate.schema.column.TableColumns.ColumnDefault;
import io.shardgate.schema.ttl.TableTtl;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.MutationCommand;
import io.shardgate.sql.ast.PartitionSelector;
import io.shardgate.type.Field;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Checks and compiles the commands of one mutation. A column that has been dropped since the statement is skipped. */
final class StepCompiler {
    private final BoundMutation mutation;
    private final LocalTable table;
    private final TableColumns columns;
    private final KeyColumns keys;

    StepCompiler(BoundMutation mutation, LocalTable table) {
        this.mutation = mutation;
        this.table = table;
        columns = table.columns();
        keys = new KeyColumns(table);
    }

    MutationStep compile(MutationCommand command) {
        if (command instanceof MutationCommand.Delete delete) {
            return delete(delete);
        }
        if (command instanceof MutationCommand.Update update) {
            return update(update);
        }
        if (command instanceof MutationCommand.ClearColumn clear) {
            return clear(clear);
        }
        if (command instanceof MutationCommand.MaterializeColumn materialize) {
            return materialize(materialize);
        }
        return materializeTtl(command.partition());
    }

    /** It applies the TTL that the table has now, so that one which has been lengthened since deletes no more. */
    private MutationStep materializeTtl(PartitionSelector partition) {
        TableTtl ttl = table.ttl();
        boolean expiresWholeKeys = keys.sameInMergedRows()
                .containsAll(ttl.inputs().stream()
                        .map(input ->
                                columns.fields().get(columns.positionOf(input)).id())
                        .toList());
        return new MutationStep(
                partition,
                RowFilter.forTtl(mutation),
                stored -> !ttl.isEmpty(),
                List.of(),
                !ttl.isEmpty() && (keys.engineChoosesRows() || keys.engineCombinesRows()) && !expiresWholeKeys,
                (rows, selected, partitionId) -> ttl.expire(rows, mutation.now()));
    }

    private MutationStep delete(MutationCommand.Delete delete) {
        RowFilter filter = new RowFilter(delete.where(), mutation);
        boolean deletesWholeKeys = keys.sameInMergedRows()
                .containsAll(filter.columns().stream().map(Field::id).toList());
        return new MutationStep(
                delete.partition(),
                filter,
                stored -> true,
                List.of(),
                (keys.engineChoosesRows() || keys.engineCombinesRows()) && !deletesWholeKeys,
                (rows, selected, partition) -> {
                    int[] kept = ColumnInterleaver.complement(selected, rows.rows());
                    return rows.gather(kept, 0, kept.length);
                });
    }

    private MutationStep update(MutationCommand.Update update) {
        Map<Field, RowExpression> values = new LinkedHashMap<>();
        Set<String> named = new HashSet<>();
        for (MutationCommand.Assignment assignment : update.assignments()) {
            Field column = boundColumn(assignment.column());
            if (!named.add(column.name())) {
                throw ErrorCode.MULTIPLE_ASSIGNMENTS_TO_COLUMN.exception(
                        "UPDATE sets column " + column.name() + " twice");
            }
            present(column).ifPresent(target -> {
                checkUpdatable(target.name());
                if (assignment.value() instanceof Expression.NullLiteral
                        && !column.type().isNullable()) {
                    throw ErrorCode.CANNOT_CONVERT_TYPE.exception(
                            "Column " + column.name() + " is not Nullable, so it cannot be set to NULL");
                }
                RowExpression value =
                        new RowExpression(new Expression.Cast(assignment.value(), column.type()), mutation);
                value.checkIfConstant();
                values.put(target, value);
            });
        }
        Set<String> dependents =
                dependentsOf(values.keySet().stream().map(Field::name).toList());
        return new MutationStep(
                update.partition(),
                new RowFilter(update.where(), mutation, ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT),
                stored -> !values.isEmpty(),
                List.copyOf(values.values()),
                keys.engineCombinesRows(),
                new ColumnChange(columns, values, dependents, mutation.now()));
    }

    private void checkUpdatable(String column) {
        if (keys.isKey(column)) {
            throw ErrorCode.CANNOT_UPDATE_COLUMN.exception("Column " + column + " is a key column of " + table.name()
                    + " and cannot be updated. Insert the changed rows, and delete the old ones");
        }
        if (defaultOf(column).filter(ColumnDefault::materialized).isPresent()) {
            throw ErrorCode.CANNOT_UPDATE_COLUMN.exception(
                    "Column " + column + " is MATERIALIZED and cannot be updated. Update the columns that it reads");
        }
    }

    /** As in ClickHouse, a cleared column gets its default expression's value. */
    private MutationStep clear(MutationCommand.ClearColumn clear) {
        List<String> cleared = mutation.columns().stream()
                .filter(clear::names)
                .flatMap(column -> present(column).stream())
                .map(Field::name)
                .toList();
        for (String column : cleared) {
            if (keys.isKey(column)
                    || (keys.engineChoosesRows() && table.engine().columns().contains(column))) {
                throw ErrorCode.ALTER_OF_COLUMN_IS_FORBIDDEN.exception(
                        "Column " + column + " is a key column of " + table.name() + " and cannot be cleared");
            }
        }
        Set<String> recomputed = new HashSet<>(cleared);
        recomputed.addAll(dependentsOf(cleared));
        return recomputing(clear, recomputed, stored -> !cleared.isEmpty());
    }

    /** As in ClickHouse, a MATERIALIZED column is computed again, and a DEFAULT one only where it is not stored. */
    private MutationStep materialize(MutationCommand.MaterializeColumn materialize) {
        Field column = present(boundColumn(materialize.column())).orElse(null);
        if (column == null) {
            return recomputing(materialize, Set.of(), stored -> false);
        }
        if (keys.isKey(column.name())) {
            throw ErrorCode.CANNOT_UPDATE_COLUMN.exception(
                    "Column " + column.name() + " is a key column of " + table.name() + " and cannot be materialized");
        }
        ColumnDefault expression = defaultOf(column.name())
                .orElseThrow(() -> ErrorCode.BAD_ARGUMENTS.exception(
                        "Column " + column.name() + " has no DEFAULT or MATERIALIZED expression to materialize"));
        if (!expression.materialized()) {
            return recomputing(materialize, Set.of(), stored -> !stored.contains(column));
        }
        if (!canRecompute(expression)) {
            throw ErrorCode.BAD_ARGUMENTS.exception("Column " + column.name()
                    + " cannot be materialized, because its expression reads values that are not stored");
        }
        return recomputing(materialize, Set.of(column.name()), stored -> true);
    }

    private MutationStep recomputing(MutationCommand command, Set<String> names, Predicate<List<Field>> appliesTo) {
        return new MutationStep(
                command.partition(),
                RowFilter.ofAllRows(mutation),
                appliesTo,
                List.of(),
                false,
                new ColumnChange(columns, Map.of(), names, mutation.now()));
    }

    /** Returns the MATERIALIZED columns that read one of these. As in ClickHouse, those that read them in turn stay. */
    private Set<String> dependentsOf(List<String> changed) {
        Set<String> dependents = new HashSet<>();
        for (ColumnDefault each : columns.defaults()) {
            if (each.materialized()
                    && canRecompute(each)
                    && !Collections.disjoint(each.expression().inputs(), changed)) {
                if (keys.isKey(each.name())) {
                    throw ErrorCode.CANNOT_UPDATE_COLUMN.exception("Changing " + String.join(", ", changed)
                            + " would change " + each.name() + ", which is a key column of " + table.name());
                }
                dependents.add(each.name());
            }
        }
        return dependents;
    }

    private static boolean canRecompute(ColumnDefault column) {
        return !column.usesEphemeral() && !column.usesRecord();
    }

    private Optional<ColumnDefault> defaultOf(String column) {
        return columns.defaults().stream()
                .filter(each -> each.name().equals(column))
                .findFirst();
    }

    private Field boundColumn(String name) {
        return mutation.column(name).orElseThrow(() -> TableColumns.noSuchColumn(name, table.name()));
    }

    private Optional<Field> present(Field bound) {
        return columns.fields().stream()
                .filter(field -> field.id() == bound.id())
                .findFirst();
    }
}
