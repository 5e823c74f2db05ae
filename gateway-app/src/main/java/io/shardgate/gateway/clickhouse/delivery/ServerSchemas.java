package io.shardgate.gateway.clickhouse.delivery;

import io.shardgate.cluster.Replica;
import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.clickhouse.catalog.ClickHouseCatalog;
import io.shardgate.gateway.clickhouse.catalog.ServerCatalog;
import io.shardgate.gateway.clickhouse.catalog.WritePath;
import io.shardgate.gateway.clickhouse.client.ClickHouseException;
import io.shardgate.gateway.clickhouse.delivery.settling.InsertErrors;
import io.shardgate.protocol.Piece;
import io.shardgate.sql.ast.TableName;
import java.time.Duration;
import java.util.Optional;
import java.util.regex.Pattern;

/** What one writer needs to know of the servers' tables. It has the catalog read again before it believes bad news. */
final class ServerSchemas {
    private static final Duration MIN_REFRESH_INTERVAL = Duration.ofSeconds(2);
    private static final Pattern UNORDERED_ENGINE = Pattern.compile("(Replicated|Shared)?MergeTree");

    private final ClickHouseCatalog catalog;
    private Deadline nextRefresh = Deadline.after(Duration.ZERO);

    ServerSchemas(ClickHouseCatalog catalog) {
        this.catalog = catalog;
    }

    /** Whether the order of the rows can change what the table or a view's target keeps. */
    static boolean mindsOrder(ServerCatalog server, TableName table) {
        return server.writePathOf(table).stream()
                .flatMap(path -> path.stores().stream())
                .anyMatch(store -> !UNORDERED_ENGINE.matcher(store.engine()).matches());
    }

    /** Returns a reason if the table that accepted the piece is gone from the cluster. */
    Optional<ShardgateException> refusalOf(Piece piece) {
        return piece.tableIn(catalog.schema()).isPresent()
                ? Optional.empty()
                : Optional.of(ErrorCode.UNKNOWN_TABLE.exception(
                        "The table " + piece.table() + " for which these rows were accepted has been dropped"));
    }

    /**
     * Returns the replica's catalog. It throws if no piece can go to the table there, which makes them all wait, since
     * none of them is at fault.
     */
    ServerCatalog writableAt(Replica replica, TableName table) {
        Optional<ServerCatalog> server = catalog.serverOf(replica);
        Optional<ShardgateException> refusal = server.flatMap(known -> known.writePathOf(table))
                .map(WritePath::refusal)
                .orElseGet(() -> Optional.of(
                        ErrorCode.UNKNOWN_TABLE.exception("Table " + table + " does not exist on " + replica)));
        if (refusal.isEmpty()) {
            return server.orElseThrow();
        }
        if (refreshUnlessRecent()) {
            return writableAt(replica, table);
        }
        throw refusal.get();
    }

    void refreshAfter(ShardgateException failure) {
        if (failure.getCause() instanceof ClickHouseException error && InsertErrors.isOfSchema(error)) {
            refreshUnlessRecent();
        }
    }

    /** Returns whether the catalog was read again. */
    boolean refreshUnlessRecent() {
        if (!nextRefresh.hasPassed()) {
            return false;
        }
        catalog.refresh();
        nextRefresh = Deadline.after(MIN_REFRESH_INTERVAL);
        return true;
    }
}
