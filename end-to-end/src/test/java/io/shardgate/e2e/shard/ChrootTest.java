package io.shardgate.e2e.shard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.shardgate.cluster.membership.ClusterMembership;
import io.shardgate.cluster.zookeeper.CuratorZnodeStore;
import io.shardgate.error.ShardgateException;
import io.shardgate.local.ClusterMember;
import io.shardgate.local.LocalCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooDefs;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ChrootTest {
    private static final Duration SESSION = Duration.ofSeconds(30);

    @TempDir
    Path folder;

    @Test
    void aMissingChrootIsNamedAndTheProcessJoinsOnceItExists() throws IOException {
        try (LocalCluster cluster = new LocalCluster(folder, new LocalCluster.Shape(1, 1), 0, Map.of())) {
            cluster.zooKeeper().start();
            ClusterMember node = cluster.node(1, 1)
                    .with("shardgate.zookeeper.connect", cluster.zooKeeper().address() + "/team");
            node.launch();
            ClusterMembership membership = node.bean(ClusterMembership.class);

            await().untilAsserted(() -> assertThat(membership.outage().map(ShardgateException::message))
                    .hasValueSatisfying(reason -> assertThat(reason).contains("chroot /team does not exist")));

            try (CuratorZnodeStore admin = connect(cluster.zooKeeper().address())) {
                admin.commit(Op.create("/team", new byte[0], ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.PERSISTENT));
            }
            await().until(membership::hasJoined);
        }
    }

    @Test
    void anAddressThatCannotBeParsedIsRefused() {
        assertThatThrownBy(() -> new CuratorZnodeStore("127.0.0.1:15999/team/", SESSION, "", "c").close())
                .hasMessageContaining("shardgate.zookeeper.connect");
    }

    private static CuratorZnodeStore connect(String address) {
        CuratorZnodeStore znodes = new CuratorZnodeStore(address, SESSION, "", "c");
        await().until(znodes::isConnected);
        return znodes;
    }
}
