package io.shardgate.local.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shardgate.cluster.Keeper;
import io.shardgate.cluster.LogLayout;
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
            try (Keeper open = connect(zooKeeper.address(), "")) {
                open.ensure("/shards/1/snapshot");
                open.commit(open.create("/shards/1/log", LogLayout.START.write(start)));
                for (long from = start; from < start + entries; from += 2000) {
                    open.commit(LongStream.range(from, from + 2000)
                            .mapToObj(position -> open.create("/shards/1/log/" + position, new byte[0]))
                            .toArray(Op[]::new));
                }
            }
            ZKDatabase nodes = zooKeeper.server().getZKDatabase();

            try (Keeper closing = connect(zooKeeper.address(), "secret")) {
                await().atMost(Duration.ofMinutes(3))
                        .until(() -> !nodes.getACL("/shardgate/c", new Stat()).equals(ZooDefs.Ids.OPEN_ACL_UNSAFE));
                assertThat(closing.read("/shards/1/log/" + start)).isPresent();
            }

            Map<String, List<String>> schemes = ZooKeeperAcls.schemesBelow(nodes, "/shardgate/c");
            assertThat(schemes.size()).isGreaterThan(entries);
            assertThat(schemes.values().stream().distinct()).containsExactly(List.of("digest"));
        }
    }

    private static Keeper connect(String address, String password) {
        Keeper keeper = new Keeper(address, SESSION, password, "c");
        await().until(keeper::isConnected);
        return keeper;
    }
}
