package io.shardgate.querylog;

import io.shardgate.sql.ast.QueryRewriter;
import io.shardgate.sql.ast.Select;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.ast.TableName;
import java.util.List;
import java.util.stream.Stream;

/** Finds the tables that a statement names. Those behind a view are left out, since its user may not know of them. */
final class NamedTables {
    private NamedTables() {}

    /** The table that the statement changes comes first. */
    static List<TableName> of(Statement statement) {
        if (statement instanceof Statement.InsertData insert) {
            return List.of(insert.table());
        } else if (statement instanceof Statement.Query query) {
            return readBy(query.select()).toList();
        } else if (statement instanceof Statement.InsertSelect insert) {
            return with(insert.table(), insert.select());
        } else if (statement instanceof Statement.CreateTableAsSelect create) {
            return with(create.create().table(), create.select());
        } else if (statement instanceof Statement.CreateView create) {
            return with(create.view(), create.select());
        } else if (statement instanceof Statement.CreateOrdinaryView create) {
            return with(create.view(), create.select());
        } else if (statement instanceof Statement.DropTable drop) {
            return drop.tables();
        } else if (statement instanceof Statement.RenameTables rename) {
            return rename.renamings().stream()
                    .flatMap(each -> Stream.of(each.from(), each.to()))
                    .toList();
        } else if (statement instanceof Statement.ExchangeTables exchange) {
            return exchange.exchanges().stream()
                    .flatMap(each -> Stream.of(each.first(), each.second()))
                    .toList();
        }
        return statement instanceof Statement.OnTable one
                ? Stream.ofNullable(one.table()).toList()
                : List.of();
    }

    private static List<TableName> with(TableName target, Select select) {
        return Stream.concat(Stream.of(target), readBy(select)).toList();
    }

    private static Stream<TableName> readBy(Select select) {
        return QueryRewriter.tablesIn(select).stream().map(Select.FromTable::name);
    }
}
