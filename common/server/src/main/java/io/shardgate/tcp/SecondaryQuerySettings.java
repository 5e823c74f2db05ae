package io.shardgate.tcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.io.Spool;
import io.shardgate.settings.SettingRegistry;
import io.shardgate.settings.StatementSettings;
import java.io.IOException;
import java.util.Set;
import java.util.stream.Collectors;

/** A ClickHouse server passes on all the settings of its user's query. This says which of them are not meant for a shard. */
final class SecondaryQuerySettings {
    private static final String INSERT_START = "INSERT INTO ";
    private static final String INSERT_END = " VALUES";

    /** It says how the sender joins its shards' results. */
    private static final Set<String> IN_QUERIES = Set.of("distributed_group_by_no_merge");

    /**
     * The sender has parsed the rows and run their query, which is all that these could change. Refusing one would block
     * its queue for good, because the settings are stored with the rows. A time zone can still change a default.
     */
    private static final Set<String> IN_INSERTS = StatementSettings.REGISTRY.entries().stream()
            .filter(entry -> entry.support() == SettingRegistry.Support.FIXED)
            .map(SettingRegistry.Entry::name)
            .filter(name -> !name.equals("session_timezone"))
            .collect(Collectors.toUnmodifiableSet());

    private SecondaryQuerySettings() {}

    static Set<String> ignoredIn(Spool sql) throws IOException {
        boolean sendsBlocks = sql.size() > INSERT_START.length()
                && hasAt(sql, 0, INSERT_START)
                && hasAt(sql, sql.size() - INSERT_END.length(), INSERT_END);
        return sendsBlocks ? IN_INSERTS : IN_QUERIES;
    }

    private static boolean hasAt(Spool sql, long position, String words) throws IOException {
        return new String(sql.read(position, words.length()), UTF_8).equals(words);
    }
}
