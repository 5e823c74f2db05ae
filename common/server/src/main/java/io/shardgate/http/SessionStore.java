package io.shardgate.http;

import io.shardgate.auth.User;
import io.shardgate.error.ErrorCode;
import io.shardgate.interpreter.Session;
import io.shardgate.settings.Setting;
import io.shardgate.sql.ast.Statement;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The sessions of ClickHouse's HTTP interface: what {@code SET} and {@code USE} have changed under each user's
 * {@code session_id}.
 *
 * <p>A client whose session is forgotten sends its rows to the wrong database. A session therefore ends only when its
 * client closes it, or when it has been idle for its timeout. It is never evicted to make room, and never expires while
 * a request holds it.
 */
final class SessionStore {
    static final int MAX_SESSIONS = 10_000;

    private static final Setting<Long> TIMEOUT =
            Setting.count("session_timeout", 60, "Seconds that an idle session lasts.");
    private static final long MAX_TIMEOUT_SECONDS = 3600;

    private final LongSupplier nanoTime;

    /** The lock of this map also guards the fields of the sessions in it. */
    private final Map<Key, StoredSession> sessions = new HashMap<>();

    private record Key(User user, String id) {}

    private static final class StoredSession {
        Session session = Session.DEFAULT;
        long timeoutSeconds = TIMEOUT.defaultValue();
        int holders;
        long idleSince;

        boolean hasExpired(long now) {
            return holders == 0 && now - idleSince >= TimeUnit.SECONDS.toNanos(timeoutSeconds);
        }
    }

    /** One request's hold on its session. If the request has no session ID, its changes are not stored. */
    final class Handle implements AutoCloseable {
        private final User user;
        private final @Nullable String id;
        private final @Nullable Long timeoutSeconds;
        private @Nullable StoredSession held;

        private Handle(User user, @Nullable String id, @Nullable Long timeoutSeconds) {
            this.user = user;
            this.id = id;
            this.timeoutSeconds = timeoutSeconds;
        }

        Session session() {
            if (held == null) {
                return Session.DEFAULT.withUser(user);
            }
            synchronized (sessions) {
                return held.session;
            }
        }

        /**
         * Records a {@code SET} or {@code USE}. A session is created only here, because some clients give every
         * connection a session ID and never set anything under it.
         */
        void apply(Statement statement) {
            if (id != null) {
                synchronized (sessions) {
                    Key key = new Key(user, id);
                    if (held == null) {
                        StoredSession found = find(key);
                        held = hold(found == null ? create(key) : found);
                    }
                    held.session = held.session.after(statement);
                }
            }
        }

        /** Forgets the session, as {@code close_session} asks. */
        void end() {
            if (id != null) {
                synchronized (sessions) {
                    sessions.remove(new Key(user, id));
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

    SessionStore(LongSupplier nanoTime) {
        this.nanoTime = nanoTime;
    }

    /** @param mustExist whether an unknown ID is an error, as {@code session_check} asks */
    Handle open(User user, @Nullable String id, @Nullable String timeout, boolean mustExist) {
        Handle handle =
                new Handle(user, id, timeout == null ? null : Math.min(MAX_TIMEOUT_SECONDS, TIMEOUT.parse(timeout)));
        if (id != null) {
            synchronized (sessions) {
                StoredSession found = find(new Key(user, id));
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

    private StoredSession create(Key key) {
        if (sessions.size() == MAX_SESSIONS) {
            long now = nanoTime.getAsLong();
            sessions.values().removeIf(session -> session.hasExpired(now));
        }
        if (sessions.size() == MAX_SESSIONS) {
            throw ErrorCode.TOO_MANY_SIMULTANEOUS_QUERIES.exception("This process has " + MAX_SESSIONS
                    + " sessions, and begins no more until one expires. Reuse a session_id, or give the database and"
                    + " the settings with each request");
        }
        StoredSession created = new StoredSession();
        created.session = Session.DEFAULT.withUser(key.user());
        sessions.put(key, created);
        return created;
    }
}
