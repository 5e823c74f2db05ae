package io.shardgate.e2e.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shardgate.cluster.zookeeper.CuratorZnodeStore;
import io.shardgate.cluster.zookeeper.ShardLogLayout;
import io.shardgate.local.EmbeddedZooKeeper;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.data.Stat;
import org.apache.zookeeper.server.ZKDatabase;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LongLogIT {
    private static final Duration SESSION = Duration.ofSeconds(30);

    @TempDir
    Path folder;

    @Test
    void aPasswordClosesALogThatIsTooLongToList() throws IOException {
        // With the longest names, this many entries pass the limit on one reply.
        long start = 1_000_000_000_000_000_000L;
        int entries = 46_000;
        try (EmbeddedZooKeeper zooKeeper = new EmbeddedZooKeeper(folder)) {
            zooKeeper.start();
            try (CuratorZnodeStore open = connect(zooKeeper.address(), "")) {
                open.ensurePath("/shards/1/snapshot");
                open.commit(open.create("/shards/1/log", ShardLogLayout.START.write(start)));
                for (long from = start; from < start + entries; from += 2000) {
                    open.commit(LongStream.range(from, from + 2000)
                            .mapToObj(position -> open.create("/shards/1/log/" + position, new byte[0]))
                            .toArray(Op[]::new));
                }
            }
            ZKDatabase nodes = zooKeeper.server().getZKDatabase();

            try (CuratorZnodeStore closing = connect(zooKeeper.address(), "secret")) {
                await().atMost(Duration.ofMinutes(3))
                        .until(() -> !nodes.getACL("/shardgate/c", new Stat()).equals(ZooDefs.Ids.OPEN_ACL_UNSAFE));
                assertThat(closing.read("/shards/1/log/" + start)).isPresent();
            }

            Map<String, List<String>> schemes = ZooKeeperAcls.schemesBelow(nodes, "/shardgate/c");
            assertThat(schemes.size()).isGreaterThan(entries);
            assertThat(schemes.values().stream().distinct()).containsExactly(List.of("digest"));
        }
    }

    private static CuratorZnodeStore connect(String address, String password) {
        CuratorZnodeStore znodes = new CuratorZnodeStore(address, SESSION, password, "c");
        await().until(znodes::isConnected);
        return znodes;
    }
}
