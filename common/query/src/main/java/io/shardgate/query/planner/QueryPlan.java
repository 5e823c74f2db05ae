package io.shardgate.query.planner;

import io.shardgate.error.ErrorCode;
import io.shardgate.query.expression.NamedExpression;
import io.shardgate.query.expression.QueryTypes;
import io.shardgate.query.plan.PlanStep;
import io.shardgate.query.plan.ProjectStep;
import io.shardgate.query.plan.UnionStep;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Cast;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.sql.ast.TableName;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The plan of a whole SELECT: its last step, and the column names that the user sees. Unlike a step's field names,
 * these may repeat.
 */
public record QueryPlan(PlanStep plan, List<String> names) {
    public List<Field> fields() {
        return IntStream.range(0, names.size())
                .mapToObj(i -> new Field(names.get(i), type(i)))
                .toList();
    }

    static QueryPlan union(List<QueryPlan> branches) {
        QueryPlan first = branches.get(0);
        List<DataType> types =
                new ArrayList<>(first.fields().stream().map(Field::type).toList());
        for (QueryPlan branch : branches) {
            if (branch.names().size() != types.size()) {
                throw ErrorCode.UNION_ALL_RESULT_STRUCTURES_MISMATCH.exception("The queries of a UNION ALL have "
                        + types.size() + " and " + branch.names().size() + " columns");
            }
            for (int i = 0; i < types.size(); i++) {
                types.set(i, QueryTypes.common(types.get(i), branch.type(i)));
            }
        }
        List<PlanStep> conformed = new ArrayList<>();
        for (QueryPlan branch : branches) {
            List<NamedExpression> outputs = new ArrayList<>();
            for (int i = 0; i < types.size(); i++) {
                outputs.add(new NamedExpression(first.plan().fields().get(i).name(), branch.columnAs(i, types.get(i))));
            }
            conformed.add(ProjectStep.of(branch.plan(), outputs));
        }
        return new QueryPlan(UnionStep.of(conformed), first.names());
    }

    /** Returns the plan of a view's columns, which may have other types than its query gives now. */
    QueryPlan conformedTo(List<Field> columns, TableName view) {
        List<NamedExpression> outputs = new ArrayList<>();
        for (Field declared : columns) {
            int position = names.indexOf(declared.name());
            if (position < 0) {
                throw ErrorCode.UNKNOWN_IDENTIFIER.exception("The view " + view + " has the column " + declared.name()
                        + ", which its query no longer gives. Replace the view");
            }
            outputs.add(new NamedExpression(plan.fields().get(position).name(), columnAs(position, declared.type())));
        }
        return new QueryPlan(
                ProjectStep.of(plan, outputs), columns.stream().map(Field::name).toList());
    }

    private Expression columnAs(int position, DataType wanted) {
        return type(position).equals(wanted) ? column(position) : new Cast(column(position), wanted);
    }

    DataType type(int position) {
        return plan.fields().get(position).type();
    }

    Expression column(int position) {
        return Identifier.of(plan.fields().get(position).name());
    }
}
