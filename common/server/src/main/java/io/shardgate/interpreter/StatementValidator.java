package io.shardgate.interpreter;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.schema.DistributedTable;
import io.shardgate.schema.QueryRewriter;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import io.shardgate.settings.SelectSettings;
import io.shardgate.settings.Setting;
import io.shardgate.settings.Settings;
import io.shardgate.sql.ast.Select;
import io.shardgate.sql.ast.Statement;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks statements against this process's configuration, which a schema does not know. It needs no cluster. */
public record StatementValidator(ClusterNames clusterNames, int maxColumns) {
    /** Checks the name after {@code ON CLUSTER}. */
    public void checkCluster(Statement statement) {
        if (statement instanceof Statement.OnCluster onCluster
                && !onCluster.cluster().isEmpty()) {
            clusterNames.check(onCluster.cluster());
        }
    }

    /** Checks that tables stay within the column limit, and that a new Distributed table names this cluster. */
    public void checkChange(Schema before, Schema after) {
        after.tables()
                .values()
                .forEach(table -> checkColumnCount(table, before.tables().get(table.name())));
        newDistributedTables(before, after).forEach(table -> clusterNames.check(table.cluster()));
    }

    /** A view stores no settings, so it is refused with one that its query's result would depend on. */
    public static void checkViewSettings(Statement statement, Settings settings) {
        Select select = statement instanceof Statement.CreateView view
                ? view.select()
                : statement instanceof Statement.CreateOrdinaryView view ? view.select() : null;
        if (select == null) {
            return;
        }
        if (settings.isExplicit(SelectSettings.JOIN_USE_NULLS)
                && settings.get(SelectSettings.JOIN_USE_NULLS)
                && QueryRewriter.sourcesIn(select).stream()
                        .anyMatch(from -> from instanceof Select.FromJoin join
                                && join.kind() != Select.JoinKind.INNER
                                && join.kind() != Select.JoinKind.CROSS)) {
            throw notKept(SelectSettings.JOIN_USE_NULLS, "Join a subquery that applies toNullable to its columns");
        }
        if (settings.get(SelectSettings.FINAL)) {
            throw notKept(SelectSettings.FINAL, "Write FINAL after the table");
        }
        for (Setting<Long> bound : List.of(SelectSettings.LIMIT, SelectSettings.OFFSET)) {
            if (settings.get(bound) > 0) {
                throw notKept(bound, "Write a LIMIT clause");
            }
        }
    }

    private static ShardgateException notKept(Setting<?> setting, String alternative) {
        return ErrorCode.NOT_IMPLEMENTED.exception(
                "A view does not keep the setting " + setting.name() + ". " + alternative + " instead");
    }

    static List<DistributedTable> newDistributedTables(Schema before, Schema after) {
        return after.all(DistributedTable.class).stream()
                .filter(table -> !(before.tables().get(table.name()) instanceof DistributedTable former
                        && former.id().equals(table.id())))
                .toList();
    }

    /** A table that was created under a higher limit may keep its columns, but may not gain any. */
    private void checkColumnCount(Table table, @Nullable Table former) {
        int columns = table.columns().fields().size();
        if (columns > maxColumns
                && (former == null || columns > former.columns().fields().size())) {
            throw ErrorCode.TOO_MANY_COLUMNS.exception(
                    "A table has at most " + maxColumns + " columns (shardgate.limits.columns), not " + columns);
        }
    }
}
