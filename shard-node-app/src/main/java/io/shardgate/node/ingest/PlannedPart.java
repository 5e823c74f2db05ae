package io.shardgate.node.ingest;

import java.util.List;
import java.util.UUID;

/**
 * A part that a {@link CommitPlan} needs, and the rows that go into it. Equal planned parts have the same rows, so the
 * file that was written for one plan also serves the next.
 */
record PlannedPart(UUID table, String partition, List<PartitionRows> inputs) {}
