package io.shardgate.local.simulation;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.shardgate.cluster.ClusterDefinition;
import io.shardgate.cluster.GatewayRegistry;
import io.shardgate.cluster.Membership;
import io.shardgate.cluster.Role;
import io.shardgate.gateway.coordination.Coordinator;
import io.shardgate.gateway.delivery.Background;
import io.shardgate.gateway.delivery.Failover;
import io.shardgate.gateway.delivery.Foreground;
import io.shardgate.gateway.delivery.GatewaySink;
import io.shardgate.gateway.delivery.ParkedControl;
import io.shardgate.gateway.delivery.QueueControl;
import io.shardgate.gateway.delivery.Receipts;
import io.shardgate.gateway.delivery.SeenKeys;
import io.shardgate.gateway.delivery.Senders;
import io.shardgate.gateway.queue.Queues;
import io.shardgate.gateway.routing.Epochs;
import io.shardgate.insert.Inserts;
import io.shardgate.peer.Transport;
import io.shardgate.settings.RequestLimits;
import io.shardgate.work.MemoryBudget;
import io.shardgate.work.Surroundings;
import java.io.IOException;
import java.io.UncheckedIOException;

/** The gateway's write path, put together as its configuration classes do. */
record Gateway(Membership cluster, Inserts inserts, QueueControl queues, ParkedControl parked, Queues files)
        implements Machine.Probed {
    static Gateway start(Machine.Boot boot, ClusterDefinition definition, Transport transport) throws IOException {
        Membership cluster = boot.membership();
        MemoryBudget memory = new MemoryBudget(1L << 40);
        // Small enough to start over several times in a run.
        int journalBytes = Surroundings.current().random().nextInt(1, 8000);
        Queues queues = new Queues(boot.root().resolve("queues"), 0, journalBytes, boot.scheduler());
        Receipts receipts = new Receipts(boot.clock());
        Epochs epochs = new Epochs(cluster);
        Failover failover = new Failover(cluster, transport, boot.clock());
        Senders senders =
                new Senders(queues, failover, cluster, epochs, receipts, memory, boot.clock(), boot.scheduler());
        GatewaySink sink = new GatewaySink(
                cluster,
                epochs,
                new SeenKeys(boot.blockIds(), cluster, boot.clock(), boot.scheduler()),
                new Background(queues, receipts, boot.clock()),
                new Foreground(failover, cluster, memory, boot.scheduler()),
                receipts,
                boot.root());
        Inserts inserts = new Inserts(
                cluster::schema, sink, memory, RequestLimits.DEFAULTS, new SimpleMeterRegistry(), boot.clock());
        Role.Gateway role = new Role.Gateway("simulated", definition);
        new Coordinator(
                        cluster,
                        boot.folder(),
                        role,
                        queues,
                        epochs,
                        new GatewayRegistry(boot.keeper()),
                        boot.clock(),
                        boot.scheduler())
                .start();
        senders.start();
        cluster.join(role);
        return new Gateway(
                cluster,
                inserts,
                new QueueControl(senders, cluster, boot.clock()),
                new ParkedControl(senders, receipts, cluster, inserts, boot.clock()),
                queues);
    }

    ParkedControl.Replay replay() {
        try {
            return parked.replay();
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
