package io.shardgate.interpreter;

import io.shardgate.auth.Permission;
import io.shardgate.cluster.ClusterView;
import io.shardgate.error.ErrorCode;
import io.shardgate.insert.InsertRequest;
import io.shardgate.insert.Producer;
import io.shardgate.settings.ReadOnlyMode;
import io.shardgate.settings.RequestLimits;
import io.shardgate.sql.ast.InsertColumn;
import io.shardgate.sql.ast.TableName;
import java.util.List;
import java.util.function.Supplier;

/** Resolves the table and the column list of an {@code INSERT} statement. */
public final class InsertRequests {

    private InsertRequests() {}

    public static InsertRequest of(TableName table, List<InsertColumn> columns, Session session, ClusterView cluster) {
        ReadOnlyMode.checkWritable(session.settings());
        TableName name = table.inDatabase(session.database());
        session.user().require(Permission.INSERT, name);
        Supplier<List<String>> all =
                () -> cluster.schema().table(name).columns().implicitColumnList(false);
        // A list that is longer than any table names a column twice, which its start is enough to report.
        List<String> names = columns.isEmpty()
                ? List.of()
                : columns.stream()
                        .flatMap(item -> item.names(all))
                        .limit(RequestLimits.MAX_COLUMNS + 1)
                        .toList();
        if (names.isEmpty() && !columns.isEmpty()) {
            throw ErrorCode.INCORRECT_QUERY.exception(
                    "The column list of the insert into " + name + " leaves no column");
        }
        return new InsertRequest(name, names, session.settings(), false)
                .by(new Producer(session.user(), session.tracker().origin().address()));
    }
}
