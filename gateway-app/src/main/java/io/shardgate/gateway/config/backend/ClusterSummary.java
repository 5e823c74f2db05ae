package io.shardgate.gateway.config.backend;

import java.util.Optional;
import java.util.function.Supplier;

/**
 * What the REST API says about the shards, beyond their topology.
 *
 * @param pendingChange what a change of the weights waits for, if one does
 */
public record ClusterSummary(BackEnd backEnd, String name, Supplier<Optional<String>> pendingChange) {}
