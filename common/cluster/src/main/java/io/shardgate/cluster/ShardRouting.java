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
 * The cluster's definition, with the changes of its weights that are under way or that a retry may still cross. A change
 * takes two steps, and each waits for every gateway:
 *
 * <ol>
 *   <li><i>Proposed.</i> Nothing changes yet. A gateway is ready once it has delivered all that it had when it heard of
 *       the proposal. So a gateway that is already dead or stuck holds up the change here, while inserts go on.
 *   <li><i>Unsettled.</i> Gateways route by the new weights, and hold those rows back until all have delivered what they
 *       routed by the old ones. From then on, the old owner of a row knows for good whether it has stored it.
 * </ol>
 *
 * @param epoch how often the weights have changed since format 2 began
 * @param proposed the definition that is to follow, if any
 * @param former the weights of earlier epochs, oldest first
 */
public record ShardRouting(
        ClusterDefinition definition,
        int epoch,
        boolean isSettled,
        @Nullable ClusterDefinition proposed,
        List<Epoch> former) {
    /** A retry may come for as long as a default window lasts, and may then be queued for as long again. */
    private static final Duration REMEMBERED =
            Duration.ofSeconds(DedupWindowLimits.DEFAULT.seconds()).multipliedBy(2);

    /**
     * @param endMillis when the next weights took over
     * @param lostShards an operator has said not to wait for these, if they are down and cannot say what they stored then
     */
    public record Epoch(int number, List<Integer> weights, long endMillis, Set<Integer> lostShards) {

        private Epoch without(Set<Integer> shards) {
            Set<Integer> lost = new TreeSet<>(lostShards);
            lost.addAll(shards);
            return new Epoch(number, weights, endMillis, lost);
        }
    }

    public static ShardRouting of(ClusterDefinition definition) {
        return new ShardRouting(definition, 0, true, null, List.of());
    }

    /** The definition that is in force or waits to be. */
    public ClusterDefinition latest() {
        return proposed == null ? definition : proposed;
    }

    @JsonIgnore
    public boolean isChanging() {
        return proposed != null || !isSettled;
    }

    /** Whether what was routed in this epoch may go to the shards. */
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

    /** A definition with the weights that are in force moves no row, so it waits for nobody. */
    public ShardRouting withProposal(ClusterDefinition next) {
        if (!next.replaces(definition) || (proposed != null && next.revision() <= proposed.revision())) {
            return this;
        }
        return next.weights().equals(definition.weights())
                ? new ShardRouting(next, epoch, isSettled, null, former)
                : new ShardRouting(definition, epoch, isSettled, next, former);
    }

    /** Takes the next step of the change that is under way. */
    public ShardRouting advanced(Instant now) {
        if (!isSettled || proposed == null) {
            return new ShardRouting(definition, epoch, true, proposed, former);
        }

        List<Epoch> kept = new ArrayList<>(former);

        kept.add(new Epoch(epoch, definition.weights(), now.toEpochMilli(), Set.of()));
        return new ShardRouting(proposed, epoch + 1, false, null, kept);
    }

    /** Without the epochs that no retry can cross any more. An insert's own time has no say, as its clock may be unchecked. */
    public ShardRouting pruned(Instant now) {
        long oldest = now.minus(REMEMBERED).toEpochMilli();
        return new ShardRouting(
                definition,
                epoch,
                isSettled,
                proposed,
                former.stream().filter(old -> old.endMillis() > oldest).toList());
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
                former.stream().map(old -> old.without(lostShards)).toList());
    }

    /** Whether the next step must wait for this gateway. */
    public boolean waitsFor(GatewayReport gateway) {
        return isSettled
                ? proposed != null && gateway.readyForRevision() < proposed.revision()
                : gateway.oldestEpoch() < epoch;
    }
}
