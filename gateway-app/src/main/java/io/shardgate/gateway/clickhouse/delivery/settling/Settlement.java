package io.shardgate.gateway.clickhouse.delivery.settling;

import io.shardgate.cluster.Replica;
import io.shardgate.error.ShardgateException;

/** What is known of an insert after an attempt to send it. */
public sealed interface Settlement {
    /** The rows are stored once, in the table and in its views' targets.
     *
     * @param isConfirmedNow whether this attempt got the confirmation. Otherwise the server's log shows an earlier one.
     */
    record Stored(Replica replica, boolean isConfirmedNow) implements Settlement {}

    sealed interface Failure extends Settlement {
        ShardgateException reason();
    }

    /** No attempt has written anything or ever will, through no fault of the rows. They may be encoded anew. */
    record NotWritten(ShardgateException reason) implements Failure {}

    /** The first attempt wrote nothing, because of some of its rows or their many partitions. They may be split. */
    record RowsRefused(ShardgateException reason) implements Failure {}

    /** Some or all of the rows may be stored. The same insert has to be sent again, and may then succeed. */
    record Unsettled(ShardgateException reason) implements Failure {}

    /** As {@link Unsettled}, but the insert will fail until the schema changes, as when a view refuses a row. */
    record Incomplete(ShardgateException reason) implements Failure {}

    /** The rows may be stored, and sending them again may store them twice. Only an operator can decide. */
    record InDoubt(ShardgateException reason) implements Failure {}
}
