package io.shardgate.gateway.backup;

import static java.util.stream.Collectors.toSet;

import io.shardgate.backup.BackupManifest;
import io.shardgate.backup.StoreSnapshot;
import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.Replica;
import io.shardgate.error.ErrorCode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * Says which of a backup's stores goes to which of this cluster's logs. A shard's log goes to the shard of the same
 * number. A replica's own log goes to the replica of the same name, and the others are paired in the order of their
 * names. A replica that is left over gets a copy of the first.
 */
record RestoreLayout(List<Target> targets, List<String> warnings) {
    /** @param replicas the live replicas that share the log. The first one gets the files. */
    record Target(StoreSnapshot store, List<Replica> replicas) {}

    /** Throws if a shard is missing. If one is only down, the error is transient. */
    static RestoreLayout of(BackupManifest manifest, ClusterView cluster) {
        SortedSet<Integer> shards =
                new TreeSet<>(manifest.routing().definition().shards());
        int present = cluster.topology().requireDefinition().weights().size();
        if (shards.size() > present) {
            throw ErrorCode.INVALID_SHARD_ID.exception("The backup has " + shards.size() + " shards, and this cluster "
                    + present + ". Rows are restored to the shards that had them, so add the missing ones first");
        }
        manifest.stores().forEach(store -> shards.add(store.shard()));
        RestoreLayout layout = new RestoreLayout(new ArrayList<>(), new ArrayList<>());
        for (int shard : shards) {
            List<Replica> live = cluster.preferredReplicas(shard).stream()
                    .filter(cluster::isAlive)
                    .toList();
            if (live.isEmpty()) {
                throw ErrorCode.TOO_FEW_LIVE_REPLICAS.exception(
                        "The backup needs shard " + shard + ", and no replica of it is up");
            }
            List<StoreSnapshot> stores = manifest.stores().stream()
                    .filter(store -> store.shard() == shard)
                    .toList();
            stores.stream()
                    .filter(StoreSnapshot::replicated)
                    .forEach(store -> layout.targets.add(new Target(store, live)));
            List<StoreSnapshot> own =
                    stores.stream().filter(store -> !store.replicated()).toList();
            if (!own.isEmpty()) {
                layout.pair(own, cluster.topology().replicasOf(shard), live);
            }
        }
        return layout;
    }

    private void pair(List<StoreSnapshot> stores, List<Replica> replicas, List<Replica> live) {
        Set<String> names = replicas.stream().map(Replica::name).collect(toSet());
        Deque<StoreSnapshot> unpaired = new ArrayDeque<>(stores);
        unpaired.removeIf(store -> names.contains(store.replica()));
        for (Replica replica : replicas) {
            if (!live.contains(replica)) {
                throw ErrorCode.TOO_FEW_LIVE_REPLICAS.exception(
                        "The backup has tables that are not Replicated, which each replica must get for itself, and "
                                + replica + " is down. If it is gone for good, run SYSTEM DROP REPLICA");
            }
            StoreSnapshot store = stores.stream()
                    .filter(each -> each.replica().equals(replica.name()))
                    .findAny()
                    .orElseGet(() -> unpaired.isEmpty() ? stores.get(0) : unpaired.remove());
            targets.add(new Target(store, List.of(replica)));
        }
        unpaired.forEach(store ->
                warnings.add("Shard " + store.shard() + " has fewer replicas than in the backup. Rows that only "
                        + store.replica() + " had of a table that is not Replicated are left out"));
    }
}
