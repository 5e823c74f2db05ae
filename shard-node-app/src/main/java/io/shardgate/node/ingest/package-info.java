/**
 * The insert path of a node, from a batch to a committed part.
 *
 * <p>On the request's thread, {@link IngestService} collects the pieces in a {@link PendingBatch}. For each
 * {@link PendingPiece} it prepares a {@link TableWrite}, which holds the {@link PartitionRows} with their block IDs and
 * the results of the table's views.
 *
 * <p>The pieces then wait in a {@link GroupCommitQueue}. A {@link GroupCommit} takes all that are waiting and makes a
 * {@link CommitPlan}, which drops duplicates and fills a {@link LogEntryBuilder}. The commit writes and syncs the
 * planned parts, appends one log entry, and only then completes the pieces.
 */
@NullMarked
package io.shardgate.node.ingest;

import org.jspecify.annotations.NullMarked;
