package io.shardgate.testkit.tcp;

import static io.shardgate.testkit.tcp.WireReader.fixed;
import static io.shardgate.testkit.tcp.WireReader.number;
import static io.shardgate.testkit.tcp.WireReader.string;

import io.shardgate.compression.CompressedBlock;
import io.shardgate.io.BulkInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Reads the server's packets. */
final class AnswerReader {
    private static final List<String> NAMES = List.of(
            "Hello",
            "Data",
            "Exception",
            "Progress",
            "Pong",
            "EndOfStream",
            "ProfileInfo",
            "Totals",
            "Extremes",
            "TablesStatus",
            "Log",
            "TableColumns",
            "PartUUIDs",
            "ReadTask",
            "ProfileEvents");

    private final InputStream socket;
    private final ClientPackets client;
    private final List<String> packets = new ArrayList<>();
    private final List<String> columns = new ArrayList<>();
    private final List<String> rows = new ArrayList<>();
    private long writtenRows;
    private int code;
    private String text = "";

    AnswerReader(InputStream socket, ClientPackets client) {
        this.socket = socket;
        this.client = client;
    }

    /** Reads up to a packet of this name, an exception, the end of a query or that of the connection. */
    Answer readUntil(String last) throws IOException {
        for (int type = socket.read(); type >= 0; type = socket.read()) {
            String name = NAMES.get(type);
            packets.add(name);
            readBody(name);
            if (name.equals(last) || name.equals("Exception") || name.equals("EndOfStream")) {
                break;
            }
        }
        return new Answer(packets, columns, rows, writtenRows, code, text);
    }

    private void readBody(String name) throws IOException {
        switch (name) {
            case "Hello" -> {
                string(socket);
                skipNumbers(3);
                for (int since : List.of(54058, 54372)) {
                    text = client.revision() >= since ? string(socket) : text;
                }
                skipNumbers(client.revision() >= 54401 ? 1 : 0);
            }
            case "Data" -> {
                string(socket);
                readBlock(client.compression() == ClientPackets.Method.NONE ? socket : new Frames(), columns, rows);
            }
            case "ProfileEvents" -> {
                string(socket);
                readBlock(socket, new ArrayList<>(), new ArrayList<>());
            }
            case "Exception" -> {
                code = (int) fixed(socket, Integer.BYTES);
                string(socket);
                text = string(socket);
                string(socket);
                skipNumbers(1);
            }
            case "Progress" -> {
                skipNumbers(3);
                if (client.revision() >= 54420) {
                    writtenRows += number(socket);
                    skipNumbers(client.revision() >= 54460 ? 2 : 1);
                }
            }
            case "ProfileInfo" -> {
                skipNumbers(5);
                if (number(socket) != 1) {
                    throw new IOException("A ProfileInfo without its last flag crashes clickhouse-client 18.16");
                }
            }
            case "TableColumns" -> text = string(socket) + string(socket);
            case "TablesStatus" -> {
                for (long left = number(socket); left > 0; left--) {
                    rows.add(string(socket) + "\t" + string(socket) + "\t" + number(socket));
                }
            }
            case "Pong", "EndOfStream" -> {}
            default -> throw new IOException("Unexpected packet " + name);
        }
    }

    private void readBlock(InputStream in, List<String> columns, List<String> rows) throws IOException {
        WireBlock block = WireBlock.read(in, client.revision());
        if (!block.columns().isEmpty()) {
            columns.clear();
            columns.addAll(block.columns());
        }
        rows.addAll(block.lines());
    }

    private void skipNumbers(int count) throws IOException {
        for (int i = 0; i < count; i++) {
            number(socket);
        }
    }

    /** The bytes of as many compressed blocks as are needed. */
    private final class Frames extends BulkInputStream {
        private InputStream plain = InputStream.nullInputStream();

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
            if (length > 0 && plain.available() == 0) {
                byte[] header = socket.readNBytes(CompressedBlock.HEADER_BYTES);
                CompressedBlock block = CompressedBlock.of(header, 1 << 30);
                byte[] whole = Arrays.copyOf(header, block.length());
                socket.readNBytes(whole, header.length, whole.length - header.length);
                byte[] decoded = new byte[block.plainLength()];
                block.decode(whole, decoded);
                plain = new ByteArrayInputStream(decoded);
            }
            return length == 0 ? 0 : plain.read(into, offset, length);
        }
    }
}
