package io.shardgate.cluster.membership;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.cluster.ClusterDefinition;
import io.shardgate.cluster.InternalReplication;
import io.shardgate.cluster.zookeeper.ZnodeStore;
import io.shardgate.testkit.runtime.EventLoop;
import io.shardgate.testkit.runtime.FakeWallClock;
import io.shardgate.testkit.runtime.FaultInjector;
import io.shardgate.testkit.zookeeper.FakeZooKeeper;
import io.shardgate.testkit.zookeeper.FakeZooKeeperClient;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** It needs the test kit, which is above its module. */
class ClusterMetadataStoreTest {
    @Test
    void aDefinitionThatAnOlderReleaseHasOverwrittenMayHaveMovedKeys() {
        FaultInjector faults = new FaultInjector(1);
        EventLoop loop = new EventLoop(faults);
        FakeZooKeeper zooKeeper = new FakeZooKeeper(new FakeWallClock(faults, "ZooKeeper"));
        List<List<Integer>> inherited = new ArrayList<>();

        Optional<Throwable> failure = loop.run(() -> {
            ZnodeStore znodes = new FakeZooKeeperClient(zooKeeper, loop, faults, loop.newProcess(), "gateway");
            ClusterMetadataStore store = new ClusterMetadataStore(znodes);
            UUID id = store.createCluster();
            store.define(new ClusterDefinition(7, List.of(1, 2), InternalReplication.AUTO));
            inherited.add(store.topology(id, event -> {}).requireRouting().inheritedWeights());

            Optional<ZnodeStore.Znode> stored = znodes.read("/definition");
            znodes.put("/definition", stored.orElseThrow().data(), stored);
            inherited.add(store.topology(id, event -> {}).requireRouting().inheritedWeights());
        });

        assertThat(failure).isEmpty();
        assertThat(inherited).containsExactly(List.of(), List.of(1, 2));
    }
}
