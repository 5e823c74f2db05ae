package io.shardgate.store;

import static java.util.Objects.requireNonNull;

import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.io.DurableFiles;
import java.io.IOException;
import java.io.SyncFailedException;
import java.nio.channels.ClosedChannelException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.h2.mvstore.DataUtils;
import org.h2.mvstore.MVStoreException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The {@link Catalog} in a process's H2 database. It shares the data folder's format version.
 *
 * <ul>
 *   <li>If the file cannot be read at the start, it is moved aside and the catalog starts empty. Everything in it also
 *       exists elsewhere, and the catalog's users fill it again from there.
 *   <li>After a failed write the file is reopened, which loses what had not been synced.
 *   <li>After a failed fsync, a read may return data that is not on the disk. From then on every call fails until the
 *       process is restarted. The same holds if the file is found damaged while it is in use.
 * </ul>
 */
public final class H2Catalog implements Catalog, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(H2Catalog.class);
    private static final String SUFFIX = ".mv.db";

    /** Reopening is slow, so a full disk must not cause it on every call. */
    private static final Duration REOPEN_DELAY = Duration.ofSeconds(1);

    private final Path database;
    private final Path file;
    private final Path damaged;
    private @Nullable H2Session session;
    private @Nullable Item lastSynced;
    private ShardgateException lastFailure = ErrorCode.NETWORK_ERROR.exception("The server is shutting down");
    private Deadline nextTry = Deadline.after(Duration.ZERO);
    private volatile @Nullable String restartReason;

    private interface Call<T> {
        T on(H2Session session) throws SQLException, IOException;
    }

    /**
     * @param database the file's path without {@code .mv.db}
     * @param damaged the folder in which a damaged file is kept
     */
    public H2Catalog(Path database, Path damaged) {
        if (database.toString().contains(";")) {
            throw ErrorCode.BAD_ARGUMENTS.exception("H2 cannot use a path that contains ';': " + database);
        }
        this.database = database;
        this.damaged = damaged;
        file = Path.of(database + SUFFIX);
        try {
            Optional<String> damage = openAndCheck();
            if (damage.isPresent()) {
                Files.move(file, quarantinePath(damage.get()));
                open();
            }
            DurableFiles.syncFolder(requireNonNull(file.getParent()));
        } catch (SQLException | IOException failure) {
            abandon();
            throw failed(failure);
        }
    }

    @Override
    public Optional<byte[]> get(String shelf, long number) {
        return call(open -> open.get(shelf, number));
    }

    @Override
    public void put(Item item) {
        call(open -> {
            open.put(item);
            return true;
        });
    }

    @Override
    public void putSynced(List<Item> items) {
        call(open -> {
            for (Item item : items) {
                open.put(item);
            }
            open.sync();
            lastSynced = items.get(items.size() - 1);
            return true;
        });
    }

    @Override
    public void deleteBelow(String shelf, long number) {
        call(open -> {
            if (lastSynced != null && lastSynced.shelf().equals(shelf) && lastSynced.number() < number) {
                lastSynced = null;
            }
            open.deleteBelow(shelf, number);
            return true;
        });
    }

    @Override
    public synchronized void reportDamage(String finding) {
        try {
            Files.copy(file, quarantinePath(finding));
        } catch (IOException uncopied) {
            LOG.warn("The damaged catalog could not be kept", uncopied);
        }
    }

    /** A message for the operator about each damaged file that has not been deleted yet. */
    public List<String> damageReports() {
        try {
            return DurableFiles.list(damaged).stream()
                    .filter(kept -> DurableFiles.nameOf(kept).endsWith(SUFFIX))
                    .map(kept -> "The catalog was found damaged and has been filled again. Check the disk, and delete "
                            + kept)
                    .toList();
        } catch (IOException unreadable) {
            return List.of(damaged + " cannot be read: " + unreadable);
        }
    }

    /** The failure that only a restart can clear, if there has been one. */
    public Optional<String> restartReason() {
        return Optional.ofNullable(restartReason);
    }

    @Override
    public synchronized void close() {
        nextTry = Deadline.NEVER;
        try {
            if (session != null) {
                session.close();
                session = null;
            }
        } catch (SQLException unwritten) {
            LOG.warn(
                    "The catalog closes without its latest copies. {}",
                    failed(unwritten).message());
            abandon();
        }
    }

    /**
     * Runs a call, which must be idempotent. If it fails in a session that was already open, it is tried once more in a
     * new one, because H2's background writer may have closed the database long before this call.
     */
    private synchronized <T> T call(Call<T> call) {
        while (nextTry.hasPassed()) {
            H2Session earlier = session;
            try {
                return call.on(earlier == null ? reopen() : earlier);
            } catch (SQLException | IOException failure) {
                abandon();
                lastFailure = failed(failure);
                if (failure instanceof SyncFailedException || (earlier == null && isDamage(failure))) {
                    lastFailure = lastFailure.withMessage(
                            lastFailure.message() + ". Check the disk and restart this process");
                    restartReason = lastFailure.message();
                    nextTry = Deadline.NEVER;
                } else if (earlier == null) {
                    nextTry = Deadline.after(REOPEN_DELAY);
                }
            }
        }
        throw lastFailure;
    }

    private Optional<String> openAndCheck() throws SQLException, IOException {
        if (Files.exists(file) && Files.size(file) == 0) {
            return Optional.of("It is empty");
        }
        try {
            open().readEverything();
            return Optional.empty();
        } catch (SQLException failure) {
            if (!isDamage(failure)) {
                throw failure;
            }
            abandon();
            return Optional.of(rootOf(failure).toString());
        }
    }

    private H2Session reopen() throws SQLException, IOException {
        H2Session opened = open();
        if (lastSynced != null
                && opened.get(lastSynced.shelf(), lastSynced.number()).isEmpty()) {
            throw new SQLException("It has lost what was synced");
        }
        return opened;
    }

    /**
     * Opens a session and syncs the file. An earlier session's unsynced writes become readable, so they must be
     * durable.
     */
    private H2Session open() throws SQLException, IOException {
        H2Session opened = new H2Session(database);
        session = opened;
        opened.createTable();
        opened.sync();
        return opened;
    }

    private void abandon() {
        if (session != null) {
            session.abandon();
            session = null;
        }
    }

    /**
     * A corrupt file can make H2 fail in any way, so every failure counts as damage unless its cause is known to
     * differ.
     */
    private static boolean isDamage(Exception failure) {
        return causesOf(failure)
                .noneMatch(cause -> cause instanceof FileSystemException
                        || cause instanceof ClosedChannelException
                        || (cause instanceof MVStoreException own
                                && Set.of(
                                                DataUtils.ERROR_WRITING_FAILED,
                                                DataUtils.ERROR_FILE_LOCKED,
                                                DataUtils.ERROR_CLOSED)
                                        .contains(own.getErrorCode())));
    }

    private static Stream<Throwable> causesOf(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause);
    }

    private static Throwable rootOf(Throwable failure) {
        return causesOf(failure).reduce(failure, (outer, inner) -> inner);
    }

    private Path quarantinePath(String finding) throws IOException {
        Path kept = Files.createDirectories(damaged)
                .resolve(DurableFiles.nameOf(database) + "-" + UUID.randomUUID() + SUFFIX);
        LOG.error("The catalog {} is damaged. It is kept as {}, and filled again. {}", file, kept, finding);
        return kept;
    }

    private ShardgateException failed(Exception failure) {
        return ErrorCode.CANNOT_WRITE_TO_FILE_DESCRIPTOR.exception(
                "The catalog " + file + " failed: " + rootOf(failure).getMessage(), failure);
    }
}
