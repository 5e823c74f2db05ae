package io.shardgate.tcp;

import io.shardgate.error.ErrorCode;
import io.shardgate.format.nativeformat.NativeBlockScanner;
import io.shardgate.format.nativeformat.NativeBlockSpool;
import io.shardgate.format.nativeformat.NativeRevision;
import io.shardgate.type.Field;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/** Reads the blocks that a client sends with one query. Their values are not decoded here, only copied. */
final class DataPacketReader {
    private final ClientSocket socket;
    private final NativeRevision revision;
    private final boolean isCompressed;
    private final TcpServices services;
    private final long maxBytes;

    DataPacketReader(
            ClientSocket socket, NativeRevision revision, boolean isCompressed, TcpServices services, long maxBytes) {
        this.socket = socket;
        this.revision = revision;
        this.isCompressed = isCompressed;
        this.services = services;
        this.maxBytes = maxBytes;
    }

    /**
     * Passes over the blocks between a query and the first empty one. A ClickHouse server sends scalars there, such as
     * the number of the shard, which no statement here can read. Returns whether there was an external table.
     */
    boolean skipAttachments() throws IOException {
        NativeBlockScanner scanner = new NativeBlockScanner(revision, List.of(), maxBytes);
        boolean hasTables = false;
        while (true) {
            int type = socket.readByte();
            if (type != ClientPacket.DATA && type != ClientPacket.SCALAR) {
                throw ClientPacket.unexpected(type, "the empty block that ends a query");
            }
            boolean hasColumns = copyBlock(scanner, OutputStream.nullOutputStream());
            if (type == ClientPacket.DATA && !hasColumns) {
                return hasTables;
            }
            hasTables |= type == ClientPacket.DATA;
        }
    }

    /** Copies an insert's blocks as plain Native, up to the empty one. Returns false if the client cancels instead. */
    boolean receiveRows(List<Field> expected, NativeBlockSpool rows, SocketWork acknowledgement) throws IOException {
        NativeBlockScanner scanner = new NativeBlockScanner(revision, expected, maxBytes);
        for (boolean hasMore = true; hasMore; ) {
            int type = socket.readByte();
            if (type == ClientPacket.CANCEL) {
                return false;
            }
            if (type != ClientPacket.DATA) {
                throw ClientPacket.unexpected(type, "the blocks of an insert");
            }
            hasMore = copyBlock(scanner, rows.output());
            rows.endBlock(scanner.sharedBytes());
            acknowledgement.run();
        }
        return true;
    }

    private boolean copyBlock(NativeBlockScanner scanner, OutputStream out) throws IOException {
        socket.skip(socket.readCount("The length of a table's name", ClientPacket.MAX_NAME_BYTES));
        if (!isCompressed) {
            return scanner.copyBlock(socket, out);
        }
        try (CompressedInput plain = new CompressedInput(socket, services, maxBytes)) {
            boolean hasColumns = scanner.copyBlock(plain, out);
            if (plain.hasBuffered()) {
                throw ErrorCode.INCORRECT_DATA.exception("Other bytes follow a Native block in its compressed block");
            }
            return hasColumns;
        }
    }
}
