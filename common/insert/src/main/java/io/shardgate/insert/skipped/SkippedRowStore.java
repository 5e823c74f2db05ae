package io.shardgate.insert.skipped;

import static java.util.stream.Collectors.toMap;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ErrorKind;
import io.shardgate.error.ShardgateException;
import io.shardgate.io.DurableFiles;
import io.shardgate.sql.ast.TableName;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The bad rows that this process keeps, in one file for each insert. Rows that are kept stay until they are discarded
 * or expire. Nothing is evicted for newer rows: those that find no room are not kept, and their producer is told.
 */
public final class SkippedRowStore {
    private static final Logger LOG = LoggerFactory.getLogger(SkippedRowStore.class);
    private static final String SUFFIX = ".rows";
    private static final int SLICE_BYTES = 1 << 20;

    private final Path folder;
    private final Path scratch;
    private final SkippedRowLimits limits;
    private final SkippedRowSpace space;
    private final Meter.MeterProvider<Counter> dropped;
    private final Map<String, SkippedRowEntry> byId = new HashMap<>();
    private final NavigableMap<String, SkippedRowEntry> newestFirst = new TreeMap<>();
    private final Map<TableName, SkippedRowTotals> notKept = new HashMap<>();

    /** @param damaged the folder to which unreadable files are moved */
    public SkippedRowStore(Path folder, Path scratch, Path damaged, SkippedRowLimits limits, MeterRegistry meters)
            throws IOException {
        this.folder = folder;
        this.scratch = scratch;
        this.limits = limits;
        space = new SkippedRowSpace(limits);
        dropped = Counter.builder("shardgate.skipped.dropped.rows")
                .description("Bad rows that found no room or have expired")
                .withRegistry(meters);
        Gauge.builder("shardgate.skipped.bytes", space, SkippedRowSpace::total)
                .description("The space that kept bad rows take")
                .register(meters);
        DurableFiles.createFolder(folder);
        for (Path file : DurableFiles.list(folder)) {
            load(file, damaged);
        }
    }

    public static ShardgateException notFound(String id) {
        return ErrorCode.BAD_ARGUMENTS
                .exception("There are no skipped rows " + id + ". They may have been discarded, or have expired")
                .withKind(ErrorKind.NOT_FOUND);
    }

    /** Returns the chosen entries, the newest first. */
    public synchronized List<SkippedRowEntry> list(SkippedRowSelection selection) {
        Stream<SkippedRowEntry> candidates =
                selection.id() == null ? newestFirst.values().stream() : find(selection.id()).stream();
        return candidates.filter(selection::matches).limit(selection.limit()).toList();
    }

    public synchronized List<SkippedRowTotals> totals() {
        return List.copyOf(
                Stream.concat(byId.values().stream().map(SkippedRowTotals::ofKept), notKept.values().stream())
                        .collect(toMap(SkippedRowTotals::tableName, totals -> totals, SkippedRowTotals::plus))
                        .values());
    }

    /** Returns the next bytes of an entry's {@link SkippedRowFile}, or none at its end. */
    public byte[] read(String id, long offset) throws IOException {
        Path path = fileOf(find(id).orElseThrow(() -> notFound(id)));
        try (FileChannel file = FileChannel.open(path)) {
            return DurableFiles.read(file, offset, (int) Math.max(0, Math.min(SLICE_BYTES, file.size() - offset)));
        } catch (NoSuchFileException discarded) {
            throw notFound(id);
        }
    }

    /** Deletes the chosen entries durably, and returns their sums, one for each table. */
    public List<SkippedRowTotals> discard(SkippedRowSelection selection) throws IOException {
        Map<TableName, SkippedRowTotals> sums = new HashMap<>();
        for (SkippedRowEntry entry : list(selection)) {
            if (delete(entry)) {
                sums.merge(entry.tableName(), SkippedRowTotals.ofKept(entry), SkippedRowTotals::plus);
            }
        }
        if (selection.tables() != null) {
            synchronized (this) {
                notKept.keySet().removeAll(selection.tables());
            }
        }
        DurableFiles.syncFolder(folder);
        return List.copyOf(sums.values());
    }

    /** Deletes the entries that have passed the age limit. */
    public void expire(Instant now) throws IOException {
        Instant oldest = now.minus(limits.maxAge());
        synchronized (this) {
            notKept.values().removeIf(totals -> totals.newestAt().isBefore(oldest));
        }
        for (SkippedRowTotals gone : discard(new SkippedRowSelection(null, null, oldest, null, Integer.MAX_VALUE))) {
            countDropped(gone.tableName(), "expired", gone.rows());
            LOG.warn(
                    "{} skipped rows of {} have expired (shardgate.skipped-rows.max-age)",
                    gone.rows(),
                    gone.tableName());
        }
    }

    SkippedRowSpace space() {
        return space;
    }

    Path scratch() {
        return scratch;
    }

    Path folder() {
        return folder;
    }

    synchronized Optional<SkippedRowEntry> find(String id) {
        return Optional.ofNullable(byId.get(id));
    }

    /**
     * Gives a synced file its name, unless another try of the insert has kept as many rows. The name is durable after
     * the folder's next sync.
     */
    synchronized void publish(SkippedRowEntry entry, Path pending) throws IOException {
        SkippedRowEntry earlier = byId.get(entry.id());
        if (earlier != null && earlier.keptRows() >= entry.keptRows()) {
            return;
        }
        Files.move(pending, fileOf(entry), StandardCopyOption.ATOMIC_MOVE);
        if (earlier != null) {
            unlist(earlier);
        }
        enlist(entry);
    }

    /** Records that some of an acknowledged insert's bad rows found no room. */
    synchronized void foundNoRoom(SkippedRowEntry entry, long rows) {
        if (!notKept.containsKey(entry.tableName())) {
            LOG.warn(
                    "Bad rows of {} are skipped without being kept, because there is no room for them. Discard the"
                            + " kept ones, or raise shardgate.skipped-rows.table-size and total-size",
                    entry.tableName());
        }
        notKept.merge(entry.tableName(), SkippedRowTotals.ofNotKept(entry, rows), SkippedRowTotals::plus);
        countDropped(entry.tableName(), "full", rows);
    }

    private void countDropped(TableName table, String cause, long rows) {
        dropped.withTags("table", table.toString(), "cause", cause).increment((double) rows);
    }

    private void load(Path file, Path damaged) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            enlist(new SkippedRowFile(in).entry());
        } catch (ShardgateException unreadable) {
            if (unreadable.code() == ErrorCode.UNKNOWN_FORMAT_VERSION) {
                throw unreadable;
            }
            DurableFiles.createFolder(damaged);
            Files.move(file, damaged.resolve(DurableFiles.nameOf(file)), StandardCopyOption.ATOMIC_MOVE);
            LOG.error("{} was moved to {}. {}", file, damaged, unreadable.message());
        }
    }

    private synchronized boolean delete(SkippedRowEntry entry) throws IOException {
        if (!entry.equals(byId.get(entry.id()))) {
            return false;
        }
        Files.deleteIfExists(fileOf(entry));
        unlist(entry);
        return true;
    }

    private void enlist(SkippedRowEntry entry) {
        byId.put(entry.id(), entry);
        newestFirst.put(entry.cursor(), entry);
        space.add(entry.tableName(), SkippedRowSpace.of(entry.bytes()));
    }

    private void unlist(SkippedRowEntry entry) {
        byId.remove(entry.id());
        newestFirst.remove(entry.cursor());
        space.add(entry.tableName(), -SkippedRowSpace.of(entry.bytes()));
    }

    private Path fileOf(SkippedRowEntry entry) {
        return folder.resolve(entry.id() + SUFFIX);
    }
}
