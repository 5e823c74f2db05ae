package io.shardgate.node.reweighting;

import static java.util.Objects.requireNonNull;

import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.Replica;
import io.shardgate.cluster.Routing;
import io.shardgate.error.ErrorKind;
import io.shardgate.error.ShardgateException;
import io.shardgate.node.window.Finding;
import io.shardgate.node.window.Probe;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** All that one batch asks of one former owner about one table, and the answers. */
final class Inquiry {
    private final Subject subject;
    private final Map<Probe, Integer> places = new LinkedHashMap<>();
    private final Map<Replica, IdAnswer> answers = new LinkedHashMap<>();
    private boolean isOptional = true;

    /** @param epoch that of the pieces */
    record Subject(UUID table, int shard, int epoch) {}

    Inquiry(Subject subject) {
        this.subject = subject;
    }

    void add(Probe probe, Routing.Epoch about) {
        places.putIfAbsent(probe, places.size());
        isOptional &= about.lostShards().contains(subject.shard());
    }

    /** For a Replicated table one replica's answer is enough. For any other table all are asked, since each has its own rows. */
    void ask(ShardLink link, ClusterView cluster, Schema schema) {
        LocalTable table = schema.localById(subject.table());
        boolean isReplicated = schema.isReplicated(table);
        IdQuery query = new IdQuery(schema.version(), subject.epoch(), table.id(), List.copyOf(places.keySet()));
        ShardgateException failure = null;
        for (Replica replica : cluster.preferredReplicas(subject.shard())) {
            if (isOptional && !cluster.isAlive(replica)) {
                continue;
            }
            try {
                answers.put(replica, link.ask(replica, query));
                if (isReplicated) {
                    return;
                }
            } catch (ShardgateException unanswered) {
                failure = unanswered;
            }
        }
        if (failure != null) {
            throw failure.withKind(ErrorKind.UNAVAILABLE)
                    .withMessage("Shard " + subject.shard() + " must first say which of these rows it stored before the"
                            + " weights changed. " + failure.message()
                            + ". If it is gone for good, POST /api/v1/cluster/weights/force?withoutShard="
                            + subject.shard());
        }
    }

    /** The replicas may not agree, if the table is not Replicated. */
    Map<Replica, Finding> findings(Probe probe) {
        Map<Replica, Finding> findings = new LinkedHashMap<>();
        answers.forEach(
                (replica, answer) -> findings.put(replica, answer.findings().get(requireNonNull(places.get(probe)))));
        return findings;
    }

    /** The shard holds no ID from before this epoch. */
    int oldestEpoch() {
        return answers.values().stream().mapToInt(IdAnswer::oldestEpoch).min().orElse(0);
    }
}
