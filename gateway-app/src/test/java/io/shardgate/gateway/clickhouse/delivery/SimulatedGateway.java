package io.shardgate.gateway.clickhouse.delivery;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.clickhouse.catalog.ClickHouseCatalog;
import io.shardgate.gateway.clickhouse.delivery.settling.InsertSender;
import io.shardgate.gateway.clickhouse.delivery.settling.ShardServers;
import io.shardgate.gateway.delivery.GatewayInsertSink;
import io.shardgate.gateway.delivery.IdempotencyKeyCache;
import io.shardgate.gateway.delivery.admin.ParkedPieceAdmin;
import io.shardgate.gateway.delivery.admin.QueueAdmin;
import io.shardgate.gateway.delivery.background.BackgroundDelivery;
import io.shardgate.gateway.delivery.background.ReceiptStore;
import io.shardgate.gateway.delivery.background.SendSwitches;
import io.shardgate.gateway.delivery.background.SenderSupervisor;
import io.shardgate.gateway.delivery.foreground.ForegroundDelivery;
import io.shardgate.gateway.delivery.transport.HeldBatches;
import io.shardgate.gateway.delivery.transport.ReplicaBreakers;
import io.shardgate.gateway.queue.QueueStore;
import io.shardgate.gateway.routing.EpochTracker;
import io.shardgate.insert.InsertService;
import io.shardgate.io.DurableFiles;
import io.shardgate.settings.RequestLimits;
import io.shardgate.testkit.disk.FakeDisk;
import io.shardgate.testkit.runtime.EventLoop;
import io.shardgate.testkit.runtime.FakeProcess;
import io.shardgate.testkit.runtime.FakeWallClock;
import io.shardgate.testkit.runtime.Fault;
import io.shardgate.testkit.runtime.FaultInjector;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;

/** A machine whose gateway has the real write path in front of a {@link FakeClickHouse}, and starts again if it dies. */
final class SimulatedGateway {
    private final EventLoop loop;
    private final FaultInjector faults;
    private final FakeDisk disk;
    private final Clock clock;
    private final ClickHouseCatalog catalog;
    private final ShardServers servers;
    private final RetryFilter retries;
    private FakeProcess process;
    private Running running;

    record Running(
            InsertService inserts, QueueStore files, QueueAdmin queues, ParkedPieceAdmin parked, HeldBatches held) {}

    SimulatedGateway(
            Path folder,
            EventLoop loop,
            FaultInjector faults,
            ClickHouseCatalog catalog,
            ShardServers servers,
            RetryFilter retries) {
        this.loop = loop;
        this.faults = faults;
        this.catalog = catalog;
        this.servers = servers;
        this.retries = retries;
        disk = new FakeDisk(folder, faults);
        clock = new FakeWallClock(faults, disk.toString()).withZone(ZoneOffset.UTC);
        boot();
    }

    Optional<Running> running() {
        return Optional.ofNullable(running);
    }

    /** Runs a request in the gateway's process, if it is up. The request just ends if the process dies. */
    void serve(Consumer<Running> request) {
        running().ifPresent(gateway -> loop.after(Duration.ZERO, process, () -> request.accept(gateway)));
    }

    void injectFault(double probability) {
        if (faults.injects(Fault.PAUSE, probability / 2, disk)) {
            loop.pause(process, faults.upTo(Duration.ofSeconds(40)));
        }
        disk.injectFault(process, probability);
        if (running != null && !running.files().failedSyncs().isEmpty()) {
            process.kill();
        }
    }

    void losePower() {
        disk.losePower(process);
    }

    private void boot() {
        FakeProcess own = loop.newProcess();
        process = own;
        own.onDeath(() -> {
            running = null;
            loop.after(faults.upTo(Duration.ofSeconds(2)), loop.outside(), this::boot);
        });
        loop.after(Duration.ZERO, own, () -> {
            try {
                running = start(own);
            } catch (IOException | ShardgateException failure) {
                faults.record(disk + " cannot start: " + failure.getMessage());
                own.kill();
            }
        });
    }

    private Running start(FakeProcess own) throws IOException {
        Path root = disk.mount(own);
        DurableFiles.recover(root);
        Scheduler scheduler = loop.schedulerFor(own);
        MemoryBudget memory = new MemoryBudget(1L << 40);
        QueueStore queues = new QueueStore(root.resolve("queues"), 0, 4000, scheduler);
        ReceiptStore receipts = new ReceiptStore(root.resolve("receipts"), new UUID(0, 0), queues.all(), clock);
        InsertSender.Factory inserts = new InsertSender.Factory(servers, catalog, new ReplicaBreakers(clock));
        ClickHouseWriter writer = new ClickHouseWriter(
                root.resolve("seals"),
                new ClickHouseWriter.Dependencies(catalog, inserts, retries, receipts, memory, clock, scheduler));

        EpochTracker epochs = new EpochTracker(catalog);
        SenderSupervisor senders = new SenderSupervisor(
                queues,
                writer,
                catalog,
                epochs,
                receipts,
                new SendSwitches(List.of(), all -> {}),
                memory,
                clock,
                scheduler);
        GatewayInsertSink sink = new GatewayInsertSink(
                catalog,
                epochs,
                new IdempotencyKeyCache(disk.blockIds(own), catalog, clock, scheduler),
                new BackgroundDelivery(queues, receipts, clock),
                new ForegroundDelivery(writer, catalog, memory, Duration.ofMillis(5), scheduler),
                receipts,
                root);
        InsertService service = new InsertService(
                catalog::schema, sink, memory, RequestLimits.DEFAULTS, new SimpleMeterRegistry(), clock);
        writer.start();
        senders.start();
        return new Running(
                service,
                queues,
                new QueueAdmin(senders, writer, clock),
                new ParkedPieceAdmin(senders, writer, receipts, catalog, service, clock),
                writer);
    }
}
