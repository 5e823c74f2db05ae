package io.shardgate.local.shard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.shardgate.cluster.Keeper;
import io.shardgate.cluster.Membership;
import io.shardgate.error.ShardgateException;
import io.shardgate.local.LocalCluster;
import io.shardgate.local.Member;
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
            Member node = cluster.node(1, 1)
                    .with("shardgate.zookeeper.connect", cluster.zooKeeper().address() + "/team");
            node.launch();
            Membership membership = node.bean(Membership.class);

            await().untilAsserted(() -> assertThat(membership.outage().map(ShardgateException::message))
                    .hasValueSatisfying(reason -> assertThat(reason).contains("chroot /team does not exist")));

            try (Keeper admin = connect(cluster.zooKeeper().address())) {
                admin.commit(Op.create("/team", new byte[0], ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.PERSISTENT));
            }
            await().until(membership::hasJoined);
        }
    }

    @Test
    void anAddressThatCannotBeParsedIsRefused() {
        assertThatThrownBy(() -> new Keeper("127.0.0.1:15999/team/", SESSION, "", "c").close())
                .hasMessageContaining("shardgate.zookeeper.connect");
    }

    private static Keeper connect(String address) {
        Keeper keeper = new Keeper(address, SESSION, "", "c");
        await().until(keeper::isConnected);
        return keeper;
    }
}
