package io.shardgate.gateway.clickhouse.mirror;

import io.shardgate.client.NoResponseException;
import io.shardgate.concurrent.BackgroundJob;
import io.shardgate.concurrent.Deadline;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.clickhouse.catalog.ServerCatalog;
import io.shardgate.gateway.clickhouse.client.ClickHouseException;
import java.net.URI;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks one server for its fingerprint again and again, and reads its catalog when that has changed. */
final class ServerPoller implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ServerPoller.class);
    private static final Duration INTERVAL = Duration.ofSeconds(2);
    private static final Duration INTERVAL_WHILE_DOWN = Duration.ofMillis(500);

    /** Inserts that are about to be refused ask for a look. However many there are, looks are this far apart. */
    private static final Duration MIN_INTERVAL = Duration.ofMillis(50);

    /** The fingerprint misses a few changes, such as a new SQL function or an ALTER in a Memory database. */
    private static final Duration FULL_READ_INTERVAL = Duration.ofMinutes(5);

    private final URI server;
    private final CatalogReader reader;
    private final Listener listener;
    private final BackgroundJob job;

    private CatalogReader.@Nullable Fingerprint lastRead;
    private Deadline nextFullRead = Deadline.after(Duration.ZERO);
    private Deadline nextLook = Deadline.after(Duration.ZERO);
    private volatile @Nullable String failure;
    private volatile boolean isAlive;

    private long looksAsked;
    private long looksDone;
    private boolean isFullReadAsked;

    /** Is called on the poller's thread, before anybody who waits for the look goes on. */
    interface Listener {
        /** @param catalog null if the server did not answer, or has not changed */
        void onLook(URI server, @Nullable ServerCatalog catalog);
    }

    ServerPoller(URI server, CatalogReader reader, Scheduler scheduler, Listener listener) {
        this.server = server;
        this.reader = reader;
        this.listener = listener;
        job = new BackgroundJob("Reading the catalog of " + server, scheduler, this::step);
    }

    /** Asks for a look that starts after this call, and returns its number. */
    synchronized long look(boolean inFull) {
        isFullReadAsked |= inFull;
        job.wake();
        return ++looksAsked;
    }

    synchronized void await(long look, Deadline deadline) {
        deadline.await(this, () -> looksDone >= look);
    }

    boolean isAlive() {
        return isAlive;
    }

    /** Why the last look failed, if it did. */
    Optional<String> failure() {
        return Optional.ofNullable(failure);
    }

    /** Does not wait for a look that is under way, which may hang on the network for seconds. */
    @Override
    public void close() {
        job.cancel();
    }

    private Duration step() {
        Deadline.sleep(nextLook.remaining());
        nextLook = Deadline.after(MIN_INTERVAL);
        long look;
        synchronized (this) {
            look = looksAsked;
            lastRead = isFullReadAsked || nextFullRead.hasPassed() ? null : lastRead;
            isFullReadAsked = false;
        }
        CatalogReader.Fingerprint confirmed = lastRead;
        lastRead = null;
        try {
            lastRead = lookAtServer(confirmed);
        } catch (RuntimeException unusable) {
            failure = "The gateway cannot use the catalog of ClickHouse at " + server + ": "
                    + ShardgateException.of(unusable).message();
            throw unusable;
        } finally {
            synchronized (this) {
                looksDone = look;
                notifyAll();
            }
        }
        return isAlive ? INTERVAL : INTERVAL_WHILE_DOWN;
    }

    /** Returns the fingerprint of what the listener now has, or null if the server did not answer. */
    private CatalogReader.@Nullable Fingerprint lookAtServer(CatalogReader.@Nullable Fingerprint confirmed) {
        CatalogReader.Fingerprint fingerprint = null;
        ServerCatalog catalog = null;
        String problem = null;
        try {
            fingerprint = reader.fingerprint();
            if (confirmed == null || !fingerprint.confirms(confirmed)) {
                catalog = reader.read();
                nextFullRead = Deadline.after(FULL_READ_INTERVAL);
            }
        } catch (NoResponseException silent) {
            problem = String.valueOf(silent.getMessage());
        } catch (ClickHouseException refused) {
            problem = "ClickHouse at " + server + " does not let the gateway read its system tables. Code "
                    + refused.code() + ": " + refused.message();
        }
        if (problem != null && failure == null) {
            LOG.warn("{}", problem);
        } else if (problem == null && failure != null) {
            LOG.info("ClickHouse at {} answers again", server);
        }
        failure = problem;
        isAlive = problem == null;
        listener.onLook(server, catalog);
        return problem == null ? fingerprint : null;
    }
}
