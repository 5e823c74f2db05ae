package io.shardgate.gateway.clickhouse.dedup.evidence;

import io.shardgate.client.NoResponseException;
import io.shardgate.cluster.Replica;
import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.clickhouse.catalog.ClickHouseCatalog;
import io.shardgate.gateway.clickhouse.catalog.StoringTable;
import io.shardgate.gateway.clickhouse.catalog.WritePath;
import io.shardgate.gateway.clickhouse.client.ClickHouseClient;
import io.shardgate.gateway.clickhouse.client.ClickHouseException;
import io.shardgate.gateway.clickhouse.delivery.RetryFilter.Confirmation;
import io.shardgate.sql.ast.TableName;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The {@link StoredRows} that asks the servers' system tables. */
public final class ClickHouseStoredRows implements StoredRows {
    private static final Logger LOG = LoggerFactory.getLogger(ClickHouseStoredRows.class);

    /** A footprint that ends later than this after its insert began may have missed a drop and others' inserts. */
    private static final Duration PROMPT = Duration.ofSeconds(20);

    /** A footprint also takes the parts from this long before, since clocks may step. */
    private static final Duration MARGIN = Duration.ofSeconds(2);

    private static final Duration LATE_MARGIN = Duration.ofMinutes(1);

    /** A footprint with more would be too large for a znode. */
    private static final int MAX_PARTITIONS = 5000;

    private final ClickHouseClient client;
    private final ClickHouseCatalog catalog;

    public ClickHouseStoredRows(ClickHouseClient client, ClickHouseCatalog catalog) {
        this.client = client;
        this.catalog = catalog;
    }

    @Override
    public Optional<Footprint> footprintOf(
            TableName table, URI server, Duration sinceSealed, Optional<Confirmation> confirmation) {
        Deadline prompt = Deadline.after(
                PROMPT.minus(confirmation.map(Confirmation::sinceSent).orElse(PROMPT)));
        Replica replica = catalog.topology().replicas().stream()
                .filter(each -> URI.create(each.url()).equals(server))
                .findAny()
                .orElse(null);
        WritePath path = Optional.ofNullable(replica)
                .flatMap(catalog::serverOf)
                .flatMap(known -> known.writePathOf(table))
                .orElse(null);
        if (replica == null || path == null) {
            return Optional.empty();
        }
        // After a restart, the seal's age comes from the wall clock, which may have been set back.
        Duration age = (sinceSealed.isNegative() ? Duration.ZERO : sinceSealed)
                .plus(confirmation.isPresent() ? MARGIN : LATE_MARGIN);
        // A resend that this replica dropped may have been stored by another, whose part it has yet to fetch.
        boolean mayBeElsewhere =
                confirmation.filter(Confirmation::isOfFirstAttempt).isEmpty();
        List<TableFootprint> tables = new ArrayList<>();
        try {
            for (StoringTable store : witnessesOf(path)) {
                Optional<TableParts> parts = new PartsReader(client, server, store.name())
                        .recent(age, mayBeElsewhere && store.isReplicated());
                if (parts.isEmpty()) {
                    return Optional.empty();
                }
                tables.add(TableFootprint.of(store.name(), parts.get(), age));
            }
        } catch (NoResponseException | ClickHouseException | ShardgateException failure) {
            LOG.warn("A retry of the last batch for {} will be told by its rows. {}", table, failure.getMessage());
            return Optional.empty();
        }
        return tables.stream().mapToInt(each -> each.partitions().size()).sum() > MAX_PARTITIONS
                ? Optional.empty()
                : Optional.of(new Footprint(replica.name(), !prompt.hasPassed(), tables));
    }

    @Override
    public Inspection inspect(TableName table) {
        return new TableInspection(client, catalog, table);
    }

    /** The tables whose parts show an insert: its own, or the targets of its views if it stores nothing itself. */
    private static List<StoringTable> witnessesOf(WritePath path) {
        List<StoringTable> own = path.stores().stream()
                .filter(store -> store.name().equals(path.table().name()))
                .toList();
        return own.isEmpty() ? path.stores() : own;
    }
}
