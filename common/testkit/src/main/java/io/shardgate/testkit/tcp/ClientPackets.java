package io.shardgate.testkit.tcp;

import io.shardgate.compression.CompressedBlockOutputStream;
import io.shardgate.sql.ast.SqlEscapes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The packets that a client of one revision sends. */
public record ClientPackets(int revision, Method compression) {
    public static final ClientPackets LATEST = new ClientPackets(54460, Method.NONE);

    public static final byte CANCEL = 3;
    public static final byte PING = 4;

    public enum Method {
        NONE,
        LZ4,
        ZSTD
    }

    /** With the quota key, which a real client sends once it has the server's Hello. */
    public byte[] hello(String database, String user, String password) {
        WireBytes packet = new WireBytes()
                .numbers(0)
                .strings("test client")
                .numbers(1, 0, revision)
                .strings(database, user, password);
        return (revision >= 54458 ? packet.strings("") : packet).toBytes();
    }

    /**
     * A query and the empty block after it. Below revision 54429, a value of only digits is sent as a number.
     *
     * @param settings the settings, and the parameters as {@code param_NAME}
     */
    public byte[] query(String sql, Map<String, String> settings) {
        WireBytes packet = new WireBytes().numbers(1).strings("");
        writeClientInfo(packet);
        WireBytes parameters = new WireBytes();
        new TreeMap<>(settings).forEach((name, value) -> {
            if (name.startsWith("param_")) {
                parameters.strings(name.substring("param_".length())).numbers(2).strings(SqlEscapes.quote(value, '\''));
            } else if (revision >= 54429) {
                packet.strings(name).numbers(1).strings(value);
            } else if (value.matches("\\d+")) {
                packet.strings(name).numbers(Long.parseLong(value));
            } else {
                packet.strings(name, value);
            }
        });
        packet.strings("");
        if (revision >= 54441) {
            packet.strings("");
        }
        packet.numbers(2, compression == Method.NONE ? 0 : 1).strings(sql);
        if (revision >= 54459) {
            packet.raw(parameters.toBytes()).strings("");
        }
        return packet.raw(endOfData()).toBytes();
    }

    /** A Data packet with a {@link WireBlock}. */
    public byte[] rows(List<String> columns, List<? extends List<?>> rows) {
        return data(new WireBlock(columns, rows).toBytes(revision));
    }

    public byte[] endOfData() {
        return rows(List.of(), List.of());
    }

    /** @param block a Native block of this revision, from its number of columns on */
    public byte[] data(byte[] block) {
        byte[] plain = new WireBytes()
                .numbers(1, 0, 2)
                .fixed(-1, Integer.BYTES)
                .numbers(0)
                .raw(block)
                .toBytes();
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        try (OutputStream out = switch (compression) {
            case NONE -> body;
            case LZ4 -> CompressedBlockOutputStream.lz4(body);
            case ZSTD -> CompressedBlockOutputStream.zstd(body);
        }) {
            out.write(plain);
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        return new WireBytes().numbers(2).strings("").raw(body.toByteArray()).toBytes();
    }

    private void writeClientInfo(WireBytes packet) {
        packet.numbers(1).strings("", "", "0.0.0.0:0").fixed(0, revision >= 54449 ? Long.BYTES : 0);
        packet.numbers(1).strings("user", "host", "test client").numbers(1, 0, revision);
        // The quota key, the depth, the patch, the flag for a trace, and three numbers for parallel replicas.
        for (int since : List.of(54060, 54448, 54401, 54442, 54453, 54453, 54453)) {
            packet.fixed(0, revision >= since ? 1 : 0);
        }
    }
}
