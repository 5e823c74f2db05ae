package io.shardgate.gateway.queue;

import static java.util.Objects.requireNonNull;

import io.shardgate.concurrent.Deadline;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.queue.log.FsyncScheduler;
import io.shardgate.io.DurableFiles;
import io.shardgate.schema.DistributedTable;
import io.shardgate.settings.Setting;
import io.shardgate.settings.TableSettings;
import io.shardgate.sql.ast.TableName;
import java.io.IOException;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All of a gateway's queues. It opens them at startup, creates them on demand, and admits inserts within the limits of
 * their table and of the disk. A queue outlives its table until it is empty.
 */
public final class QueueStore implements AutoCloseable {
    private static final String RETIRED = "This gateway is retired. Send inserts to another";

    private final Path root;
    private final FreeSpaceCache disk;
    private final long diskReserve;
    private final FsyncScheduler fsyncs;
    private final Map<TableName, Map<QueueKey, ShardQueue>> byTable = new ConcurrentHashMap<>();

    /** Bytes that admitted inserts are about to write. */
    private final Map<TableName, Long> reserved = new HashMap<>();

    private final Map<TableName, Integer> insertsUnderWay = new ConcurrentHashMap<>();

    private long reservedInAll;
    private volatile boolean isRetired;
    private volatile Consumer<ShardQueue> onRecords = queue -> {};

    /**
     * @param diskReserve the bytes of the disk to leave free
     * @param journalBytes the size at which the journal starts over
     */
    public QueueStore(Path root, long diskReserve, int journalBytes, Scheduler scheduler) throws IOException {
        this(root, diskOf(root)::getUsableSpace, diskReserve, journalBytes, scheduler);
    }

    QueueStore(Path root, FreeSpaceCache.Gauge freeBytes, long diskReserve, int journalBytes, Scheduler scheduler)
            throws IOException {
        this.root = root;
        this.diskReserve = diskReserve;
        fsyncs = new FsyncScheduler(root, journalBytes, scheduler);
        disk = new FreeSpaceCache(freeBytes);
        try (Stream<Path> keyFiles = Files.find(root, 4, (file, attributes) -> file.endsWith(ShardQueue.KEY_FILE))) {
            for (Path keyFile : keyFiles.toList()) {
                load(ShardQueue.KEY_FORMAT.read(Files.readAllBytes(keyFile)), requireNonNull(keyFile.getParent()));
            }
        }
    }

    /** Space for one insert in its table's queues. While it is open, none of those queues is removed. */
    public final class Reservation implements AutoCloseable {
        private final DistributedTable table;
        private final long bytes;

        private Reservation(DistributedTable table, long bytes) {
            this.table = table;
            this.bytes = bytes;
        }

        public ShardQueue queueFor(int shard, int epoch, long namedSince) throws IOException {
            ShardQueue queue = open(new QueueKey(table.name(), table.localTable(), shard, epoch, namedSince));
            Optional<String> failure = queue.failure();
            if (failure.isPresent()) {
                throw ErrorCode.CANNOT_WRITE_TO_FILE_DESCRIPTOR.exception(failure.get());
            }
            return queue;
        }

        @Override
        public void close() {
            release(table.name(), bytes);
        }
    }

    /** Runs an insert and counts it as under way, from the parsing of its rows until they are queued. */
    public <T> T whileInserting(TableName table, Supplier<T> insert) {
        return counting(table, 1, insert);
    }

    /** Whether an insert into the table is under way. One that waits for the queues to shrink does not count. */
    public boolean areInsertsUnderWay(TableName table) {
        return insertsUnderWay.getOrDefault(table, 0) > 0;
    }

    public boolean areInsertsUnderWay() {
        return !insertsUnderWay.isEmpty();
    }

    /** Sets the listener that is called when a queue has new records to send. */
    public void onRecords(Consumer<ShardQueue> listener) {
        onRecords = listener;
    }

    public List<ShardQueue> all() {
        return byTable.values().stream()
                .flatMap(queues -> queues.values().stream())
                .sorted(Comparator.comparing(ShardQueue::folder))
                .toList();
    }

    public Collection<ShardQueue> of(TableName table) {
        return byTable.getOrDefault(table, Map.of()).values();
    }

    /**
     * Reserves space for an insert. It waits while the backlog is above {@code bytes_to_delay_insert}, and refuses an
     * insert that would take the table's queues or the disk past a limit.
     */
    public synchronized Reservation reserve(DistributedTable table, long bytes) throws IOException {
        TableName name = table.name();
        long delayAbove = table.settings().get(TableSettings.BYTES_TO_DELAY);
        long refuseAbove = table.settings().get(TableSettings.BYTES_TO_THROW);
        LongPredicate isOverLimit = backlog -> refuseAbove > 0 && backlog > 0 && backlog + bytes > refuseAbove;
        if (delayAbove > 0 && !isOverLimit.test(backlog(name))) {
            Deadline deadline =
                    Deadline.after(Duration.ofSeconds(table.settings().get(TableSettings.MAX_DELAY)));
            // An insert that waits for space does not count as under way, or the sender would delay its batch for it.
            if (!counting(name, -1, () -> deadline.await(this, () -> backlog(name) <= delayAbove))) {
                throw tooManyBytes(name, TableSettings.BYTES_TO_DELAY, delayAbove);
            }
        }
        if (isRetired) {
            throw ErrorCode.TABLE_IS_READ_ONLY.exception(RETIRED);
        }
        long backlog = backlog(name);
        // An empty queue takes one insert of any size, which could otherwise never be accepted.
        if (isOverLimit.test(backlog)) {
            throw tooManyBytes(name, TableSettings.BYTES_TO_THROW, refuseAbove);
        }
        // A table may queue only as much as it leaves free, so a stuck table never takes the others' last space.
        long free = spareDiskBytes() - reservedInAll - bytes;
        if (free < backlog) {
            throw ErrorCode.NOT_ENOUGH_SPACE.exception("The gateway's disk has " + disk.bytes() + " bytes free, and "
                    + name + " has " + backlog + " bytes queued. See system.distribution_queue for why they wait");
        }
        reserved.merge(name, bytes, Long::sum);
        reservedInAll += bytes;
        return new Reservation(table, bytes);
    }

    /** Waits for the fsyncs that one insert has requested of its queues. */
    public void awaitFsyncs(Future<?> requested) {
        fsyncs.awaitForInsert(requested);
    }

    /** Refuses further reservations, and returns once the inserts that hold one are queued. */
    public synchronized void retire() {
        isRetired = true;
        Deadline.NEVER.await(this, reserved::isEmpty);
    }

    public void resume() {
        isRetired = false;
    }

    public boolean isRetired() {
        return isRetired;
    }

    /** Completes once the journal no longer holds a copy of any record that was acknowledged before the call. */
    public Future<Boolean> eraseJournal() {
        return fsyncs.eraseJournal();
    }

    /** Wakes the inserts that wait for space. */
    public synchronized void onBacklogReduced() {
        notifyAll();
    }

    /** Returns a reason for each queue that accepts nothing until the gateway is restarted. */
    public List<String> failedSyncs() {
        return all().stream().flatMap(queue -> queue.failure().stream()).toList();
    }

    /** Returns the reasons why inserts, into all tables or into some, cannot be queued now. */
    public List<String> failures() {
        List<String> failures = new ArrayList<>(isRetired ? List.of(RETIRED) : List.of());
        failures.addAll(failedSyncs());
        try {
            if (spareDiskBytes() <= 0) {
                failures.add("The disk under " + root + " has less than " + diskReserve + " bytes free");
            }
        } catch (IOException unreadable) {
            failures.add("The disk under " + root + " cannot be read: " + unreadable.getMessage());
        }
        return failures;
    }

    /** Whether the queue has no records, no damaged files, and no insert that is about to write to it. */
    public synchronized boolean isRemovable(ShardQueue queue) {
        return !reserved.containsKey(queue.key().table())
                && queue.isEmpty()
                && queue.brokenCount().files() == 0;
    }

    /** Deletes the queue if it is still removable. Its senders must have stopped. */
    public synchronized boolean removeIfRemovable(ShardQueue queue) throws IOException {
        if (!isRemovable(queue)) {
            return false;
        }
        byTable.computeIfPresent(
                queue.key().table(),
                (table, queues) -> queues.remove(queue.key()) != null && queues.isEmpty() ? null : queues);
        queue.close();
        queue.eraseDelivered();
        // The key file goes next, so that the next start ignores whatever a crash leaves of the folder.
        Files.delete(queue.folder().resolve(ShardQueue.KEY_FILE));
        DurableFiles.syncFolder(queue.folder());
        for (Path folder = queue.folder(); !folder.equals(root); folder = requireNonNull(folder.getParent())) {
            if (folder.equals(queue.folder()) || DurableFiles.list(folder).isEmpty()) {
                DurableFiles.deleteTree(folder);
            }
        }
        return true;
    }

    @Override
    public void close() throws IOException {
        fsyncs.close();
        for (ShardQueue queue : all()) {
            queue.close();
        }
    }

    private <T> T counting(TableName table, int inserts, Supplier<T> action) {
        insertsUnderWay.merge(table, inserts, QueueStore::sumUnlessZero);
        try {
            return action.get();
        } finally {
            insertsUnderWay.merge(table, -inserts, QueueStore::sumUnlessZero);
        }
    }

    private static @Nullable Integer sumUnlessZero(Integer one, Integer other) {
        return one + other == 0 ? null : one + other;
    }

    private static FileStore diskOf(Path root) throws IOException {
        DurableFiles.createFolder(root);
        return Files.getFileStore(root);
    }

    private long spareDiskBytes() throws IOException {
        return disk.bytes() - diskReserve;
    }

    private long backlog(TableName table) {
        long bytes = reserved.getOrDefault(table, 0L);
        for (ShardQueue queue : of(table)) {
            bytes += queue.pendingBytes();
        }
        return bytes;
    }

    private ShardgateException tooManyBytes(TableName table, Setting<Long> setting, long limit) {
        return ErrorCode.DISTRIBUTED_TOO_MANY_PENDING_BYTES.exception(
                "Table " + table + " has " + backlog(table) + " bytes queued, and its " + setting.name() + " is "
                        + limit + ". See system.distribution_queue for why they wait");
    }

    private synchronized void release(TableName table, long bytes) {
        reserved.computeIfPresent(table, (name, before) -> before == bytes ? null : before - bytes);
        reservedInAll -= bytes;
        disk.spend(bytes);
        notifyAll();
    }

    private synchronized ShardQueue open(QueueKey key) throws IOException {
        ShardQueue queue = byTable.getOrDefault(key.table(), Map.of()).get(key);
        if (queue != null) {
            return queue;
        }
        Path folder = key.folderIn(root);
        DurableFiles.createFolder(folder);
        DurableFiles.replace(folder.resolve(ShardQueue.KEY_FILE), ShardQueue.KEY_FORMAT.write(key));
        return load(key, folder);
    }

    private ShardQueue load(QueueKey key, Path folder) throws IOException {
        ShardQueue queue = new ShardQueue(key, folder, fsyncs, synced -> onRecords.accept(synced));
        byTable.computeIfAbsent(key.table(), table -> new ConcurrentHashMap<>()).put(key, queue);
        return queue;
    }
}
