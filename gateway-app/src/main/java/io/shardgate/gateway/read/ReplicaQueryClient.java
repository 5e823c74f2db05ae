package io.shardgate.gateway.read;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.shardgate.block.BlockSource;
import io.shardgate.client.InternalRoutes;
import io.shardgate.client.NoResponseException;
import io.shardgate.client.NodeClient;
import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.Replica;
import io.shardgate.concurrent.Cancellation;
import io.shardgate.concurrent.Deadline;
import io.shardgate.io.CountingInputStream;
import io.shardgate.protocol.QueryResultStream;
import io.shardgate.protocol.ShardQuery;
import io.shardgate.querylog.QueryOrigin;
import io.shardgate.settings.SelectSettings;
import io.shardgate.settings.Settings;
import io.shardgate.sql.ast.Select;
import io.shardgate.sql.ast.SqlPrinter;
import java.io.InputStream;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Runs a query on one replica and streams its result. */
public final class ReplicaQueryClient {
    /**
     * After this long, a query is abandoned if ZooKeeper shows its replica as dead. On a live replica it may take any
     * time.
     */
    private static final Duration DEAD_REPLICA_TIMEOUT = Duration.ofSeconds(10);

    private final NodeClient nodeClient;
    private final ClusterView cluster;
    private final Counter received;

    public ReplicaQueryClient(NodeClient nodeClient, ClusterView cluster, MeterRegistry meters) {
        this.nodeClient = nodeClient;
        this.cluster = cluster;
        received = Counter.builder("shardgate.gateway.read.received")
                .baseUnit("bytes")
                .description("What nodes have sent in answer to queries")
                .register(meters);
    }

    /** @param cancellation closes the connection, on which the replica stops its query */
    BlockSource run(Replica replica, Select select, Settings settings, QueryOrigin origin, Cancellation cancellation) {
        byte[] query = ShardQuery.FORMAT.write(new ShardQuery(
                SqlPrinter.print(select),
                settings.explicitValues(SelectSettings.FOR_SHARDS),
                origin.queryId(),
                origin.user()));
        Deadline deadline = Deadline.after(DEAD_REPLICA_TIMEOUT);
        BooleanSupplier shouldAbandon =
                () -> cancellation.isCancelled() || (deadline.hasPassed() && !cluster.isAlive(replica));
        try {
            NodeClient.Response answer =
                    nodeClient.open(NodeClient.Request.of(replica, InternalRoutes.QUERIES, query, shouldAbandon));
            try {
                return new QueryResultStream(metered(answer.body()), answer.release());
            } catch (RuntimeException failure) {
                answer.close();
                throw failure;
            }
        } catch (NoResponseException noAnswer) {
            throw noAnswer.toShardgateException();
        }
    }

    private InputStream metered(InputStream body) {
        return new CountingInputStream(body) {
            private long reported;

            @Override
            protected void onBytesRead(long total) {
                received.increment((double) (total - reported));
                reported = total;
            }
        };
    }
}
