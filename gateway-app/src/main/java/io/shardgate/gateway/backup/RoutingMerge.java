package io.shardgate.gateway.backup;

import io.shardgate.cluster.ShardRouting;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Gives a cluster the history of the weights by which a backup's rows were placed. Block IDs and parts name their
 * epochs, so without it a retry would not be recognised, and new rows could count as older than the restored ones.
 */
final class RoutingMerge {
    private RoutingMerge() {}

    /**
     * Returns the routing in which the backup's epochs are the present one or former ones.
     *
     * @param isEmpty whether the cluster has no rows of its own, so that its epochs may give way to the backup's
     */
    static ShardRouting merge(ShardRouting own, ShardRouting backup, boolean isEmpty, Instant now) {
        boolean isSameEpoch = own.epoch() == backup.epoch()
                && own.definition().weights().equals(backup.definition().weights());
        int epoch = isSameEpoch ? own.epoch() : Math.max(own.epoch(), backup.epoch() + 1);
        SortedMap<Integer, ShardRouting.Epoch> former = new TreeMap<>();
        epochsOf(own, now).forEach(each -> former.put(each.number(), each));
        epochsOf(backup, now)
                .forEach(each -> former.merge(
                        each.number(),
                        each,
                        (kept, other) -> isEmpty && !kept.weights().equals(other.weights()) ? other : kept));
        return new ShardRouting(
                own.definition(),
                epoch,
                own.isSettled() && epoch == own.epoch(),
                own.proposed(),
                List.copyOf(former.headMap(epoch).values()),
                own.inheritedWeights().isEmpty() ? backup.inheritedWeights() : own.inheritedWeights());
    }

    /**
     * Whether no number of an epoch stands for other weights here than in the backup. Otherwise a retry would be looked
     * for on the wrong shards, where the block's other rows could make it pass for stored.
     */
    static boolean agree(ShardRouting own, ShardRouting backup) {
        return epochsOf(own, Instant.EPOCH).stream()
                .allMatch(ours -> epochsOf(backup, Instant.EPOCH).stream()
                        .noneMatch(theirs -> theirs.number() == ours.number()
                                && !theirs.weights().equals(ours.weights())));
    }

    private static List<ShardRouting.Epoch> epochsOf(ShardRouting routing, Instant end) {
        ShardRouting.Epoch present =
                new ShardRouting.Epoch(routing.epoch(), routing.definition().weights(), end.toEpochMilli(), Set.of());
        return Stream.concat(routing.former().stream(), Stream.of(present)).toList();
    }
}
