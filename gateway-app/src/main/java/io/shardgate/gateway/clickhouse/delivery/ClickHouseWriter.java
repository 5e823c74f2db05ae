package io.shardgate.gateway.clickhouse.delivery;

import io.shardgate.concurrent.BoundedScheduler;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.clickhouse.catalog.ClickHouseCatalog;
import io.shardgate.gateway.clickhouse.delivery.seal.SealFolder;
import io.shardgate.gateway.clickhouse.delivery.settling.InsertSender;
import io.shardgate.gateway.delivery.background.ReceiptStore;
import io.shardgate.gateway.delivery.transport.Destination;
import io.shardgate.gateway.delivery.transport.HeldBatches;
import io.shardgate.gateway.delivery.transport.ShardWriter;
import io.shardgate.protocol.Batch;
import io.shardgate.protocol.Piece;
import io.shardgate.protocol.PieceOutcome;
import io.shardgate.sql.ast.TableName;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * The {@link ShardWriter} for ClickHouse servers. ClickHouse recognises only a whole insert that comes again, and only
 * for a while. So this class keeps the marks that our own nodes keep, and fixes each insert on disk before it is sent.
 */
public final class ClickHouseWriter implements ShardWriter, HeldBatches, AutoCloseable {
    /** A batch is in memory as its pieces' rows, as one block, and as the body. */
    private static final int COPIES_IN_MEMORY = 3;

    private static final int SETTLING_THREADS_PER_DESTINATION = 4;

    private final Path root;
    private final Dependencies dependencies;
    private final Map<SealFolder, TableWriter> writers = new LinkedHashMap<>();
    private final Map<Destination, Scheduler> schedulers = new HashMap<>();

    /**
     * What the writers of all tables share.
     *
     * @param memory for unpacked rows. It is not the senders' budget, which a sender holds while it waits for this.
     */
    public record Dependencies(
            ClickHouseCatalog catalog,
            InsertSender.Factory senders,
            RetryFilter retries,
            ReceiptStore receipts,
            MemoryBudget memory,
            Clock clock,
            Scheduler scheduler) {}

    public ClickHouseWriter(Path root, Dependencies dependencies) throws IOException {
        this.root = root;
        this.dependencies = dependencies;
        for (SealFolder folder : SealFolder.in(root)) {
            writers.put(folder, newWriter(folder));
        }
    }

    /** Settles in the background what the last run has left. */
    public void start() {
        all().forEach(TableWriter::resume);
    }

    @Override
    public List<PieceOutcome> send(Destination to, Batch batch) {
        MemoryBudget.Reservation reservation;
        try {
            reservation = dependencies.memory().reserve(COPIES_IN_MEMORY * batch.heapBytes());
        } catch (ShardgateException noMemory) {
            return Collections.nCopies(batch.items().size(), new PieceOutcome.Deferred(noMemory));
        }
        try (reservation) {
            return sendByTable(to, batch);
        }
    }

    private List<PieceOutcome> sendByTable(Destination to, Batch batch) {
        List<Supplier<PieceOutcome>> outcomes = new ArrayList<>();
        Map<TableName, List<BatchSealer.Entry>> byTable = new LinkedHashMap<>();
        for (Batch.Item item : batch.items()) {
            try {
                Piece piece = item.piece().unpack();
                BatchSealer.Entry entry = new BatchSealer.Entry(item.number(), piece);
                byTable.computeIfAbsent(piece.table(), table -> new ArrayList<>())
                        .add(entry);
                outcomes.add(entry::outcome);
            } catch (ShardgateException unreadable) {
                outcomes.add(() -> PieceOutcome.stoppedBy(unreadable));
            }
        }
        byTable.forEach((table, entries) -> {
            try {
                writerOf(new SealFolder(root, to, table)).send(batch.source(), batch.floor(), entries);
            } catch (IOException | ShardgateException untried) {
                entries.forEach(entry -> entry.failUnlessAnswered(ShardgateException.of(untried)));
            }
        });
        return outcomes.stream().map(Supplier::get).toList();
    }

    @Override
    public List<HeldBatch> list() {
        return all().stream().flatMap(writer -> writer.held().stream()).toList();
    }

    @Override
    public void retry(Predicate<TableName> tables) throws IOException {
        for (TableWriter writer : all()) {
            if (tables.test(writer.table())) {
                writer.retry();
            }
        }
    }

    @Override
    public Optional<Instant> oldestUnsettled() {
        return all().stream()
                .flatMap(writer -> writer.unsettledSince().stream())
                .min(Comparator.naturalOrder());
    }

    @Override
    public void close() throws IOException {
        for (TableWriter writer : all()) {
            writer.close();
        }
    }

    private synchronized List<TableWriter> all() {
        return List.copyOf(writers.values());
    }

    private synchronized TableWriter writerOf(SealFolder folder) throws IOException {
        TableWriter writer = writers.get(folder);
        if (writer == null) {
            writer = newWriter(folder);
            writers.put(folder, writer);
        }
        return writer;
    }

    private TableWriter newWriter(SealFolder folder) throws IOException {
        Scheduler scheduler = schedulers.computeIfAbsent(
                folder.destination(),
                destination -> new BoundedScheduler(dependencies.scheduler(), SETTLING_THREADS_PER_DESTINATION));
        return new TableWriter(folder, dependencies, scheduler);
    }
}
