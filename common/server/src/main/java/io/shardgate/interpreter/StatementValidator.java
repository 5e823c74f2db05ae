package io.shardgate.interpreter;

import io.shardgate.error.ErrorCode;
import io.shardgate.schema.DistributedTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import io.shardgate.schema.ddl.TableRemoval;
import io.shardgate.settings.DdlSettings;
import io.shardgate.settings.Settings;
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

    /** Refuses to drop a table that a view needs, unless the statement's settings allow it. */
    public static void checkDependencies(Statement.Ddl statement, Settings settings, Schema before, Schema after) {
        if ((statement instanceof Statement.DropTable || statement instanceof Statement.DropDatabase)
                && settings.get(DdlSettings.CHECK_DEPENDENCIES)) {
            TableRemoval.checkNoViewLosesItsTarget(before, after);
        }
    }

    /** Checks that tables stay within the column limit, and that a new Distributed table names this cluster. */
    public void checkChange(Schema before, Schema after) {
        after.tables()
                .values()
                .forEach(table -> checkColumnCount(table, before.tables().get(table.name())));
        newDistributedTables(before, after).forEach(table -> clusterNames.check(table.cluster()));
    }

    static List<DistributedTable> newDistributedTables(Schema before, Schema after) {
        return after.all(
                DistributedTable.class,
                table -> !(before.tables().get(table.name()) instanceof DistributedTable former
                        && former.id().equals(table.id())));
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
