package io.shardgate.schema;

import io.shardgate.concurrent.TimeAndRandom;
import java.util.UUID;

/** The IDs that one table has in its life. TRUNCATE draws a new lower half, and the upper half stays. */
public final class TableIds {
    private TableIds() {}

    public static UUID afterTruncate(UUID id) {
        return new UUID(
                id.getMostSignificantBits(), TimeAndRandom.current().newId().getLeastSignificantBits());
    }

    public static boolean areOfOneTable(UUID one, UUID other) {
        return one.getMostSignificantBits() == other.getMostSignificantBits();
    }
}
