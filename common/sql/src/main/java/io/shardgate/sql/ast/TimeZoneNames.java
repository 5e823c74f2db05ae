package io.shardgate.sql.ast;

import io.shardgate.error.ErrorCode;
import java.time.ZoneId;
import java.util.Optional;
import java.util.Set;

/** Resolves the names of time zones in SQL. */
public final class TimeZoneNames {
    /**
     * Only names from the tz database are accepted. Java would also accept an offset such as {@code GMT+3}, and give it
     * the opposite sign to the tz database's.
     */
    private static final Set<String> NAMES = Set.copyOf(ZoneId.getAvailableZoneIds());

    private TimeZoneNames() {}

    public static Optional<ZoneId> find(String name) {
        return NAMES.contains(name) ? Optional.of(ZoneId.of(name)) : Optional.empty();
    }

    public static ZoneId named(String name) {
        return find(name)
                .orElseThrow(() -> ErrorCode.BAD_ARGUMENTS.exception("Unknown time zone " + SqlPrinter.quoteString(name)
                        + ". Use a name from the tz database, such as 'Europe/Paris'"));
    }
}
