package io.shardgate.query.planner;

import static java.util.stream.Collectors.joining;

import io.shardgate.block.Block;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.query.plan.ValuesStep;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Select;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.type.Field;
import io.shardgate.type.TupleType;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Plans {@code viewIfPermitted(query ELSE null('columns'))}: the query, or no rows if the user may not run it. */
final class ViewIfPermitted {
    private ViewIfPermitted() {}

    static QueryPlan plan(Call call, Function<Select, QueryPlan> subqueries) {
        if (call.arguments().size() != 2
                || !(call.arguments().get(0) instanceof Expression.Subquery query)
                || !(call.arguments().get(1) instanceof Expression.StringLiteral structure)
                || !(SqlParser.type("Tuple(" + structure.value() + ")") instanceof TupleType row)
                || !row.isNamed()) {
            throw ErrorCode.BAD_ARGUMENTS.exception("Write viewIfPermitted(SELECT … ELSE null('name Type, …'))");
        }
        List<Field> declared = IntStream.range(0, row.names().size())
                .mapToObj(i -> new Field(row.names().get(i), row.children().get(i)))
                .toList();
        QueryPlan permitted;
        try {
            permitted = subqueries.apply(query.select());
        } catch (ShardgateException failure) {
            if (failure.code() != ErrorCode.ACCESS_DENIED) {
                throw failure;
            }
            return new QueryPlan(new ValuesStep(Block.empty(declared)), row.names());
        }
        if (!permitted.fields().equals(declared)) {
            throw ErrorCode.BAD_ARGUMENTS.exception("The query of viewIfPermitted has the columns "
                    + describe(permitted.fields()) + ", but those after ELSE are " + describe(declared));
        }
        return permitted;
    }

    private static String describe(List<Field> columns) {
        return columns.stream()
                .map(column -> column.name() + " " + column.type())
                .collect(joining(", "));
    }
}
