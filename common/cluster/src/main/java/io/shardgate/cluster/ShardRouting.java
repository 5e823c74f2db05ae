package io.shardgate.cluster;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.shardgate.schema.DedupWindowLimits;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The shard weights that are in force, any change of them that is under way, and the earlier weights by which the first
 * try of a retried insert may have been routed. A change takes two steps, and each waits for every gateway:
 *
 * <ol>
 *   <li><i>Proposed.</i> Routing does not change yet. A gateway is ready once it has delivered everything that it held
 *       when it saw the proposal. So a dead or stuck gateway holds up the change here, while inserts go on.
 *   <li><i>Unsettled.</i> Gateways route by the new weights, but hold those rows back until all gateways have delivered
 *       what they routed by the old weights. After that, the old owner of a row can say for certain whether it has
 *       stored it.
 * </ol>
 *
 * @param epoch how often the weights have changed since format 2 began
 * @param proposed the definition that is to follow, if any
 * @param former the weights of earlier epochs, oldest first
 * @param inheritedWeights the last weights of release 0.1.0, whose changes have no epochs. It is empty unless the
 *     weights changed in that release, here or in a cluster whose backup has been restored.
 */
public record ShardRouting(
        ClusterDefinition definition,
        int epoch,
        boolean isSettled,
        @Nullable ClusterDefinition proposed,
        List<Epoch> former,
        List<Integer> inheritedWeights) {
    /**
     * How long old weights are kept. A retry may come as late as a default window lasts, and be queued as long again.
     */
    private static final Duration EPOCH_RETENTION =
            Duration.ofSeconds(DedupWindowLimits.DEFAULT.seconds()).multipliedBy(2);

    /**
     * The weights of one epoch.
     *
     * @param endMillis when the next weights took over
     * @param lostShards the shards that an operator has given up. If one is down, nobody waits to hear what it stored
     *     in this epoch.
     */
    public record Epoch(int number, List<Integer> weights, long endMillis, Set<Integer> lostShards) {

        private Epoch without(Set<Integer> shards) {
            Set<Integer> lost = new TreeSet<>(lostShards);
            lost.addAll(shards);
            return new Epoch(number, weights, endMillis, lost);
        }
    }

    public static ShardRouting of(ClusterDefinition definition) {
        return new ShardRouting(definition, 0, true, null, List.of(), List.of());
    }

    /** The routing of a cluster in which release 0.1.0 has replaced an earlier definition, of which it kept nothing. */
    public static ShardRouting ofReplaced(ClusterDefinition definition) {
        return new ShardRouting(definition, 0, true, null, List.of(), definition.weights());
    }

    /** Whether rows with one sharding key may be on several shards. */
    public boolean mayHaveMovedKeys() {
        return epoch > 0 || !inheritedWeights.isEmpty();
    }

    /** The proposed definition if there is one, and otherwise the one in force. */
    public ClusterDefinition latest() {
        return proposed == null ? definition : proposed;
    }

    @JsonIgnore
    public boolean isChanging() {
        return proposed != null || !isSettled;
    }

    /** Whether pieces that were routed in this epoch may be sent to the shards yet. */
    public boolean allowsSending(int routedIn) {
        return routedIn < epoch || isSettled;
    }

    /** The epochs in which another try of an insert may have been routed. */
    public List<Epoch> epochsOtherThan(int own) {
        return Stream.concat(
                        former.stream(), Stream.of(new Epoch(epoch, definition.weights(), Long.MAX_VALUE, Set.of())))
                .filter(other -> other.number() != own)
                .toList();
    }

    /** Proposes a newer definition. If it keeps the weights, no row changes its shard, and it takes effect at once. */
    public ShardRouting withProposal(ClusterDefinition next) {
        if (!next.replaces(definition) || (proposed != null && next.revision() <= proposed.revision())) {
            return this;
        }
        return next.weights().equals(definition.weights())
                ? new ShardRouting(next, epoch, isSettled, null, former, inheritedWeights)
                : new ShardRouting(definition, epoch, isSettled, next, former, inheritedWeights);
    }

    /** Takes the next step of the change that is under way. */
    public ShardRouting advanced(Instant now) {
        if (!isSettled || proposed == null) {
            return new ShardRouting(definition, epoch, true, proposed, former, inheritedWeights);
        }

        List<Epoch> kept = new ArrayList<>(former);

        kept.add(new Epoch(epoch, definition.weights(), now.toEpochMilli(), Set.of()));
        return new ShardRouting(proposed, epoch + 1, false, null, kept, inheritedWeights);
    }

    /**
     * Forgets the epochs that no retry can reach back to. It uses the cluster's time and not an insert's, because the
     * clock that stamped an insert may not have been checked.
     */
    public ShardRouting pruned(Instant now) {
        long oldest = now.minus(EPOCH_RETENTION).toEpochMilli();
        return new ShardRouting(
                definition,
                epoch,
                isSettled,
                proposed,
                former.stream().filter(old -> old.endMillis() > oldest).toList(),
                inheritedWeights);
    }

    /** Completes the change without waiting for any gateway. */
    public ShardRouting forced(Instant now, Set<Integer> lostShards) {
        if (isChanging()) {
            return advanced(now).forced(now, lostShards);
        }
        return new ShardRouting(
                definition,
                epoch,
                true,
                null,
                former.stream().map(old -> old.without(lostShards)).toList(),
                inheritedWeights);
    }

    /** Whether the next step must wait for this gateway. */
    public boolean waitsFor(GatewayReport gateway) {
        return isSettled
                ? proposed != null && gateway.readyForRevision() < proposed.revision()
                : gateway.oldestEpoch() < epoch;
    }
}
