package io.shardgate.gateway.clickhouse.dedup.evidence;

import io.shardgate.client.NoResponseException;
import io.shardgate.error.ErrorCode;
import io.shardgate.gateway.clickhouse.client.ClickHouseException;
import java.util.BitSet;
import java.util.Optional;

/** Looks for the rows of one batch's pieces in their table. Once a search has been too slow, it tries no more. */
final class RowSearch {
    /** The limit where the parts have an answer already. Every duplicate pays it, and its queue waits meanwhile. */
    private static final int GLANCE_SECONDS = 1;

    private boolean canSearch = true;
    private boolean canGlance = true;

    /** It is empty if the rows cannot be compared, or the table is too large to search. */
    Optional<RowQueries.Matches> find(RowQueries queries, BitSet rows) throws NoResponseException, ClickHouseException {
        try {
            return canSearch ? queries.search(rows, RowQueries.MAX_SECONDS) : Optional.empty();
        } catch (ClickHouseException refused) {
            if (refused.code() != ErrorCode.TIMEOUT_EXCEEDED.number()) {
                throw refused;
            }
            canSearch = false;
            return Optional.empty();
        }
    }

    /** Whether a short search shows that the table lacks rows which its parts seem to hold. False proves nothing. */
    boolean contradicts(TableParts parts, RowQueries queries, BitSet rows) throws NoResponseException {
        try {
            return canGlance
                    && parts.hasOnlyInsertedRows()
                    && !parts.hasUnfetchedParts()
                    && queries.search(rows, GLANCE_SECONDS)
                            .filter(RowQueries.Matches::showsAbsence)
                            .isPresent();
        } catch (ClickHouseException refused) {
            canGlance = false;
            return false;
        }
    }
}
