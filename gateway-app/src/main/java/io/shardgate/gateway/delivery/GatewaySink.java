package io.shardgate.gateway.delivery;

import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.Replica;
import io.shardgate.cluster.Topology;
import io.shardgate.gateway.routing.Epochs;
import io.shardgate.gateway.routing.Router;
import io.shardgate.insert.Insert;
import io.shardgate.insert.InsertSink;
import io.shardgate.insert.PieceSpool;
import io.shardgate.insert.Receipt;
import io.shardgate.schema.DistributedTable;
import io.shardgate.settings.InsertSettings;
import io.shardgate.wire.Placement;
import io.shardgate.work.Deadline;
import java.nio.file.Path;
import java.util.stream.Collectors;

/** Routes an insert's blocks and, once all have been read, hands them over in the mode that the insert asks for. */
public final class GatewaySink implements InsertSink {
    private final ClusterView cluster;
    private final Epochs epochs;
    private final SeenKeys keys;
    private final Background background;
    private final Foreground foreground;
    private final Receipts receipts;
    private final Path scratch;

    public GatewaySink(
            ClusterView cluster,
            Epochs epochs,
            SeenKeys keys,
            Background background,
            Foreground foreground,
            Receipts receipts,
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
        try (Epochs.Use weights = epochs.use();
                PieceSpool spool = new PieceSpool(scratch)) {
            Topology topology = cluster.topology();
            checkQuorum(insert, topology);
            if (insert.table() instanceof DistributedTable table) {
                topology.checkReplication(table, insert.schema());
                if (!insert.settings().get(InsertSettings.FOREGROUND)
                        && insert.settings().get(InsertSettings.SHARD_ID) == 0) {
                    return enqueue(insert, table, weights, spool);
                }
                // Every shard would refuse a column that the local table lacks, so there is no need to ask them.
                insert.storage()
                        .columns()
                        .checkHasAll(table.columns().fields(), insert.storage().name());
            }
            return deliver(insert, weights, spool);
        }
    }

    private Receipt enqueue(Insert insert, DistributedTable table, Epochs.Use weights, PieceSpool spool) {
        Router router = weights.routerFor(insert, Placement.Mode.BACKGROUND);
        return background.whileInserting(table, () -> {
            insert.readInto(spool, router::route);
            weights.beginQueueing();
            return keys.underKeyOf(insert, spool, () -> background.enqueue(insert, table, weights.epoch(), spool));
        });
    }

    private Receipt deliver(Insert insert, Epochs.Use weights, PieceSpool spool) {
        Deadline deadline = Foreground.deadlineOf(insert);
        insert.readInto(spool, weights.routerFor(insert, Placement.Mode.FOREGROUND)::route);
        epochs.awaitSettled(weights.epoch());
        Receipt receipt = keys.underKeyOf(insert, spool, () -> foreground.deliver(insert, spool, deadline));
        receipts.keep(insert, receipt);
        return receipt;
    }

    private static void checkQuorum(Insert insert, Topology topology) {
        if (insert.settings().isGiven(InsertSettings.QUORUM) && insert.schema().isReplicated(insert.storage())) {
            topology.replicas().stream()
                    .collect(Collectors.groupingBy(Replica::shard))
                    .values()
                    .forEach(shard ->
                            insert.settings().get(InsertSettings.QUORUM).checkPossible(shard.size()));
        }
    }
}
