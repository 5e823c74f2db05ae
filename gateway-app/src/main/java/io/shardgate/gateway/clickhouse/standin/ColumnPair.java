package io.shardgate.gateway.clickhouse.standin;

import static java.util.stream.Collectors.toMap;

import io.shardgate.format.HeaderTypes;
import io.shardgate.gateway.clickhouse.catalog.ServerColumn;
import io.shardgate.gateway.clickhouse.catalog.SqlText;
import io.shardgate.sql.ast.ColumnDefinition.Kind;
import io.shardgate.type.DataType;
import java.time.ZoneId;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One column of an insert into a Distributed table, which the Distributed table, its local table or both may have.
 *
 * @param effective the declaration by which the gateway would read or compute it
 * @param local the local table's declaration
 */
record ColumnPair(ServerColumn effective, @Nullable ServerColumn local) {
    /**
     * Pairs the columns, in the Distributed table's order. ClickHouse sends a shard all the columns that a producer can
     * insert, with the Distributed table's defaults. The shard computes the others by its own expressions.
     *
     * @param usedByFront the columns that the Distributed table's own key and constraints read
     */
    static Map<String, ColumnPair> of(List<ServerColumn> front, List<ServerColumn> local, Set<String> usedByFront) {
        Map<String, ServerColumn> locals = byName(local);
        Map<String, ServerColumn> fronts = byName(front);
        Set<String> used = new HashSet<>(usedByFront);
        front.stream().filter(ServerColumn::isInsertable).forEach(column -> used.add(column.name()));
        Set<String> own = closure(used, fronts::get);
        Map<String, ColumnPair> pairs = new LinkedHashMap<>();
        for (ServerColumn column : front) {
            ServerColumn other = locals.get(column.name());
            pairs.put(
                    column.name(),
                    new ColumnPair(other == null || own.contains(column.name()) ? column : hidden(other), other));
        }
        local.forEach(column -> pairs.putIfAbsent(column.name(), new ColumnPair(hidden(column), column)));
        return pairs;
    }

    /** Those of the names that are columns, and the columns that their expressions read, at any depth. */
    static Set<String> closure(Set<String> names, Function<String, @Nullable ServerColumn> columns) {
        Set<String> reached = new LinkedHashSet<>();
        for (Deque<String> open = new ArrayDeque<>(names); !open.isEmpty(); ) {
            ServerColumn column = columns.apply(open.pop());
            if (column != null && reached.add(column.name())) {
                open.addAll(SqlText.of(column.expression()).names());
            }
        }
        return reached;
    }

    String name() {
        return effective.name();
    }

    /** Whether both tables have it with the same expression, and with types that hold the same values. */
    boolean isDeclaredAlike(ZoneId zone) {
        return local != null && local.expression().equals(effective.expression()) && hasSameType(zone);
    }

    boolean hasSameType(ZoneId zone) {
        if (local == null || local.type().equals(effective.type())) {
            return local != null;
        }
        Optional<DataType> one = effective.dataType(zone);
        Optional<DataType> other = local.dataType(zone);
        return one.isPresent() && other.isPresent() && HeaderTypes.holdSameValues(one.get(), other.get());
    }

    /** Whether the local table takes a value that a producer gives. */
    boolean isPassedOn() {
        return effective.isInsertable()
                && local != null
                && local.isInsertable()
                && (effective.kind() == Kind.DEFAULT || local.kind() == Kind.EPHEMERAL);
    }

    private static Map<String, ServerColumn> byName(List<ServerColumn> columns) {
        return columns.stream().collect(toMap(ServerColumn::name, column -> column));
    }

    /** A column that the producer cannot reach is always computed. */
    private static ServerColumn hidden(ServerColumn column) {
        Kind kind =
                column.kind() == Kind.DEFAULT || column.kind() == Kind.MATERIALIZED ? Kind.MATERIALIZED : Kind.ALIAS;
        return new ServerColumn(column.name(), column.type(), kind, column.expression(), column.isVolatile());
    }
}
