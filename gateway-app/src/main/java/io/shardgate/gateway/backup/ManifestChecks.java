package io.shardgate.gateway.backup;

import io.shardgate.backup.BackupFile;
import io.shardgate.backup.BackupManifest;
import io.shardgate.backup.StoreSnapshot;
import io.shardgate.backup.TopicPosition;
import io.shardgate.cluster.ClusterDefinition;
import io.shardgate.cluster.InternalReplication;
import io.shardgate.cluster.ShardRouting;
import io.shardgate.error.ErrorCode;
import io.shardgate.gateway.kafka.checkpoint.RestoredPositions;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Table;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** Refuses a manifest whose parts contradict each other, before anything of it reaches the cluster. */
final class ManifestChecks {
    private static final int MAX_EPOCH = 1_000_000;

    private ManifestChecks() {}

    /** @param tables the manifest's own, compiled */
    static void check(BackupManifest manifest, List<Table> tables) {
        Map<UUID, Table> byId = new HashMap<>();
        tables.forEach(table -> require(byId.put(table.id(), table) == null, "two tables have the ID " + table.id()));
        Set<List<Object>> logs = new HashSet<>();
        for (StoreSnapshot store : manifest.stores()) {
            String subject = "a store of shard " + store.shard();
            require(
                    store.shard() > 0
                            && store.schemaVersion() <= manifest.database().version(),
                    subject + " is impossible");
            require(
                    logs.add(List.of(store.shard(), store.replicated(), store.replicated() ? "" : store.replica())),
                    subject + " is listed twice");
            require(
                    store.marks().values().stream().allMatch(mark -> mark != null && mark > 0),
                    subject + " has an impossible mark");
            for (BackupFile file : store.files()) {
                require(
                        byId.get(file.table()) instanceof LocalTable table
                                && (file.kind() == BackupFile.Kind.BLOCK_IDS
                                        || table.engine().replicated() == store.replicated()),
                        "no table of " + subject + " can have the file " + file.path());
            }
        }
        checkRouting(manifest.routing());
        for (Table table : tables) {
            if (table instanceof LocalTable local && local.storesRows()) {
                for (int shard : manifest.routing().definition().shards()) {
                    require(
                            manifest.stores().stream()
                                    .anyMatch(store -> store.shard() == shard
                                            && store.replicated()
                                                    == local.engine().replicated()),
                            "it lacks shard " + shard + " of " + table.name());
                }
            }
        }
        for (TopicPosition position : manifest.kafka()) {
            require(
                    byId.get(position.table()) instanceof LocalTable,
                    "no table has the position in the topic " + position.topic());
            RestoredPositions.check(position);
        }
    }

    /** Every gateway and node would fail on a former epoch that cannot route. */
    private static void checkRouting(ShardRouting routing) {
        require(
                routing.definition() != null
                        && routing.former() != null
                        && routing.inheritedWeights() != null
                        && routing.epoch() >= 0
                        && routing.epoch() < MAX_EPOCH,
                "its routing is impossible");
        require(
                routing.inheritedWeights().isEmpty() || canRoute(routing.inheritedWeights(), routing),
                "its inherited weights are impossible");
        for (ShardRouting.Epoch epoch : routing.former()) {
            require(
                    epoch != null
                            && epoch.weights() != null
                            && epoch.lostShards() != null
                            && epoch.number() >= 0
                            && epoch.number() < routing.epoch()
                            && canRoute(epoch.weights(), routing),
                    "one of its former weights is impossible");
        }
    }

    private static boolean canRoute(List<Integer> weights, ShardRouting routing) {
        return new ClusterDefinition(0, weights, InternalReplication.AUTO)
                        .shards()
                        .size()
                <= routing.definition().shards().size();
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw ErrorCode.CORRUPTED_DATA.exception("The backup's manifest is damaged: " + otherwise);
        }
    }
}
