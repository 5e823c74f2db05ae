package io.shardgate.sql.ast;

import io.shardgate.error.ErrorCode;
import java.time.ZoneId;
import java.util.Set;

/** Time zones as SQL names them. */
public final class TimeZoneNames {
    /** Java would also take offsets such as {@code GMT+3}, and give them the opposite sign to the tz database's. */
    private static final Set<String> NAMES = Set.copyOf(ZoneId.getAvailableZoneIds());

    private TimeZoneNames() {}

    public static ZoneId named(String name) {
        if (!NAMES.contains(name)) {
            throw ErrorCode.BAD_ARGUMENTS.exception("Unknown time zone " + SqlPrinter.quoteString(name)
                    + ". Use a name from the tz database, such as 'Europe/Paris'");
        }
        return ZoneId.of(name);
    }
}
