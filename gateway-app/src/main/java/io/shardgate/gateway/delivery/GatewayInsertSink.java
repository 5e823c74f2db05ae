package io.shardgate.gateway.delivery;

import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.Replica;
import io.shardgate.cluster.Topology;
import io.shardgate.concurrent.Deadline;
import io.shardgate.gateway.delivery.background.BackgroundDelivery;
import io.shardgate.gateway.delivery.background.ReceiptStore;
import io.shardgate.gateway.delivery.foreground.ForegroundDelivery;
import io.shardgate.gateway.routing.EpochTracker;
import io.shardgate.gateway.routing.ShardRouter;
import io.shardgate.insert.Insert;
import io.shardgate.insert.InsertSink;
import io.shardgate.insert.PieceSpool;
import io.shardgate.insert.Receipt;
import io.shardgate.protocol.PiecePlacement;
import io.shardgate.schema.DistributedTable;
import io.shardgate.settings.InsertSettings;
import java.nio.file.Path;
import java.util.stream.Collectors;

/**
 * The gateway's end of every insert. It routes the blocks to shards as they are parsed. Once the whole input has been
 * read, it passes the pieces to {@link BackgroundDelivery} or {@link ForegroundDelivery}, as the insert's settings ask.
 */
public final class GatewayInsertSink implements InsertSink {
    private final ClusterView cluster;
    private final EpochTracker epochs;
    private final IdempotencyKeyCache keys;
    private final BackgroundDelivery background;
    private final ForegroundDelivery foreground;
    private final ReceiptStore receipts;
    private final Path scratch;

    public GatewayInsertSink(
            ClusterView cluster,
            EpochTracker epochs,
            IdempotencyKeyCache keys,
            BackgroundDelivery background,
            ForegroundDelivery foreground,
            ReceiptStore receipts,
            Path scratch) {
        this.cluster = cluster;
        this.epochs = epochs;
        this.keys = keys;
        this.background = background;
        this.foreground = foreground;
        this.receipts = receipts;
        this.scratch = scratch;
    }

    @Override
    public Receipt write(Insert insert) {
        receipts.issueId(insert);
        try (EpochTracker.Lease lease = epochs.acquire(insert.localTable().name());
                PieceSpool spool = new PieceSpool(scratch)) {
            Topology topology = cluster.topology();
            checkQuorum(insert, topology);
            if (insert.table() instanceof DistributedTable table) {
                topology.checkReplication(table, insert.schema());
                if (!insert.settings().get(InsertSettings.FOREGROUND)
                        && insert.settings().get(InsertSettings.SHARD_ID) == 0) {
                    return enqueue(insert, table, lease, spool);
                }
                // Every shard would refuse a column that the local table lacks, so there is no need to ask them.
                table.checkColumnsAreIn(insert.localTable());
            }
            return deliver(insert, lease, spool);
        }
    }

    private Receipt enqueue(Insert insert, DistributedTable table, EpochTracker.Lease lease, PieceSpool spool) {
        ShardRouter router = lease.routerFor(insert, PiecePlacement.Mode.BACKGROUND);
        return background.whileInserting(table, () -> {
            insert.readInto(spool, router::route);
            lease.beginQueueing();
            return keys.deliverIfKeyMatches(
                    insert, spool, () -> background.enqueue(insert, table, lease.epoch(), spool));
        });
    }

    private Receipt deliver(Insert insert, EpochTracker.Lease lease, PieceSpool spool) {
        Deadline deadline = ForegroundDelivery.deadlineOf(insert);
        insert.readInto(spool, lease.routerFor(insert, PiecePlacement.Mode.FOREGROUND)::route);
        epochs.awaitSettled(lease.epoch());
        Receipt receipt = keys.deliverIfKeyMatches(insert, spool, () -> foreground.deliver(insert, spool, deadline));
        receipts.keep(insert, receipt);
        return receipt;
    }

    private static void checkQuorum(Insert insert, Topology topology) {
        if (insert.settings().isExplicit(InsertSettings.QUORUM)
                && insert.schema().isReplicated(insert.localTable())) {
            topology.replicas().stream()
                    .collect(Collectors.groupingBy(Replica::shard))
                    .values()
                    .forEach(shard ->
                            insert.settings().get(InsertSettings.QUORUM).checkPossible(shard.size()));
        }
    }
}
