package io.shardgate.node.state;

import java.util.List;

/**
 * One entry of the commit log, whose changes take effect atomically.
 *
 * @param time in microseconds, and always later than the time of the previous entry
 * @param schemaVersion the version of the newest schema that its proposer knew
 */
public record LogEntry(long time, long schemaVersion, List<StateChange> changes) {}
