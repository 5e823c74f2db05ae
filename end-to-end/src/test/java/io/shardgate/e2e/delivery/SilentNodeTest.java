package io.shardgate.e2e.delivery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import io.shardgate.client.InternalRoutes;
import io.shardgate.client.NoResponseException;
import io.shardgate.client.NodeClient;
import io.shardgate.cluster.Replica;
import io.shardgate.e2e.fixture.TestCluster;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Calls to a node that takes connections, and neither reads nor answers. */
@Tag("slow")
class SilentNodeTest {
    private static final int MORE_THAN_A_SOCKET_HOLDS = 32 << 20;

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @Test
    void givesUpEachCallWhenItsOwnPatienceEnds() throws IOException {
        try (ServerSocket node = new ServerSocket(0, 10, InetAddress.getLoopbackAddress())) {
            AtomicBoolean isOver = new AtomicBoolean();
            CompletableFuture<NoResponseException> writing = call(node, MORE_THAN_A_SOCKET_HOLDS, isOver::get);
            CompletableFuture<NoResponseException> reading = call(node, 1, () -> true);

            await().until(reading::isDone);
            assertThat(reading.join().kind()).isEqualTo(NoResponseException.Kind.TOO_SLOW);
            assertThat(writing).isNotDone();

            isOver.set(true);
            await().until(writing::isDone);
            assertThat(writing.join().kind()).isEqualTo(NoResponseException.Kind.TOO_SLOW);
        }
    }

    private CompletableFuture<NoResponseException> call(ServerSocket node, int bytes, BooleanSupplier isHopeless) {
        NodeClient client = cluster.local().gateway().bean(NodeClient.class);
        Replica replica = new Replica(1, "silent", "http://127.0.0.1:" + node.getLocalPort(), new UUID(0, 0));
        NodeClient.Request request =
                NodeClient.Request.of(replica, InternalRoutes.BATCHES, new byte[bytes], isHopeless);
        return CompletableFuture.supplyAsync(
                () -> catchThrowableOfType(NoResponseException.class, () -> client.call(request)),
                task -> new Thread(task).start());
    }
}
