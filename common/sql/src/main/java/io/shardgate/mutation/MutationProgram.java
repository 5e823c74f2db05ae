package io.shardgate.mutation;

import static java.util.stream.Collectors.toSet;

import io.shardgate.block.Block;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.engine.TableEngine;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.MutationCommand;
import io.shardgate.type.Field;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** A mutation, compiled for its table as that is now. Its commands apply one after the other. It is not thread-safe. */
public final class MutationProgram {
    private final LocalTable table;
    private final KeyColumns keys;
    private final boolean onlyDeletes;
    private final List<MutationStep> steps;
    private final Map<RowFilter, RowFilter> filtersOnKeys = new HashMap<>();

    /** Throws if the table does not allow a command. */
    public MutationProgram(BoundMutation mutation, LocalTable table) {
        this.table = table;
        keys = new KeyColumns(table);
        onlyDeletes = mutation.commands().stream().allMatch(MutationCommand.Delete.class::isInstance);
        StepCompiler compiler = new StepCompiler(mutation, table);
        steps = mutation.commands().stream().map(compiler::compile).toList();
    }

    /** Throws if the table does not allow one of the commands. */
    public static void check(BoundMutation mutation, LocalTable table) {
        mutation.commands().forEach(new StepCompiler(mutation, table)::compile);
    }

    /**
     * Returns the filters for a part. The mutation changes it only if one of them selects a row.
     *
     * @param stored those of the table's columns that the part stores
     */
    public List<RowFilter> filters(String partition, List<Field> stored) {
        return stepsIn(partition)
                .filter(step -> step.appliesTo().test(stored))
                .map(MutationStep::filter)
                .toList();
    }

    /** Returns the time of the TTL, if that is the first command for the partition. */
    public Optional<Instant> firstExpiresAt(String partition) {
        return stepsIn(partition)
                .findFirst()
                .flatMap(step -> step.filter().expiryTime())
                .filter(time -> !table.ttl().isEmpty());
    }

    /** Whether any command applies to the partition. */
    public boolean covers(String partition) {
        return stepsIn(partition).findAny().isPresent();
    }

    /**
     * Returns the filters that say whether a partition must be merged first, which it must if one of them selects a row
     * of any part. Otherwise the result would depend on the merges: deleting the latest version of a key would bring back
     * an older one, and a sum could match although none of its terms does.
     */
    public List<RowFilter> filtersForMerging(String partition) {
        if (stepsIn(partition).noneMatch(MutationStep::isOrderedWithMerges)) {
            return List.of();
        }
        return stepsIn(partition).map(this::filterOfUnmergedRows).toList();
    }

    /** Whether a DELETE or an UPDATE is exact only where all the rows of a key can be merged first. */
    public boolean needsWholeKeys() {
        return steps.stream()
                .anyMatch(step ->
                        step.isOrderedWithMerges() && step.filter().expiryTime().isEmpty());
    }

    /** Returns a condition on the table's columns. The mutation ignores a part in which no row meets it. */
    public Expression necessaryCondition() {
        List<Expression> alternatives = steps.stream()
                .map(step -> filterOfUnmergedRows(step).necessaryCondition(table))
                .toList();
        return alternatives.size() == 1 ? alternatives.get(0) : new Expression.Call("or", alternatives);
    }

    /** Whether a merge may change a rewritten part even on its own, as it does when a sum has become zero. */
    public boolean undoesMerges() {
        return table.engine().family() == TableEngine.Family.SUMMING && !onlyDeletes;
    }

    /** Returns the columns that the commands read and that the table has lost since the statement ran. */
    public List<Field> droppedInputs() {
        Set<Integer> present = table.columns().fields().stream().map(Field::id).collect(toSet());
        return steps.stream()
                .flatMap(step -> Stream.concat(
                        step.filter().columns().stream(),
                        step.values().stream().flatMap(value -> value.columns().stream())))
                .filter(column -> !present.contains(column.id()))
                .distinct()
                .toList();
    }

    /** @param rows they have the table's columns, followed by the {@link #droppedInputs}, and so has the result */
    public Block apply(Block rows, String partition) {
        Block result = rows;
        for (MutationStep step : stepsIn(partition).toList()) {
            result = step.apply(result, partition);
        }
        return result;
    }

    /** Where merges compute new values, only the key tells whether a row will be selected once it has been merged. */
    private RowFilter filterOfUnmergedRows(MutationStep step) {
        return keys.engineCombinesRows()
                ? filtersOnKeys.computeIfAbsent(step.filter(), filter -> filter.onColumns(keys.sameInMergedRows()))
                : step.filter();
    }

    private Stream<MutationStep> stepsIn(String partition) {
        return steps.stream().filter(step -> step.covers(partition));
    }
}
