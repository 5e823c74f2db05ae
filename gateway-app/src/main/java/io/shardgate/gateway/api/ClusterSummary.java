package io.shardgate.gateway.api;

import io.shardgate.gateway.config.backend.BackEnd;
import io.shardgate.schema.Table;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * What the REST API says about the shards, beyond their topology.
 *
 * @param pendingChange what a change of the weights waits for, if one does
 * @param describer describes a table of the schema
 */
public record ClusterSummary(
        BackEnd backEnd,
        String name,
        Supplier<Optional<String>> pendingChange,
        Function<Table, TableReport> describer) {}
