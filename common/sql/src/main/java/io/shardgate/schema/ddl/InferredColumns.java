package io.shardgate.schema.ddl;

import io.shardgate.function.aggregate.AggregateFunctions;
import io.shardgate.function.aggregate.SimpleAggregates;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.sql.ast.Select;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives a table that declares no columns those of a query's result. */
final class InferredColumns {
    /** In ClickHouse, these functions give exactly their argument's type. */
    private static final Set<String> PICKS_A_VALUE = Set.of("any", "anyLast", "min", "max", "argMin", "argMax");

    private InferredColumns() {}

    /**
     * A result's types do not tell {@code SimpleAggregateFunction}, so it is taken from the query. A column has one if
     * it is a {@code -SimpleState} call, or such a column of the table that the query reads.
     *
     * @param database the database of a table whose name has none
     */
    static List<ColumnDefinition> of(Select select, List<Field> result, Schema schema, String database) {
        List<ColumnDefinition> source = columnsOf(select.from(), schema, database);
        boolean isExpanded = select.items().size() != result.size()
                || select.items().stream().anyMatch(Expression.Asterisk.class::isInstance);
        List<ColumnDefinition> columns = new ArrayList<>();
        for (Field field : result) {
            Expression item = isExpanded
                    ? itemNamed(field.name(), select)
                    : select.items().get(columns.size());
            columns.add(ColumnDefinition.of(field).withSimpleAggregate(simpleAggregateOf(item, field.type(), source)));
        }
        return columns;
    }

    /** The columns of the table that a query reads, or of the first if it joins several. */
    private static List<ColumnDefinition> columnsOf(Select.@Nullable From from, Schema schema, String database) {
        if (from instanceof Select.FromArrayJoin join) {
            return columnsOf(join.left(), schema, database);
        } else if (from instanceof Select.FromJoin join) {
            return columnsOf(join.left(), schema, database);
        }
        Table table = from instanceof Select.FromTable named
                ? schema.tables().get(named.name().inDatabase(database))
                : null;
        return table == null ? List.of() : table.definition().columns();
    }

    private static Expression itemNamed(String name, Select select) {
        return select.items().stream()
                .<Expression>flatMap(
                        item -> item instanceof Expression.Asterisk all ? all.replace().stream() : Stream.of(item))
                .filter(item -> item instanceof Expression.Aliased aliased
                        && aliased.alias().equals(name))
                .findFirst()
                .orElse(Identifier.of(name));
    }

    private static String simpleAggregateOf(Expression item, DataType type, List<ColumnDefinition> source) {
        if (item instanceof Expression.Aliased aliased) {
            return simpleAggregateOf(aliased.value(), type, source);
        }
        if (item instanceof Call call) {
            return call.arguments().isEmpty() || !PICKS_A_VALUE.contains(AggregateFunctions.canonical(call.function()))
                    ? SimpleAggregates.declaredBy(call.function())
                    : simpleAggregateOf(call.arguments().get(0), type, source);
        }
        return source.stream()
                .filter(column -> item.equals(Identifier.of(column.name()))
                        && column.type().equals(type))
                .map(ColumnDefinition::simpleAggregate)
                .findFirst()
                .orElse("");
    }
}
