package io.shardgate.insert.skipped;

import org.jspecify.annotations.Nullable;

/**
 * What a receipt says of the rows that were skipped for an error.
 *
 * @param keptRows how many of them there was room for
 * @param location the route of their entry, or null if none is kept
 */
public record BadRows(long rows, long keptRows, @Nullable String location) {
    public static final String ROUTE = "/api/v1/skipped";
}
