package io.shardgate.schema;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.shardgate.error.ErrorCode;
import io.shardgate.sql.ast.TableName;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * The graph of a schema's materialized views, with an edge from each view's source table to its target. Views run on
 * the shards, so a Distributed table at either end stands for its local table.
 */
public final class ViewGraph {
    private static final int MAX_DEPTH = 32;

    private final Schema schema;
    private final Map<TableName, List<MaterializedView>> bySource;

    public ViewGraph(Schema schema) {
        this.schema = schema;
        bySource = schema.materializedViews().stream().collect(groupingBy(view -> schema.localNameOf(view.source())));
    }

    public List<MaterializedView> viewsOn(TableName source) {
        return bySource.getOrDefault(source, List.of());
    }

    /**
     * The tables that store rows which are inserted into this one: itself and its views' targets, except Null tables.
     */
    public List<LocalTable> storingTablesOf(TableName source) {
        return reachedFrom(source).stream()
                .flatMap(name -> schema.findLocal(name).stream())
                .filter(LocalTable::storesRows)
                .toList();
    }

    /** This table and every table that its views feed, directly or through other views, the nearest first. */
    public Set<TableName> reachedFrom(TableName source) {
        Set<TableName> reached = new LinkedHashSet<>(List.of(source));
        for (Deque<TableName> open = new ArrayDeque<>(reached); !open.isEmpty(); ) {
            viewsOn(open.pop()).stream()
                    .map(this::targetOf)
                    .filter(reached::add)
                    .forEach(open::add);
        }
        return reached;
    }

    /** Refuses cycles, long chains, and any views that could not commit with their source in one entry of one log. */
    public void check() {
        Map<TableName, Integer> nesting = new HashMap<>();
        schema.all(OrdinaryView.class)
                .forEach(view -> depthBelow(view.name(), this::readBy, new ArrayList<>(), nesting));
        Map<TableName, Integer> depths = new HashMap<>();
        bySource.forEach((source, views) -> {
            depthBelow(source, this::fedBy, new ArrayList<>(), depths);
            for (MaterializedView view : views) {
                checkIsLocal(view.source(), view);
                checkIsLocal(view.target(), view);
                DistributedViewEnds.checkColumns(view, schema);
            }
            List<LocalTable> stores = storingTablesOf(source);
            for (LocalTable table : stores) {
                if (table.engine().replicated() != stores.get(0).engine().replicated()) {
                    throw MaterializedView.refusal(
                            views.get(0).name(),
                            stores.get(0).name() + " and " + table.name()
                                    + " would commit together, so both must be Replicated or neither");
                }
            }
        });
    }

    private TableName targetOf(MaterializedView view) {
        return schema.localNameOf(view.target());
    }

    private List<TableName> fedBy(TableName source) {
        return viewsOn(source).stream().map(this::targetOf).toList();
    }

    private List<TableName> readBy(TableName name) {
        return schema.tables().get(name) instanceof OrdinaryView view ? view.reads() : List.of();
    }

    private void checkIsLocal(TableName name, MaterializedView view) {
        Table table = schema.tables().get(schema.localNameOf(name));
        if (table == null || table instanceof LocalTable) {
            return;
        }
        String instead = table instanceof ViewWithTarget other
                ? other.target().toString()
                : table instanceof DistributedTable other ? other.localTable().toString() : "the table that it reads";
        throw MaterializedView.refusal(
                view.name(), "no rows are ever stored in " + table.name() + ". Use " + instead + " instead");
    }

    private static int depthBelow(
            TableName table,
            Function<TableName, List<TableName>> edges,
            List<TableName> path,
            Map<TableName, Integer> known) {
        if (path.contains(table)) {
            throw ErrorCode.BAD_ARGUMENTS.exception("Views would form a cycle: "
                    + path.stream()
                            .skip(path.indexOf(table))
                            .map(name -> name + " → ")
                            .collect(joining()) + table);
        }
        Integer depth = known.get(table);
        if (depth == null) {
            path.add(table);
            depth = edges.apply(table).stream()
                    .mapToInt(next -> 1 + depthBelow(next, edges, path, known))
                    .max()
                    .orElse(0);
            path.remove(path.size() - 1);
            known.put(table, depth);
        }
        if (depth > MAX_DEPTH) {
            throw ErrorCode.TOO_DEEP_RECURSION.exception("A chain has at most " + MAX_DEPTH + " views");
        }
        return depth;
    }
}
