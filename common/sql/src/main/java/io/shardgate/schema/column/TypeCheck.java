package io.shardgate.schema.column;

import static java.util.Objects.requireNonNull;

import io.shardgate.block.Block;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ErrorKind;
import io.shardgate.error.ShardgateException;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.UUID;

/**
 * A change of type whose stored values are being checked. While it is in the schema, no value may be stored that the new
 * type does not hold, so a check that has passed stays true. The component names are a stored format.
 *
 * @param owner the data folder of the process that runs the ALTER. If that process dies, any other removes the check.
 * @param since the schema version that began the check
 * @param types the new type of each column, by the column's ID
 */
public record TypeCheck(UUID owner, long since, SortedMap<Integer, String> types) {
    /** The columns whose types are to change. */
    public List<Field> columnsIn(TableColumns table) {
        return table.fields().stream()
                .filter(field -> types.containsKey(field.id()))
                .toList();
    }

    /**
     * Throws if a stored value does not fit. ClickHouse reports that as a mutation that cannot finish.
     *
     * @param rows rows that have the {@link #columnsIn columns}
     * @param place says where the rows are
     */
    public void verify(Block rows, TableColumns table, String place) {
        firstMisfit(rows, table).ifPresent(misfit -> {
            throw ErrorCode.UNFINISHED
                    .exception(misfit.message() + ". The value is in " + place
                            + ". Nothing has been changed. Update or delete such rows first")
                    .withKind(ErrorKind.INVALID);
        });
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
        }
        return Optional.empty();
    }
}
