package io.shardgate.insert.skipped;

import io.shardgate.error.ShardgateException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/** The {@link SkippedRowStore}s that a process answers for: a node for its own, and a gateway for all gateways'. */
public interface SkippedRowArchive {
    /** The items of the stores that have answered, in no order, and the gateways that have not. */
    record Gathered<T>(List<T> items, List<SilentGateway> silentGateways) {}

    record SilentGateway(String name, String error) {}

    Gathered<SkippedRowTotals> totals();

    /** The selection's limit holds for each store. */
    Gathered<SkippedRowEntry> list(SkippedRowSelection selection);

    Gathered<SkippedRowTotals> discard(SkippedRowSelection selection) throws IOException;

    /**
     * Opens the entry's {@link SkippedRowFile}, in the store that has kept most of its rows.
     *
     * @throws ShardgateException if no store that answers has it
     */
    InputStream open(String id);
}
