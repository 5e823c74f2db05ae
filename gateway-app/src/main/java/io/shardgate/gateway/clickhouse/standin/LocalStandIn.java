package io.shardgate.gateway.clickhouse.standin;

import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.clickhouse.catalog.ServerTable;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.StandIns;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.TableElement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;

/**
 * The recipe for the stand-in of a local table. It has the partition key and the constraints that the gateway can check
 * before the ack. The server checks them all again.
 */
record LocalStandIn(TableFacts facts, boolean isReplicated, boolean lastRowWins) {
    LocalTable build() {
        ServerTable.Declaration declaration = facts.declaration();
        // A date that is left to the server counts as 1970 here, which can only hide partitions. Other zeros may fail.
        ServerExpressions expressions = new ServerExpressions(
                declaration.columns().stream()
                        .filter(column -> !column.hasExpression()
                                || (column.kind() != ColumnDefinition.Kind.ALIAS
                                        && column.type().startsWith("Date")))
                        .toList(),
                facts.zone());
        // The values of a column with a default may be left to the server, so a constraint on it is too.
        ServerExpressions sentValues = new ServerExpressions(
                declaration.columns().stream()
                        .filter(column -> !column.hasExpression())
                        .toList(),
                facts.zone());
        List<TableElement> constraints = new ArrayList<>();
        new TreeMap<>(declaration.checks())
                .forEach((name, condition) ->
                        ifPossible(() -> sentValues.check(name, condition)).ifPresent(constraints::add));
        List<Expression> partitionBy = declaration.partitionKey().isEmpty()
                ? List.of()
                : ifPossible(() -> List.of(
                                expressions.parse(declaration.partitionKey()).syntax()))
                        .orElse(List.of());
        return ifPossible(() -> build(constraints, partitionBy)).orElseGet(() -> build(List.of(), List.of()));
    }

    private LocalTable build(List<TableElement> constraints, List<Expression> partitionBy) {
        List<ColumnDefinition> columns = facts.plainColumns();
        return StandIns.local(
                facts.definition("local", columns, constraints, List.of(), partitionBy),
                facts.compile(columns),
                isReplicated,
                lastRowWins);
    }

    private static <T> Optional<T> ifPossible(Supplier<T> step) {
        try {
            return Optional.of(step.get());
        } catch (ShardgateException leftToServer) {
            return Optional.empty();
        }
    }
}
