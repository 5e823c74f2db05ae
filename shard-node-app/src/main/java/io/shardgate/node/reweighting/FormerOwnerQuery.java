package io.shardgate.node.reweighting;

import static java.util.Objects.requireNonNull;

import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.Replica;
import io.shardgate.cluster.ShardRouting;
import io.shardgate.error.ErrorKind;
import io.shardgate.error.ShardgateException;
import io.shardgate.node.dedup.DedupLookup;
import io.shardgate.node.dedup.DedupResult;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Collects the block IDs that one batch looks up in one table of one former owner, and holds the answers. */
final class FormerOwnerQuery {
    private final Target target;
    private final Map<DedupLookup, Integer> positions = new LinkedHashMap<>();
    private final Map<Replica, BlockIdAnswer> answers = new LinkedHashMap<>();
    private boolean isOptional = true;

    /** The table and shard that are asked, and the epoch of the pieces that they are asked about. */
    record Target(UUID table, int shard, int epoch) {}

    FormerOwnerQuery(Target target) {
        this.target = target;
    }

    void add(DedupLookup lookup, ShardRouting.Epoch about) {
        positions.putIfAbsent(lookup, positions.size());
        isOptional &= about.lostShards().contains(target.shard());
    }

    /**
     * Sends the query. For a Replicated table one replica's answer is enough. For any other table every replica is
     * asked, since each has its own rows.
     */
    void ask(BlockIdQueryClient queryClient, ClusterView cluster, Schema schema) {
        LocalTable table = schema.localById(target.table());
        boolean isReplicated = schema.isReplicated(table);
        BlockIdQuery query =
                new BlockIdQuery(schema.version(), target.epoch(), table.id(), List.copyOf(positions.keySet()));
        ShardgateException failure = null;
        for (Replica replica : cluster.preferredReplicas(target.shard())) {
            if (isOptional && !cluster.isAlive(replica)) {
                continue;
            }
            try {
                answers.put(replica, queryClient.ask(replica, query));
                if (isReplicated) {
                    return;
                }
            } catch (ShardgateException unanswered) {
                failure = unanswered;
            }
        }
        if (failure != null) {
            throw failure.withKind(ErrorKind.UNAVAILABLE)
                    .withMessage("Shard " + target.shard() + " must first say which of these rows it stored before the"
                            + " weights changed. " + failure.message()
                            + ". If it is gone for good, POST /api/v1/cluster/weights/force?withoutShard="
                            + target.shard());
        }
    }

    /** Returns each replica's result. They may differ if the table is not Replicated. */
    Map<Replica, DedupResult> results(DedupLookup lookup) {
        Map<Replica, DedupResult> results = new LinkedHashMap<>();
        answers.forEach(
                (replica, answer) -> results.put(replica, answer.results().get(requireNonNull(positions.get(lookup)))));
        return results;
    }

    /** Returns the oldest epoch of which the shard may still hold block IDs. */
    int oldestEpoch() {
        return answers.values().stream()
                .mapToInt(BlockIdAnswer::oldestEpoch)
                .min()
                .orElse(0);
    }
}
