package io.shardgate.gateway.kafka;

import io.shardgate.cluster.ClusterView;
import io.shardgate.error.ErrorCode;
import io.shardgate.gateway.kafka.packing.RecordPacker;
import io.shardgate.schema.Table;
import java.util.Set;

/**
 * Keeps a partition's records from being dead-lettered, or from losing a field, only because the schema here is a
 * moment behind an {@code ALTER}.
 */
final class StaleSchemaGuard {
    private final ClusterView cluster;
    /** Records may always have a field that the table lacks, so only a new one causes a look at the schema. */
    private Set<String> knownSkipped = Set.of();

    StaleSchemaGuard(ClusterView cluster) {
        this.cluster = cluster;
    }

    /** Throws if some records did not fit the table, and its columns have changed since. */
    void check(Table table, RecordPacker.Result result) {
        if (result.rejections().isEmpty() && knownSkipped.containsAll(result.skippedFields())) {
            return;
        }
        Table current = cluster.recheckedSchema().table(table.name());
        if (!current.columns().inputFields().equals(table.columns().inputFields())) {
            throw ErrorCode.BAD_ARGUMENTS.exception(
                    "The table's columns have changed, so the latest records are read again");
        }
        knownSkipped = Set.copyOf(result.skippedFields());
    }
}
