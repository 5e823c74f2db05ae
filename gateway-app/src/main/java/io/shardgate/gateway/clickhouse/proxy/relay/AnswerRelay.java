package io.shardgate.gateway.clickhouse.proxy.relay;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.binary.ByteWriter;
import io.shardgate.binary.LittleEndian;
import io.shardgate.compression.CompressedBlock;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.nativeformat.NativeBlockScanner;
import io.shardgate.format.nativeformat.NativeRevision;
import io.shardgate.format.nativeformat.NativeRevision.Feature;
import io.shardgate.format.nativeformat.WireInput;
import io.shardgate.gateway.clickhouse.client.ClickHouseException;
import io.shardgate.gateway.clickhouse.proxy.relay.ServerInput.ConnectionLostException;
import io.shardgate.tcp.PacketWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/**
 * Copies the packets of a server's answer to the client, as they come.
 *
 * <p>A block does not say how long it is, and only ClickHouse knows the length of an aggregate function's state. So the
 * server is always asked to compress, and a block's end is found from its compressed frames, whatever its types are.
 * ClickHouse fills every frame of a block but the last.
 */
final class AnswerRelay {
    static final int FULL_FRAME_BYTES = 1 << 20;
    static final int EXCEPTION = 2;

    private static final int DATA = 1;
    private static final int PROGRESS = 3;
    private static final int END_OF_STREAM = 5;
    private static final int PROFILE_INFO = 6;
    private static final int TOTALS = 7;
    private static final int EXTREMES = 8;
    private static final int LOG = 10;
    private static final int PROFILE_EVENTS = 14;
    private static final int MAX_TEXT_BYTES = 16 << 20;

    private final ServerInput server;
    private final NativeRevision serverRevision;
    private final NativeRevision clientRevision;
    private final boolean clientDecompresses;
    private final Client client;
    private final WriteListener writes;

    /** Sends whole packets to the client. */
    interface Client {
        void send(PacketWriter.Relayed packets) throws IOException;
    }

    AnswerRelay(
            ServerInput server,
            NativeRevision serverRevision,
            NativeRevision clientRevision,
            boolean clientDecompresses,
            Client client,
            WriteListener writes) {
        this.writes = writes;
        this.server = server;
        this.serverRevision = serverRevision;
        this.clientRevision = clientRevision;
        this.clientDecompresses = clientDecompresses;
        this.client = client;
    }

    /** Relays all packets but the last, which the caller holds back until the gateway is in step with the statement. */
    void toEnd() throws IOException, ClickHouseException {
        for (int type = server.peek(); type != END_OF_STREAM; type = server.peek()) {
            switch (type) {
                case DATA, TOTALS, EXTREMES -> relayBlock();
                case LOG, PROFILE_EVENTS -> send(server.record(this::skipPlainBlock));
                case PROFILE_INFO -> send(profileInfo());
                case PROGRESS -> send(progress());
                case EXCEPTION -> throw readException(server);
                default -> throw new ConnectionLostException("It has sent a packet of the unknown type " + type, null);
            }
        }
        server.skip(1);
    }

    /** Reads the packet from its type on. The stack traces and the nested exceptions are dropped. */
    static ClickHouseException readException(WireInput server) throws IOException {
        server.skip(1);
        int code = LittleEndian.readInt(server.readBytes(Integer.BYTES), 0);
        String name = text(server);
        String message = text(server);
        text(server);
        while (server.readByte() != 0) {
            server.skip(Integer.BYTES);
            for (int i = 0; i < 3; i++) {
                text(server);
            }
        }
        return new ClickHouseException(
                code, message.startsWith(name + ": ") ? message.substring(name.length() + 2) : message);
    }

    static String text(WireInput server) throws IOException {
        return new String(server.readBytes("a text from ClickHouse", MAX_TEXT_BYTES), UTF_8);
    }

    private void relayBlock() throws IOException {
        byte[] head = server.record(this::skipTypeAndName);
        // A server that is lost before this has left no half packet, so the client can be told.
        byte[] first = readFrame();
        client.send(out -> {
            out.write(head);
            byte[] frame = first;
            while (write(frame, out) == FULL_FRAME_BYTES && startsFrame()) {
                frame = readFrame();
            }
        });
    }

    private byte[] readFrame() throws IOException {
        return server.readBytes(
                parse(server.lookAhead(CompressedBlock.HEADER_BYTES)).length());
    }

    /**
     * A block may end with a full frame. The next packet is then no frame's header, except by a chance of less than one
     * in a thousand, and its checksum fails the query if it is taken for one.
     */
    private boolean startsFrame() throws IOException {
        byte[] next = server.lookAhead(CompressedBlock.HEADER_BYTES);
        try {
            CompressedBlock header = parse(next);
            return header.plainLength() > 0 && header.plainLength() <= FULL_FRAME_BYTES;
        } catch (ConnectionLostException isPacket) {
            return false;
        }
    }

    private static CompressedBlock parse(byte[] header) throws ConnectionLostException {
        try {
            return CompressedBlock.of(header, 2 * FULL_FRAME_BYTES);
        } catch (IOException | ShardgateException damage) {
            throw new ConnectionLostException("It has sent a block that is not compressed as usual", damage);
        }
    }

    /** Returns how many of the block's bytes the frame holds. */
    private int write(byte[] frame, OutputStream out) throws IOException {
        CompressedBlock header = parse(frame);
        if (clientDecompresses) {
            out.write(frame);
        } else {
            byte[] plain = new byte[header.plainLength()];
            header.decode(frame, plain);
            out.write(plain);
        }
        return header.plainLength();
    }

    private byte[] progress() throws IOException {
        ByteWriter packet = new ByteWriter();
        // The packet's type, the rows and bytes read, and the rows to read. The rows and bytes written follow.
        int known = clientRevision.has(Feature.WRITTEN_ROWS) ? 6 : 4;
        long[] fields = new long[6];
        for (int field = 0; field < fields.length; field++) {
            fields[field] = server.readVarUInt();
            if (field < known) {
                packet.writeVarUInt(fields[field]);
            }
        }
        writes.wrote(fields[4], fields[5]);
        if (serverRevision.has(Feature.ELAPSED_IN_PROGRESS)) {
            server.readVarUInt();
        }
        if (clientRevision.has(Feature.ELAPSED_IN_PROGRESS)) {
            // Clients add the times up, and the gateway's own packets report all of it.
            packet.writeVarUInt(0);
        }
        return packet.toBytes();
    }

    /** Current servers leave the last flag unset, as it means nothing now. clickhouse-client 18.16 then crashes. */
    private byte[] profileInfo() throws IOException {
        byte[] packet = server.record(this::skipProfileInfo);
        packet[packet.length - 1] = 1;
        return packet;
    }

    private void skipProfileInfo() throws IOException {
        // The packet's type, three sizes, and the rows before a limit between two flags.
        for (int i = 0; i < 7; i++) {
            server.readVarUInt();
        }
    }

    private void skipPlainBlock() throws IOException {
        skipTypeAndName();
        new NativeBlockScanner(serverRevision, List.of(), MAX_TEXT_BYTES)
                .copyBlock(server, OutputStream.nullOutputStream());
    }

    private void skipTypeAndName() throws IOException {
        server.skip(1);
        text(server);
    }

    private void send(byte[] packet) throws IOException {
        client.send(out -> out.write(packet));
    }
}
