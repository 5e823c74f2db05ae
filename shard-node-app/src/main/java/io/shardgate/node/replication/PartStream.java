package io.shardgate.node.replication;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.binary.LittleEndian;
import io.shardgate.node.part.LocalParts;
import io.shardgate.node.part.PartFolder;
import io.shardgate.node.part.PartStorage;
import io.shardgate.node.state.Part;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;

/**
 * The wire format in which replicas send parts to each other. Version 1 is {@code (length:4 version:1 part | file)…}
 * and then a length of 0, so that a truncated stream never looks complete.
 */
public final class PartStream {
    private static final int VERSION = 1;
    private static final String SUBJECT = "A stream of parts";
    private static final int MAX_HEAD_BYTES = 1024;
    private static final int BUFFER_BYTES = 64 << 10;

    private PartStream() {}

    static long lengthOf(List<Part> parts) {
        return Integer.BYTES
                + parts.stream()
                        .mapToLong(part -> head(part).length + part.bytes())
                        .sum();
    }

    /** Writes the parts, which the caller must have pinned. */
    static void write(List<Part> parts, PartFolder folder, OutputStream out) throws IOException {
        for (Part part : parts) {
            try (InputStream file = Files.newInputStream(folder.pathOf(part.name()))) {
                out.write(head(part));
                copy(file, part.bytes(), out);
            }
        }
        out.write(new byte[Integer.BYTES]);
    }

    /** Writes those of the wanted parts that are on this disk and match their checksums. */
    public static void serve(List<Part> wanted, PartStorage files, OutputStream out) throws IOException {
        try (LocalParts.Pin ignored =
                files.localParts().pin(wanted.stream().map(Part::name).toList())) {
            write(wanted.stream().filter(files::verify).toList(), files.folder(), out);
        }
    }

    /** Stores the stream's parts, and returns how many there were. After a failure, those already stored are kept. */
    public static int read(InputStream in, PartStorage files) throws IOException {
        List<Part> received = new ArrayList<>();
        try {
            for (int length = readLength(in); length > 0; length = readLength(in)) {
                ByteReader head = new ByteReader(SUBJECT, in.readNBytes(Math.min(length, MAX_HEAD_BYTES)));
                head.readVersion(VERSION);
                Part part = Part.readFormat1(head);
                files.receive(part, out -> copy(in, part.bytes(), out));
                received.add(part);
            }
            in.transferTo(OutputStream.nullOutputStream());
        } finally {
            files.publishReceived(received);
        }
        return received.size();
    }

    private static int readLength(InputStream in) throws IOException {
        return new ByteReader(SUBJECT, in.readNBytes(Integer.BYTES)).readInt();
    }

    private static byte[] head(Part part) {
        ByteWriter head = new ByteWriter();
        head.writeInt(0);
        head.writeByte(VERSION);
        part.writeFormat1(head);
        LittleEndian.writeInt(head.array(), 0, head.size() - Integer.BYTES);
        return head.toBytes();
    }

    private static void copy(InputStream in, long bytes, OutputStream out) throws IOException {
        byte[] buffer = new byte[(int) Math.max(0, Math.min(BUFFER_BYTES, bytes))];
        for (long left = bytes; left > 0; ) {
            int count = in.readNBytes(buffer, 0, (int) Math.min(buffer.length, left));
            if (count == 0) {
                throw new EOFException("A part ends " + left + " bytes early");
            }
            out.write(buffer, 0, count);
            left -= count;
        }
    }
}
