package io.shardgate.node.merge;

import io.shardgate.node.state.Part;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * One merge.
 *
 * @param schema a schema that is no older than any of the inputs
 * @param inputs adjacent parts of one partition, oldest first
 * @param expiryTime the time for which it applies the table's TTL, if it does
 */
record MergeTask(Schema schema, LocalTable table, List<Part> inputs, Optional<Instant> expiryTime) {}
