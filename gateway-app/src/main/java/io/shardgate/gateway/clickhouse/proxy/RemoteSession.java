package io.shardgate.gateway.clickhouse.proxy;

import io.shardgate.interpreter.Session;
import io.shardgate.settings.Settings;
import java.net.URI;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the gateway knows of a session that lives on a ClickHouse server. Inserts never get there, so it keeps what they
 * must honour.
 *
 * @param home null until a statement has left something in the session
 * @param database empty until {@code USE}
 * @param settings as {@code SET} gave them. ClickHouse has accepted them, and we may not know them.
 * @param obstacle why the session's inserts cannot be taken, or an empty string
 */
record RemoteSession(
        @Nullable Home home,
        String database,
        Map<String, String> settings,
        Set<String> temporaryTables,
        String obstacle) {

    static final RemoteSession NEW = new RemoteSession(null, "", Map.of(), Set.of(), "");

    /** ClickHouse has under 2,000 settings, but a client can make up any number of parameters and tables. */
    private static final int MAX_NAMES = 3000;

    /**
     * @param id the session's ID on the server. It is not the client's, so that users who share a login cannot meet, and
     *     a session that has ended here cannot go on there.
     * @param usedAtNanos when the server last saw the session
     */
    record Home(URI server, String id, long usedAtNanos) {}

    RemoteSession at(Home other) {
        return new RemoteSession(other, database, settings, temporaryTables, obstacle);
    }

    RemoteSession withDatabase(String other) {
        return new RemoteSession(home, other, settings, temporaryTables, obstacle);
    }

    RemoteSession withSettings(Map<String, String> changes) {
        Map<String, String> all = new HashMap<>(settings);
        all.putAll(changes);
        if (all.size() > MAX_NAMES) {
            return withObstacle("it has set more than " + MAX_NAMES + " settings and parameters");
        }
        return new RemoteSession(home, database, Map.copyOf(all), temporaryTables, obstacle);
    }

    RemoteSession withTemporaryTable(String name, boolean exists) {
        Set<String> all = new HashSet<>(temporaryTables);
        all.remove(name);
        if (exists) {
            all.add(name);
        }
        if (all.size() > MAX_NAMES) {
            return withObstacle("it has more than " + MAX_NAMES + " temporary tables");
        }
        return new RemoteSession(home, database, settings, Set.copyOf(all), obstacle);
    }

    RemoteSession withObstacle(String reason) {
        return new RemoteSession(home, database, settings, temporaryTables, reason);
    }

    /** The values that {@code SET param_NAME} has given to placeholders. */
    Map<String, String> parameters() {
        Map<String, String> parameters = new HashMap<>();
        settings.forEach((name, value) -> {
            if (name.startsWith(Session.PARAMETER_PREFIX) && !value.equals(Settings.DEFAULT)) {
                parameters.put(name.substring(Session.PARAMETER_PREFIX.length()), value);
            }
        });
        return parameters;
    }
}
