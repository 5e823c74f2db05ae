package io.shardgate.tcp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ErrorKind;
import io.shardgate.error.ShardgateException;
import io.shardgate.testkit.tcp.Answer;
import io.shardgate.testkit.tcp.ClientPackets;
import io.shardgate.testkit.tcp.NativeClient;
import io.shardgate.testkit.tcp.WireBytes;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.lifecycle.AfterContainer;

class MalformedPacketsTest {
    private static final TestServer SERVER = new TestServer();
    private static final List<byte[]> CONVERSATIONS = recorded();
    private static final ClientPackets PACKETS = ClientPackets.LATEST;
    private static final long HUGE = 1L << 40;

    @AfterContainer
    static void stop() {
        SERVER.close();
    }

    @Example
    void whatRealClientsSentIsStoredAndAnyShorterStartOfItIsNot() throws IOException {
        for (byte[] conversation : CONVERSATIONS) {
            replay(conversation);
            assertThat(SERVER.failures).isEmpty();
            assertThat(SERVER.rows()).hasSize(2);
            for (int length = conversation.length - 1; length > 0; length -= 17) {
                replay(Arrays.copyOf(conversation, length));
                assertThat(SERVER.stored).isEmpty();
            }
        }
    }

    @Property(tries = 600, seed = "20")
    void aDamagedConversationIsStoredWholeOrGetsAnError(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        String answer = replay(damage(CONVERSATIONS.get(random.nextInt(CONVERSATIONS.size())), random));

        for (ShardgateException failure : SERVER.failures) {
            assertThat(failure.kind()).as(failure::message).isNotIn(ErrorKind.INTERNAL, ErrorKind.UNAVAILABLE);
            assertThat(answer)
                    .contains("DB::Exception: " + new String(failure.message().getBytes(UTF_8), ISO_8859_1));
        }
        if (SERVER.failures.isEmpty() && !answer.startsWith("HTTP/")) {
            assertThat(SERVER.rows()).hasSize(2);
        } else {
            assertThat(SERVER.rows().size()).isIn(0, 2);
        }
        assertThat(SERVER.tcp.queries()).isZero();
        SERVER.checkMemoryIsFree();
    }

    @Example
    void aLengthPastItsLimitIsRefusedWithoutWaitingForItsBytes() throws IOException {
        assertRefused(new WireBytes().numbers(0, HUGE), false);
        assertRefused(
                new WireBytes()
                        .numbers(0)
                        .strings("client")
                        .numbers(1, 0, 54460)
                        .strings("", "u")
                        .numbers(HUGE),
                false);
        assertRefused(new WireBytes().numbers(1, HUGE), true);
        assertRefused(new WireBytes().numbers(1, 0, 0).strings("max_threads").numbers(0, HUGE), true);
        assertRefused(new WireBytes().numbers(1, 0, 0, 0, 0, 2, 0, HUGE), true);
        assertRefused(new WireBytes().numbers(5, HUGE), true);
        for (WireBytes block : List.of(
                new WireBytes().numbers(1_000_000, 1),
                new WireBytes().numbers(1, 1 << 30).strings("id", "UInt64").numbers(0),
                new WireBytes().numbers(1, 1).strings("s", "String").numbers(0, HUGE),
                new WireBytes()
                        .numbers(1, 1)
                        .strings("a", "Array(Int32)")
                        .numbers(0)
                        .fixed(-1, 8))) {
            assertRefused(
                    new WireBytes()
                            .raw(PACKETS.query("INSERT INTO t VALUES", Map.of()))
                            .raw(PACKETS.data(block.toBytes())),
                    true);
        }
        ClientPackets compressed = new ClientPackets(54460, ClientPackets.Method.LZ4);
        assertRefused(
                new WireBytes()
                        .raw(compressed.query("INSERT INTO t VALUES", Map.of()))
                        .numbers(2, 0)
                        .raw(new byte[16])
                        .fixed(0x82, 1)
                        .fixed(10, 4)
                        .fixed(1 << 30, 4),
                SERVER.connect(compressed));
    }

    @Example
    void whatABrowserCanSendRunsNothing() throws IOException {
        byte[] valid = CONVERSATIONS.get(0);
        byte[] post = "POST / HTTP/1.1\r\nHost: localhost\r\n\r\n".getBytes(UTF_8);
        assertThat(replay(new WireBytes().raw(post).raw(valid).toBytes())).startsWith("HTTP/1.0 400");
        assertThat(SERVER.stored).isEmpty();

        // A STUN request, whose type, length and cookie read as the start of a Hello, with a page's bytes after them.
        WireBytes stun = new WireBytes()
                .raw(HexFormat.of().parseHex("000300082112a442"))
                .numbers(54460)
                .strings("", "", "", "");
        assertThat(replay(stun.raw(PACKETS.query("INSERT INTO t (id) VALUES (1)", Map.of()))
                        .toBytes()))
                .contains("client's name");
        assertThat(SERVER.stored).isEmpty();
    }

    private static void assertRefused(WireBytes bytes, boolean afterHello) throws IOException {
        assertRefused(bytes, afterHello ? SERVER.connect() : new NativeClient(SERVER.tcp.port(), PACKETS));
    }

    private static void assertRefused(WireBytes bytes, NativeClient client) throws IOException {
        try (client) {
            Answer answer = client.send(bytes.toBytes()).readUntil("Exception");
            assertThat(answer.code()).as(answer.text()).isEqualTo(ErrorCode.LIMIT_EXCEEDED.number());
            assertThat(client.isClosedByServer()).isTrue();
        }
    }

    /** Sends the bytes and no more, and returns all that the server sends before it closes the connection. */
    private static String replay(byte[] conversation) throws IOException {
        SERVER.stored.clear();
        SERVER.failures.clear();
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), SERVER.tcp.port())) {
            socket.setSoTimeout(60_000);
            socket.getOutputStream().write(conversation);
            socket.shutdownOutput();
            return new String(socket.getInputStream().readAllBytes(), ISO_8859_1);
        }
    }

    private static byte[] damage(byte[] conversation, Random random) {
        StringBuilder bytes = new StringBuilder(new String(conversation, ISO_8859_1));
        for (int edits = 1 + random.nextInt(2); edits > 0; edits--) {
            int at = random.nextInt(bytes.length());
            switch (random.nextInt(5)) {
                case 0 -> bytes.deleteCharAt(at);
                case 1 -> bytes.insert(at, (char) random.nextInt(256));
                case 2 ->
                    bytes.replace(
                            at,
                            at + 1,
                            new String(
                                    new WireBytes()
                                            .numbers(-1L >>> random.nextInt(64))
                                            .toBytes(),
                                    ISO_8859_1));
                case 3 -> bytes.setCharAt(at, (char) (bytes.charAt(at) ^ (1 << random.nextInt(8))));
                default -> bytes.setCharAt(at, (char) random.nextInt(256));
            }
        }
        return bytes.toString().getBytes(ISO_8859_1);
    }

    private static List<byte[]> recorded() {
        try (InputStream file = MalformedPacketsTest.class.getResourceAsStream("conversations.txt")) {
            return new String(file.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> !line.startsWith("#"))
                    .map(line -> HexFormat.of().parseHex(line.substring(line.indexOf(' ') + 1)))
                    .toList();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
