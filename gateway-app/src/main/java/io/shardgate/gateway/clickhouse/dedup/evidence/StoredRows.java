package io.shardgate.gateway.clickhouse.dedup.evidence;

import io.shardgate.gateway.clickhouse.delivery.RetryFilter.Confirmation;
import io.shardgate.gateway.delivery.transport.Destination;
import io.shardgate.protocol.Piece;
import io.shardgate.sql.ast.TableName;
import java.net.URI;
import java.time.Duration;
import java.util.BitSet;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds out whether ClickHouse still has the rows that it once confirmed. */
public interface StoredRows {
    /**
     * Notes where a batch went that the server has confirmed. It is empty if the server cannot say.
     *
     * @param sinceSealed the time since before the batch's first send
     */
    Optional<Footprint> footprintOf(
            TableName table, URI server, Duration sinceSealed, Optional<Confirmation> confirmation);

    /** Begins a look at the table, which shows at least every drop that has returned by now. */
    Inspection inspect(TableName table);

    /**
     * Answers for the pieces of one batch. Each method throws a transient error if a server cannot be asked now, and a
     * lasting one if the answer cannot be known.
     */
    interface Inspection {
        /**
         * Returns the piece's rows that fall into partitions in which an earlier batch is kept.
         *
         * @param footprint null if none could be taken
         * @param hadSameRows whether the earlier batch had these very rows, and not others under the same token
         * @param candidates the rows to ask about
         */
        BitSet keptRows(
                Destination earlier,
                @Nullable Footprint footprint,
                Piece piece,
                BitSet candidates,
                boolean hadSameRows);

        /** Whether any rows of an earlier batch may still be there, in whatever partition. */
        boolean mayKeepAny(Destination earlier, @Nullable Footprint footprint);

        /** Whether it is certain that the destination has never stored these rows, or has dropped them. */
        boolean lacks(Destination destination, Piece piece);
    }
}
