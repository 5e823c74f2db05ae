package io.shardgate.schema;

import io.shardgate.block.Block;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.column.NullableColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.eval.EvaluationContext;
import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.schema.column.TableColumns;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.sql.ast.TableElement;
import io.shardgate.text.ParseErrors;
import io.shardgate.text.TextBuffer;
import io.shardgate.text.codec.TextCodecs;
import io.shardgate.type.DataType;
import io.shardgate.type.SimpleType;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Stream;

/**
 * The conditions that a table's rows must meet. They are checked where rows are accepted, and not again where they are
 * stored, so a new constraint never refuses rows that have been acknowledged.
 */
public final class TableConstraints {
    static final TableConstraints NONE = new TableConstraints(List.of());

    /**
     * One condition, which must be 1 for every row.
     *
     * @param violation what an error says about a row that does not meet it
     * @param since the schema version that added it, or 0 if the table has always had it
     */
    record Check(CompiledExpression condition, ErrorCode code, String violation, long since) {}

    private final List<Check> checks;

    private TableConstraints(List<Check> checks) {
        this.checks = checks;
    }

    /** Compiles the table's CHECK constraints. */
    static TableConstraints of(TableDefinition table, TableColumns columns) {
        List<Check> checks = new ArrayList<>();
        for (TableElement element : table.elements()) {
            if (element instanceof TableElement.Constraint constraint && constraint.isChecked()) {
                checks.add(compile(constraint, table, columns));
            }
        }
        return new TableConstraints(checks);
    }

    /** These constraints, after those of the table's engine. */
    TableConstraints after(List<Check> ofEngine) {
        return new TableConstraints(
                Stream.concat(ofEngine.stream(), checks.stream()).toList());
    }

    public boolean isEmpty() {
        return checks.isEmpty();
    }

    /**
     * Refuses the block if a row violates a constraint.
     *
     * @param rows rows with all the table's stored columns
     * @param acceptedAt the schema version under which the rows were accepted. Later constraints do not apply.
     * @param rowsBefore how many rows of the insert came before these, for the row number in the error
     */
    public void check(Block rows, long acceptedAt, Instant now, long rowsBefore) {
        for (Check check : checks) {
            if (check.since() <= acceptedAt) {
                int row = firstViolation(check.condition().evaluate(rows, EvaluationContext.random(now, rows.rows())));
                if (row >= 0) {
                    throw violation(check, rows, row, rowsBefore + row + 1);
                }
            }
        }
    }

    private static Check compile(TableElement.Constraint constraint, TableDefinition table, TableColumns columns) {
        CompiledExpression condition = columns.compile(constraint.condition());
        DataType type = condition.type().baseType();
        if (type != SimpleType.UINT8 && type != SimpleType.BOOL) {
            throw ErrorCode.ILLEGAL_TYPE_OF_COLUMN_FOR_FILTER.exception("The constraint " + constraint.name()
                    + " has type " + condition.type() + ", and must be a condition, such as a comparison");
        }
        return new Check(
                condition,
                ErrorCode.VIOLATED_CONSTRAINT,
                "violates the constraint " + constraint.name() + " of table " + table.name() + ", CHECK "
                        + SqlPrinter.print(constraint.condition()),
                table.history().addedConstraints().getOrDefault(constraint.name(), 0L));
    }

    /** As in ClickHouse, and unlike in standard SQL, NULL is a violation. Returns -1 if there is none. */
    private static int firstViolation(Column results) {
        NullableColumn nullable = results instanceof NullableColumn some ? some : null;
        LongColumn values = (LongColumn) (nullable == null ? results : nullable.values());
        for (int row = 0; row < values.size(); row++) {
            if (values.get(row) != 1 || (nullable != null && nullable.isNull(row))) {
                return row;
            }
        }
        return -1;
    }

    private static ShardgateException violation(Check check, Block rows, int row, long number) {
        Map<String, String> values = new LinkedHashMap<>();
        for (String column : check.condition().inputs()) {
            TextBuffer text = new TextBuffer();
            TextCodecs.literalPrinter(rows.fields().get(rows.indexOf(column)).type())
                    .print(rows.column(column), row, text);
            values.put(column, ParseErrors.excerpt(text.bytes(), 0, text.end()));
        }
        StringJoiner shown = new StringJoiner(", ", ". It has ", "").setEmptyValue("");
        values.forEach((column, value) -> shown.add(column + " = " + value));
        ShardgateException failure = check.code()
                .exception("Row " + number + " " + check.violation() + shown)
                .withDetail("row", number);
        return values.entrySet().stream()
                .findFirst()
                .map(first -> failure.withDetail("column", first.getKey()).withDetail("value", first.getValue()))
                .orElse(failure);
    }
}
