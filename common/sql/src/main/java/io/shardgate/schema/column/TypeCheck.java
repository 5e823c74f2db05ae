package io.shardgate.schema.column;

import static java.util.Objects.requireNonNull;

import io.shardgate.block.Block;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ErrorKind;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.eval.EvaluationContext;
import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.UUID;

/**
 * A change of type whose stored values are being checked. While it is in the schema, no value may be stored that the new
 * type does not hold, so a check that has passed stays true. The component names are a stored format.
 *
 * @param owner the data folder of the process that runs the ALTER. If that process dies, any other removes the check.
 * @param since the schema version that began the check
 * @param types the new type of each column, by the column's ID
 * @param forNulls the default of each column that stops being Nullable. It must not fail on any row, or the column could
 *     never be read again.
 */
public record TypeCheck(UUID owner, long since, SortedMap<Integer, String> types, SortedMap<Integer, String> forNulls) {
    /** The names of the columns that the check reads. */
    public Set<String> inputsIn(TableColumns table) {
        Set<String> inputs = new HashSet<>();
        columnsIn(table).forEach(field -> inputs.add(field.name()));
        forNulls.values().forEach(value -> inputs.addAll(compile(value, table).inputs()));
        return inputs;
    }

    private List<Field> columnsIn(TableColumns table) {
        return table.fields().stream()
                .filter(field -> types.containsKey(field.id()))
                .toList();
    }

    /**
     * Throws if a stored value does not fit. ClickHouse reports that as a mutation that cannot finish.
     *
     * @param rows rows that have the {@link #inputsIn inputs}
     * @param place says where the rows are
     */
    public void verify(Block rows, TableColumns table, String place) {
        firstMisfit(rows, table).ifPresent(misfit -> {
            throw ErrorCode.UNFINISHED
                    .exception(misfit.message() + ". The value is in " + place
                            + ". The change is refused. Update or delete such rows first")
                    .withKind(ErrorKind.INVALID);
        });
    }

    /** Throws if a part gets one of the columns from a random default, since the next read may draw a misfit. */
    public void verifyIsRepeatable(PartLayout part, TableColumns table, String place) {
        for (Field field : columnsIn(table)) {
            if (part.isRandom(field.name())) {
                throw ErrorCode.UNFINISHED
                        .exception("Column " + field.name() + " cannot be checked for its new type, because rows in "
                                + place + " get it from a random default each time that they are read. The change is"
                                + " refused. Store the values first, with MATERIALIZE COLUMN")
                        .withKind(ErrorKind.INVALID);
            }
        }
    }

    /** The refusal can pass, since the change may yet fail, and then the rows are fine. */
    void guard(Block rows, TableColumns table) {
        firstMisfit(rows, table).ifPresent(misfit -> {
            throw ErrorCode.TABLE_IS_READ_ONLY.exception(
                    misfit.message() + ". An ALTER is making that change. Try again when it has ended");
        });
    }

    private Optional<ShardgateException> firstMisfit(Block rows, TableColumns table) {
        for (Field field : columnsIn(table)) {
            DataType type = SqlParser.type(requireNonNull(types.get(field.id())));
            try {
                new TypeChange(field.type(), type).apply(rows.column(field.name()));
            } catch (ShardgateException misfit) {
                return Optional.of(misfit.withMessage("Column " + field.name() + " cannot change from " + field.type()
                        + " to " + type + ": " + misfit.message()));
            }
            String replacement = forNulls.get(field.id());
            try {
                if (replacement != null) {
                    compile(replacement, table)
                            .castForInsert(type)
                            .evaluate(rows, EvaluationContext.random(Instant.EPOCH, rows.rows()));
                }
            } catch (ShardgateException failure) {
                return Optional.of(failure.withMessage("Column " + field.name() + " cannot change from " + field.type()
                        + " to " + type + ", because its default fails on a row: " + failure.message()));
            }
        }
        return Optional.empty();
    }

    private static CompiledExpression compile(String expression, TableColumns table) {
        return CompiledExpression.compile(SqlParser.expression(expression), table.fields());
    }
}
