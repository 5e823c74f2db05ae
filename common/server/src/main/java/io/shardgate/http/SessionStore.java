package io.shardgate.http;

import io.shardgate.error.ErrorCode;
import io.shardgate.settings.Setting;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The sessions of ClickHouse's HTTP interface: what {@code SET} and {@code USE} have changed under each user's
 * {@code session_id}.
 *
 * <p>A client whose session is forgotten sends its rows to the wrong database. A session therefore ends only when its
 * client closes it, or when it has been idle for its timeout. It is never evicted to make room, and never expires while
 * a request holds it.
 *
 * @param <S> the state of a session, which is immutable
 */
public final class SessionStore<S> {
    static final int MAX_SESSIONS = 10_000;

    private static final Setting<Long> TIMEOUT =
            Setting.count("session_timeout", 60, "Seconds that an idle session lasts.");
    public static final long MAX_TIMEOUT_SECONDS = 3600;

    private final LongSupplier nanoTime;

    /** The lock of this map also guards the fields of the sessions in it. */
    private final Map<Key, StoredSession> sessions = new HashMap<>();

    private record Key(Object owner, String id) {}

    private final class StoredSession {
        S session;
        long timeoutSeconds = TIMEOUT.defaultValue();
        int holders;
        long idleSince;

        StoredSession(S session) {
            this.session = session;
        }

        boolean hasExpired(long now) {
            return holders == 0 && now - idleSince >= TimeUnit.SECONDS.toNanos(timeoutSeconds);
        }
    }

    /** One request's hold on its session. If the request has no session ID, its changes are not stored. */
    public final class Handle implements AutoCloseable {
        private final Object owner;
        private final S initial;
        private final @Nullable String id;
        private final @Nullable Long timeoutSeconds;
        private @Nullable StoredSession held;

        private Handle(Object owner, S initial, @Nullable String id, @Nullable Long timeoutSeconds) {
            this.owner = owner;
            this.initial = initial;
            this.id = id;
            this.timeoutSeconds = timeoutSeconds;
        }

        public S session() {
            if (held == null) {
                return initial;
            }
            synchronized (sessions) {
                return held.session;
            }
        }

        /**
         * Records a change, such as a {@code SET}. A session is created only here, because some clients give every
         * connection a session ID and never set anything under it.
         */
        public void update(UnaryOperator<S> change) {
            if (id != null) {
                synchronized (sessions) {
                    Key key = new Key(owner, id);
                    if (held == null) {
                        StoredSession found = find(key);
                        held = hold(found == null ? create(key, initial) : found);
                    }
                    held.session = change.apply(held.session);
                }
            }
        }

        /** How long the session may be idle. */
        public Duration timeout() {
            synchronized (sessions) {
                return Duration.ofSeconds(held == null ? TIMEOUT.defaultValue() : held.timeoutSeconds);
            }
        }

        /** Forgets the session, as {@code close_session} asks. */
        public void end() {
            if (id != null) {
                synchronized (sessions) {
                    sessions.remove(new Key(owner, id));
                }
            }
        }

        @Override
        public void close() {
            if (held != null) {
                synchronized (sessions) {
                    held.holders--;
                    held.idleSince = nanoTime.getAsLong();
                }
            }
        }

        private StoredSession hold(StoredSession session) {
            session.holders++;
            session.timeoutSeconds = timeoutSeconds == null ? session.timeoutSeconds : timeoutSeconds;
            return session;
        }
    }

    public SessionStore(LongSupplier nanoTime) {
        this.nanoTime = nanoTime;
    }

    /**
     * @param owner tells apart the callers who use the same ID
     * @param initial the state of a session that nothing has changed
     * @param mustExist whether an unknown ID is an error, as {@code session_check} asks
     */
    Handle open(Object owner, S initial, @Nullable String id, @Nullable String timeout, boolean mustExist) {
        Handle handle = new Handle(
                owner, initial, id, timeout == null ? null : Math.min(MAX_TIMEOUT_SECONDS, TIMEOUT.parse(timeout)));
        if (id != null) {
            synchronized (sessions) {
                StoredSession found = find(new Key(owner, id));
                if (found != null) {
                    handle.held = handle.hold(found);
                } else if (mustExist) {
                    throw ErrorCode.SESSION_NOT_FOUND.exception("The session has expired, or was begun at another"
                            + " process. Send its SET and USE again, without session_check");
                }
            }
        }
        return handle;
    }

    private @Nullable StoredSession find(Key key) {
        return sessions.computeIfPresent(
                key, (same, session) -> session.hasExpired(nanoTime.getAsLong()) ? null : session);
    }

    private StoredSession create(Key key, S initial) {
        if (sessions.size() == MAX_SESSIONS) {
            long now = nanoTime.getAsLong();
            sessions.values().removeIf(session -> session.hasExpired(now));
        }
        if (sessions.size() == MAX_SESSIONS) {
            throw ErrorCode.TOO_MANY_SIMULTANEOUS_QUERIES.exception("This process has " + MAX_SESSIONS
                    + " sessions, and begins no more until one expires. Reuse a session_id, or give the database and"
                    + " the settings with each request");
        }
        StoredSession created = new StoredSession(initial);
        sessions.put(key, created);
        return created;
    }
}
