package io.shardgate.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.auth.User;
import io.shardgate.interpreter.Session;
import io.shardgate.sql.parser.SqlParser;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class SessionStoreTest {
    private long seconds;
    private final SessionStore<Session> sessions = new SessionStore<>(() -> TimeUnit.SECONDS.toNanos(seconds));

    @Test
    void aNewSessionIsRefusedUntilAnOldOneExpires() {
        for (int i = 0; i < SessionStore.MAX_SESSIONS; i++) {
            use("s" + i, "db" + i);
        }
        assertThatThrownBy(() -> use("late", "other")).hasMessageContaining("10000 sessions");
        for (int i = 0; i < SessionStore.MAX_SESSIONS; i++) {
            assertThat(databaseOf("s" + i)).isEqualTo("db" + i);
        }

        seconds += 59;
        use("s0", "changed");
        seconds += 1;
        use("late", "other");
        assertThat(databaseOf("late")).isEqualTo("other");
        assertThat(databaseOf("s0")).isEqualTo("changed");
    }

    @Test
    void aSessionOutlastsARequestThatIsLongerThanItsTimeout() {
        use("s", "db");
        try (SessionStore<Session>.Handle slow = open("s")) {
            seconds += 600;
            assertThat(databaseOf("s")).isEqualTo("db");
            seconds += 600;
            slow.update(session -> session.after(SqlParser.statement("SET insert_deduplicate = 0")));
        }
        seconds += 59;
        assertThat(databaseOf("s")).isEqualTo("db");
    }

    @Test
    void aClientCanAskToFailOnceItsSessionHasExpired() {
        use("s", "db");
        sessions.open(User.UNRESTRICTED, Session.DEFAULT, "s", "5", true).close();
        seconds += 5;
        assertThatThrownBy(() -> sessions.open(User.UNRESTRICTED, Session.DEFAULT, "s", null, true))
                .hasMessageContaining("has expired");
    }

    private void use(String id, String database) {
        try (SessionStore<Session>.Handle handle = open(id)) {
            handle.update(session -> session.after(SqlParser.statement("USE " + database)));
        }
    }

    private String databaseOf(String id) {
        try (SessionStore<Session>.Handle handle = open(id)) {
            return handle.session().database();
        }
    }

    private SessionStore<Session>.Handle open(String id) {
        return sessions.open(User.UNRESTRICTED, Session.DEFAULT, id, null, false);
    }
}
