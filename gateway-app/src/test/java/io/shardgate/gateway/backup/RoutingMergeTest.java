package io.shardgate.gateway.backup;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.cluster.ClusterDefinition;
import io.shardgate.cluster.InternalReplication;
import io.shardgate.cluster.ShardRouting;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class RoutingMergeTest {
    private static final Instant NOW = Instant.ofEpochSecond(1000);

    @Test
    void aClusterThatHasHadTheBackupsWeightsStaysAsItIs() {
        ShardRouting backup = routing(List.of(1, 1));
        ShardRouting grown = routing(List.of(1, 1), List.of(1, 1, 1));

        assertThat(RoutingMerge.merge(backup, backup, false, NOW)).isEqualTo(backup);
        assertThat(RoutingMerge.merge(grown, backup, false, NOW)).isEqualTo(grown);
        assertThat(RoutingMerge.agree(grown, backup)).isTrue();
    }

    @Test
    void anEmptyClusterTakesOverTheBackupsEpochsAndBeginsALaterOne() {
        ShardRouting backup = routing(List.of(1, 1), List.of(1, 1, 1));

        ShardRouting merged = RoutingMerge.merge(routing(List.of(1, 1, 1, 1)), backup, true, NOW);

        assertThat(merged.epoch()).isEqualTo(2);
        assertThat(merged.isSettled()).isFalse();
        assertThat(merged.former())
                .extracting(ShardRouting.Epoch::weights)
                .containsExactly(List.of(1, 1), List.of(1, 1, 1));
        assertThat(RoutingMerge.agree(merged, backup)).isTrue();
        assertThat(RoutingMerge.merge(merged, backup, true, NOW.plusSeconds(5))).isEqualTo(merged);
    }

    @Test
    void aClusterWithRowsKeepsItsOwnEpochsSoTheBackupsBlockIdsDoNotFit() {
        ShardRouting backup = routing(List.of(1, 1));

        ShardRouting merged = RoutingMerge.merge(routing(List.of(1, 1, 1)), backup, false, NOW);

        assertThat(merged.epoch()).isOne();
        assertThat(merged.former()).extracting(ShardRouting.Epoch::weights).containsExactly(List.of(1, 1, 1));
        assertThat(RoutingMerge.agree(merged, backup)).isFalse();
    }

    private static ShardRouting routing(List<Integer> weights) {
        return ShardRouting.of(new ClusterDefinition(1, weights, InternalReplication.AUTO));
    }

    private static ShardRouting routing(List<Integer> former, List<Integer> present) {
        return routing(former)
                .withProposal(new ClusterDefinition(2, present, InternalReplication.AUTO))
                .forced(Instant.EPOCH, Set.of());
    }
}
