package io.shardgate.gateway.clickhouse.monitoring;

import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.api.TableReport;
import io.shardgate.gateway.clickhouse.catalog.ClickHouseCatalog;
import io.shardgate.gateway.clickhouse.catalog.ServerTable;
import io.shardgate.schema.DistributedTable;
import io.shardgate.schema.InsertRefusals;
import io.shardgate.schema.Table;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Describes a table as ClickHouse has it, since the schema holds only a stand-in with another engine and fewer types. */
public final class TableDescriber {
    private final ClickHouseCatalog catalog;

    public TableDescriber(ClickHouseCatalog catalog) {
        this.catalog = catalog;
    }

    public TableReport describe(Table standIn) {
        TableReport own = TableReport.of(standIn);
        Optional<ServerTable> real = catalog.topology().replicas().stream()
                .flatMap(replica -> catalog.serverOf(replica).stream())
                .flatMap(server -> server.table(standIn.name()).stream())
                .findFirst();
        return new TableReport(
                own.database(),
                own.table(),
                real.map(ServerTable::engine).orElse(own.engine()),
                standIn.name().equals(own.localTable()) ? null : own.localTable(),
                real.map(TableDescriber::columnsOf).orElse(own.columns()),
                null,
                standIn instanceof DistributedTable front ? refusalOf(front.refusals()) : null);
    }

    private static List<TableReport.ColumnReport> columnsOf(ServerTable table) {
        return table.columns().stream()
                .map(column -> new TableReport.ColumnReport(column.name(), column.type()))
                .toList();
    }

    private @Nullable String refusalOf(InsertRefusals refusals) {
        boolean needsKey = catalog.topology().requireDefinition().shards().size() > 1;
        ShardgateException refusal =
                refusals.always() == null && needsKey ? refusals.unlessShardIsKnown() : refusals.always();
        return refusal == null ? null : refusal.message();
    }
}
