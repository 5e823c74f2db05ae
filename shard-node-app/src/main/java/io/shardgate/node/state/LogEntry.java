package io.shardgate.node.state;

import java.util.List;

/**
 * Changes that take effect together.
 *
 * @param time in microseconds, and later than that of the entry before
 * @param schemaVersion the newest schema that its writer knew
 */
public record LogEntry(long time, long schemaVersion, List<StateChange> changes) {}
