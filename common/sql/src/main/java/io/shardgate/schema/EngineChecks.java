package io.shardgate.schema;

import io.shardgate.error.ErrorCode;
import io.shardgate.schema.column.TableColumns;
import io.shardgate.schema.engine.TableEngine;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.type.TupleType;
import java.util.List;
import java.util.stream.IntStream;

/** The conditions that an engine puts on inserted rows, so that no merge meets a value that it cannot work with. */
final class EngineChecks {
    private EngineChecks() {}

    /** The engine's columns must already have been checked, as {@link CollapseRules} does. */
    static List<TableConstraints.Check> of(TableDefinition table, TableEngine engine, TableColumns columns) {
        List<Identifier> named = engine.columns().stream().map(Identifier::of).toList();
        return switch (engine.family()) {
            case PLAIN, UNSORTED, NULL -> List.of();
            case REPLACING ->
                named.stream()
                        .skip(1)
                        .map(isDeleted -> new TableConstraints.Check(
                                columns.compile(isOneOr(isDeleted, "0")),
                                ErrorCode.INCORRECT_DATA,
                                "cannot go into " + table.name() + ", whose is_deleted column must be 0 or 1",
                                0))
                        .toList();
            case COLLAPSING, VERSIONED_COLLAPSING ->
                List.of(new TableConstraints.Check(
                        columns.compile(isOneOr(named.get(0), "-1")),
                        ErrorCode.INCORRECT_DATA,
                        "cannot go into " + table.name() + ", whose sign column must be 1 or -1",
                        0));
            case SUMMING, AGGREGATING ->
                table.columns().stream()
                        .filter(column -> column.isStored()
                                && column.simpleAggregate().contains("Map")
                                && column.type() instanceof TupleType)
                        .map(column -> new TableConstraints.Check(
                                columns.compile(hasEqualSizes(column)),
                                ErrorCode.BAD_ARGUMENTS,
                                "cannot go into " + table.name() + ", since " + column.simpleAggregate()
                                        + " needs as many values as keys",
                                0))
                        .toList();
        };
    }

    private static Expression isOneOr(Expression value, String other) {
        return Call.of(
                "or",
                Call.of("equals", value, new Expression.NumberLiteral("1")),
                Call.of("equals", value, new Expression.NumberLiteral(other)));
    }

    private static Expression hasEqualSizes(ColumnDefinition arrays) {
        List<Expression> sizes = IntStream.rangeClosed(
                        1, arrays.type().children().size())
                .<Expression>mapToObj(i -> Call.of(
                        "length",
                        Call.of("tupleElement", Identifier.of(arrays.name()), new Expression.NumberLiteral("" + i))))
                .toList();
        return Call.of("equals", new Call("least", sizes), new Call("greatest", sizes));
    }
}
