package io.shardgate.gateway.coordination;

import io.shardgate.cluster.ClusterDefinition;
import io.shardgate.cluster.GatewayDrain;
import io.shardgate.cluster.InternalReplication;
import io.shardgate.cluster.membership.ClusterClock;
import io.shardgate.cluster.membership.ClusterMembership;
import io.shardgate.cluster.membership.DdlExecutor;
import io.shardgate.cluster.membership.DrainRequests;
import io.shardgate.cluster.membership.MemberRole;
import io.shardgate.cluster.membership.ZooKeeperGatewayDrain;
import io.shardgate.cluster.zookeeper.ZnodeStore;
import io.shardgate.concurrent.Deadline;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.concurrent.TimeAndRandom;
import io.shardgate.gateway.delivery.admin.QueueDrainer;
import io.shardgate.gateway.delivery.background.ReceiptStore;
import io.shardgate.gateway.delivery.background.SendSwitches;
import io.shardgate.gateway.delivery.background.SenderSupervisor;
import io.shardgate.gateway.delivery.transport.HeldBatches;
import io.shardgate.gateway.delivery.transport.ReplicaFailover;
import io.shardgate.gateway.fixture.FakeMachine;
import io.shardgate.gateway.fixture.FakeShards;
import io.shardgate.gateway.fixture.FixedCluster;
import io.shardgate.gateway.queue.QueueFixtures;
import io.shardgate.gateway.queue.QueueStore;
import io.shardgate.gateway.routing.EpochTracker;
import io.shardgate.schema.DistributedTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.ddl.SchemaChange;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.parser.SqlParser;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.ZoneOffset;
import java.util.List;
import java.util.UUID;

/** A gateway's queues and its membership of a cluster of one shard, on a {@link FakeMachine}. */
final class FakeGateway {
    final UUID id = TimeAndRandom.current().newId();
    final FakeShards shard = new FakeShards();
    final Path root;
    final Clock clock;
    final ClusterMembership cluster;
    final DdlExecutor ddl;
    final GatewayDrain drain;
    final EpochTracker epochs;
    final QueueStore queues;
    final SenderSupervisor senders;

    FakeGateway(FakeMachine machine, ZnodeStore znodes, Path folder, ClusterClock.WallClock wallClock)
            throws IOException {
        Scheduler scheduler = machine.scheduler();
        root = machine.newDisk(folder);
        ClusterClock time = new ClusterClock(znodes, id, wallClock);
        clock = time.withZone(ZoneOffset.UTC);
        cluster = new ClusterMembership(znodes, machine.newCatalog(folder), time, root, id, scheduler);
        ddl = new DdlExecutor(cluster, znodes);
        drain = new ZooKeeperGatewayDrain(cluster, znodes);
        epochs = new EpochTracker(cluster);
        queues = new QueueStore(root.resolve("queues"), 0, 1 << 20, scheduler);
        ReplicaFailover writer = new ReplicaFailover(new FixedCluster("id", 1), shard, clock);
        senders = new SenderSupervisor(
                queues,
                writer,
                cluster,
                epochs,
                new ReceiptStore(root.resolve("receipts"), id, queues.all(), clock),
                new SendSwitches(List.of(), all -> {}),
                new MemoryBudget(1 << 30),
                clock,
                scheduler);
        QueueDrainer drainer = new QueueDrainer(queues, senders, HeldBatches.NONE);
        new DrainResponder(cluster, id, new DrainRequests(znodes), epochs, drainer, scheduler).start();
        senders.start();
        cluster.join(new MemberRole.Gateway("test", new ClusterDefinition(1, List.of(1), InternalReplication.AUTO)));
        cluster.awaitJoined(Deadline.NEVER);
    }

    void run(String... statements) {
        ddl.apply(before -> {
            Schema schema = before;
            for (String sql : statements) {
                schema = SchemaChange.apply(
                        schema,
                        (Statement.Ddl) SqlParser.statement(sql),
                        "default",
                        (query, known) ->
                                known.table(FixedCluster.EVENTS).columns().fields());
            }
            return schema;
        });
    }

    void enqueue(long row) throws IOException {
        QueueFixtures.insert(queues, (DistributedTable) cluster.schema().table(FixedCluster.EVENTS), row);
    }
}
