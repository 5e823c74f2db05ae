package io.shardgate.simulation;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.shardgate.auth.User;
import io.shardgate.cluster.ClusterDefinition;
import io.shardgate.cluster.membership.ClusterMembership;
import io.shardgate.cluster.membership.DrainRequests;
import io.shardgate.cluster.membership.GatewayRegistry;
import io.shardgate.cluster.membership.MemberRole;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.concurrent.TimeAndRandom;
import io.shardgate.gateway.coordination.DrainResponder;
import io.shardgate.gateway.coordination.WeightChangeCoordinator;
import io.shardgate.gateway.delivery.GatewayInsertSink;
import io.shardgate.gateway.delivery.IdempotencyKeyCache;
import io.shardgate.gateway.delivery.admin.ParkedPieceAdmin;
import io.shardgate.gateway.delivery.admin.QueueAdmin;
import io.shardgate.gateway.delivery.admin.QueueDrainer;
import io.shardgate.gateway.delivery.background.BackgroundDelivery;
import io.shardgate.gateway.delivery.background.ReceiptStore;
import io.shardgate.gateway.delivery.background.SendSwitches;
import io.shardgate.gateway.delivery.background.SenderSupervisor;
import io.shardgate.gateway.delivery.foreground.ForegroundDelivery;
import io.shardgate.gateway.delivery.transport.HeldBatches;
import io.shardgate.gateway.delivery.transport.ReplicaFailover;
import io.shardgate.gateway.queue.QueueStore;
import io.shardgate.gateway.routing.EpochTracker;
import io.shardgate.insert.InsertService;
import io.shardgate.interpreter.Interpreter;
import io.shardgate.interpreter.QueryInterpreter;
import io.shardgate.query.QueryEngine;
import io.shardgate.settings.RequestLimits;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;

/** The gateway's write path, put together as its configuration classes do. */
record SimulatedGateway(
        ClusterMembership cluster,
        InsertService inserts,
        QueueAdmin queues,
        ParkedPieceAdmin parked,
        ReceiptStore receipts,
        QueueStore files,
        Interpreter interpreter)
        implements Machine.Probed {
    static SimulatedGateway start(
            Machine.Resources resources, ClusterDefinition definition, SimulatedNetwork transport, QueryEngine engine)
            throws IOException {
        ClusterMembership cluster = resources.membership();
        MemoryBudget memory = new MemoryBudget(1L << 40);
        // The journal is so small that it starts over several times in a run.
        int journalBytes = TimeAndRandom.current().random().nextInt(1, 8000);
        Duration linger = Duration.ofMillis(TimeAndRandom.current().random().nextInt(25));
        QueueStore queues = new QueueStore(resources.root().resolve("queues"), 0, journalBytes, resources.scheduler());
        ReceiptStore receipts = new ReceiptStore(
                resources.root().resolve("receipts"), resources.folder(), queues.all(), resources.clock());
        EpochTracker epochs = new EpochTracker(cluster);
        ReplicaFailover failover = new ReplicaFailover(cluster, transport, resources.clock());
        SenderSupervisor senders = new SenderSupervisor(
                queues,
                failover,
                cluster,
                epochs,
                receipts,
                new SendSwitches(List.of(), all -> {}),
                memory,
                resources.clock(),
                resources.scheduler());
        GatewayInsertSink sink = new GatewayInsertSink(
                cluster,
                epochs,
                new IdempotencyKeyCache(resources.blockIds(), cluster, resources.clock(), resources.scheduler()),
                new BackgroundDelivery(queues, receipts, resources.clock()),
                new ForegroundDelivery(failover, cluster, memory, linger, resources.scheduler()),
                receipts,
                resources.root());
        InsertService inserts = new InsertService(
                cluster::schema, sink, memory, RequestLimits.DEFAULTS, new SimpleMeterRegistry(), resources.clock());
        MemberRole.Gateway role = new MemberRole.Gateway("simulated", definition);
        new WeightChangeCoordinator(
                        cluster,
                        resources.folder(),
                        role,
                        queues,
                        epochs,
                        new GatewayRegistry(resources.keeper()),
                        resources.clock(),
                        resources.scheduler())
                .start();
        new DrainResponder(
                        cluster,
                        resources.folder(),
                        new DrainRequests(resources.keeper()),
                        epochs,
                        new QueueDrainer(queues, senders, HeldBatches.NONE),
                        resources.scheduler())
                .start();
        senders.start();
        cluster.join(role);
        return new SimulatedGateway(
                cluster,
                inserts,
                new QueueAdmin(senders, HeldBatches.NONE, resources.clock()),
                new ParkedPieceAdmin(senders, HeldBatches.NONE, receipts, cluster, inserts, resources.clock()),
                receipts,
                queues,
                resources.interpreter(
                        cluster,
                        new QueryInterpreter(engine, cluster::schema, null, List.of(), resources.clock()),
                        transport));
    }

    ParkedPieceAdmin.ReplayResult replay() {
        try {
            return parked.replay(User.UNRESTRICTED);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    @Override
    public boolean needsRestart() {
        return !files.failedSyncs().isEmpty();
    }

    boolean isDrained() {
        return cluster.outage().isEmpty()
                && !cluster.topology().requireRouting().isChanging()
                && queues.statuses().stream().allMatch(queue -> queue.dataFiles() == 0);
    }
}
