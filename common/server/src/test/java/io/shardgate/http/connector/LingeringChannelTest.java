package io.shardgate.http.connector;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shardgate.io.DirectBufferPool;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.tomcat.util.net.SocketBufferHandler;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LingeringChannelTest {
    private final LingeringChannel channel =
            new LingeringChannel(new SocketBufferHandler(8, 8, false), new Seats(() -> 0));
    private final Random random = new Random(1);
    private SocketChannel client;

    @BeforeEach
    void connect() throws IOException {
        try (ServerSocketChannel server =
                ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))) {
            client = SocketChannel.open(server.getLocalAddress());
            SocketChannel accepted = server.accept();
            accepted.configureBlocking(false);
            channel.reset(accepted, null);
        }
    }

    @AfterEach
    void disconnect() throws IOException {
        client.close();
        channel.close();
    }

    @Test
    void bytesArriveInOrderHoweverTheyAreRead() throws IOException {
        for (int round = 0; round < 50; round++) {
            byte[] sent = send(1 + random.nextInt(16_000));
            assertThat(receive(sent.length)).isEqualTo(sent);
        }
        client.shutdownOutput();
        await().until(() -> channel.read(ByteBuffer.allocate(1)) == -1);
    }

    @Test
    void aBufferIsHeldOnlyWhileItHasUnreadBytes() throws IOException {
        int free = freeBuffers();
        send(100);
        readBytes(2);
        assertThat(freeBuffers()).isEqualTo(free - 1);
        readBytes(98);
        assertThat(channel.read(ByteBuffer.allocate(1))).isZero();
        assertThat(freeBuffers()).isEqualTo(free);

        send(100);
        readBytes(2);
        channel.close();
        assertThat(freeBuffers()).isEqualTo(free);
    }

    @Test
    void itReadsWithoutSpareMemory() throws IOException {
        List<ByteBuffer> all = borrowAll();
        try {
            byte[] sent = send(16_000);
            assertThat(receive(sent.length)).isEqualTo(sent);
        } finally {
            DirectBufferPool.release(all);
        }
    }

    private byte[] send(int length) throws IOException {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        client.write(ByteBuffer.wrap(bytes));
        return bytes;
    }

    private byte[] receive(int length) throws IOException {
        ByteBuffer received = ByteBuffer.allocate(length);
        while (received.position() < length) {
            received.limit(Math.min(length, received.position() + 1 + random.nextInt(3000)));
            long count = random.nextBoolean()
                    ? channel.read(received)
                    : channel.read(new ByteBuffer[] {ByteBuffer.allocate(0), received});
            assertThat(count).isNotNegative();
        }
        return received.array();
    }

    private void readBytes(int count) throws IOException {
        for (int left = count; left > 0; ) {
            left -= channel.read(ByteBuffer.allocate(1));
        }
    }

    private static int freeBuffers() {
        List<ByteBuffer> all = borrowAll();
        DirectBufferPool.release(all);
        return all.size();
    }

    private static List<ByteBuffer> borrowAll() {
        List<ByteBuffer> all = new ArrayList<>();
        for (ByteBuffer next = DirectBufferPool.borrow(); next != null; next = DirectBufferPool.borrow()) {
            all.add(next);
        }
        return all;
    }
}
