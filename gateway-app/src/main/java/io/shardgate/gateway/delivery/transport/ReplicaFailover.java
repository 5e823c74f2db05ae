package io.shardgate.gateway.delivery.transport;

import io.shardgate.client.BatchTransport;
import io.shardgate.client.NoResponseException;
import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.Replica;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ErrorKind;
import io.shardgate.error.ShardgateException;
import io.shardgate.protocol.Batch;
import io.shardgate.protocol.PieceOutcome;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Sends a batch to a destination's replicas in turn, with a circuit breaker for each replica. It is safe to send one
 * replica what another may have committed, because the shard's marks drop the second copy.
 */
public final class ReplicaFailover implements ShardWriter {
    private final ClusterView cluster;
    private final BatchTransport transport;
    private final ReplicaBreakers breakers;

    public ReplicaFailover(ClusterView cluster, BatchTransport transport, Clock clock) {
        breakers = new ReplicaBreakers(clock);
        this.cluster = cluster;
        this.transport = transport;
    }

    public boolean isBreakerOpen(Replica replica) {
        return breakers.isOpen(replica);
    }

    /** Each replica is tried at most once. */
    @Override
    public List<PieceOutcome> send(Destination to, Batch batch) {
        Attempt attempt = new Attempt(
                batch, ErrorCode.NETWORK_ERROR.exception("No replica of shard " + to.shard() + " has registered"));
        breakers.tryInTurn(
                cluster.preferredReplicas(to.shard()).stream()
                        .filter(to::includes)
                        .toList(),
                attempt::needsAnotherReplica,
                attempt::offerTo);
        return attempt.outcomes;
    }

    /** The outcomes of one batch so far, as it goes from replica to replica. */
    private final class Attempt {
        private final Batch batch;
        private final List<PieceOutcome> outcomes;

        Attempt(Batch batch, ShardgateException ifUntried) {
            this.batch = batch;
            outcomes = new ArrayList<>(Collections.nCopies(batch.items().size(), new PieceOutcome.Deferred(ifUntried)));
        }

        boolean needsAnotherReplica() {
            // Sent without the refused piece, the rest of a gapless batch would move the mark past it.
            boolean isBlocked = batch.isGapless() && outcomes.stream().anyMatch(PieceOutcome.Refused.class::isInstance);
            return !isBlocked && outcomes.stream().anyMatch(PieceOutcome::isWorthFailover);
        }

        /** Sends the undecided pieces to the replica, and returns false if another replica might do better. */
        boolean offerTo(Replica replica) {
            int[] open = IntStream.range(0, outcomes.size())
                    .filter(i -> !outcomes.get(i).isDecided())
                    .toArray();
            List<PieceOutcome> answers = ask(
                    replica,
                    batch.withItems(
                            Arrays.stream(open).mapToObj(batch.items()::get).toList()));
            for (int i = 0; i < open.length; i++) {
                outcomes.set(open[i], answers.get(i).afterEarlierAttempt(outcomes.get(open[i])));
            }
            return answers.stream().noneMatch(PieceOutcome::isWorthFailover);
        }

        private List<PieceOutcome> ask(Replica replica, Batch rest) {
            PieceOutcome failure;
            try {
                return transport.send(replica, rest);
            } catch (NoResponseException noAnswer) {
                failure = noAnswer.kind() == NoResponseException.Kind.UNREACHABLE
                        ? new PieceOutcome.Deferred(noAnswer.toShardgateException())
                        : new PieceOutcome.Unknown(noAnswer.toShardgateException());
            } catch (ShardgateException refusal) {
                // The node rejected the request as a whole. That is no fault of the pieces, so none is parked.
                failure = new PieceOutcome.Deferred(refusal.withKind(ErrorKind.UNAVAILABLE));
            }
            return Collections.nCopies(rest.items().size(), failure);
        }
    }
}
