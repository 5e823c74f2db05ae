package io.shardgate.schema;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/**
 * A member of a gzip file (RFC 1952). Any reader of gzip takes a series of members for one stream. Ours also have their
 * length in the header's extra field, so that a reader can find them without inflating them.
 */
final class GzipMember {
    /** The length of the header that {@link GZIPOutputStream} writes. */
    private static final int PLAIN_HEADER_BYTES = 10;

    /** A header with the flag FEXTRA, and an extra field of 8 bytes. That is the subfield "SG", whose 4 bytes follow. */
    private static final byte[] HEADER = {0x1f, (byte) 0x8b, 8, 4, 0, 0, 0, 0, 0, (byte) 255, 8, 0, 'S', 'G', 4, 0};

    private final byte[] file;
    private final int from;
    private final int to;

    private GzipMember(byte[] file, int from, int to) {
        this.file = file;
        this.from = from;
        this.to = to;
    }

    static GzipMember of(byte[] content) {
        byte[] plain = compress(content);
        int length = HEADER.length + Integer.BYTES + plain.length - PLAIN_HEADER_BYTES;
        ByteBuffer member = ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN);
        member.put(HEADER).putInt(length).put(plain, PLAIN_HEADER_BYTES, plain.length - PLAIN_HEADER_BYTES);
        return new GzipMember(member.array(), 0, length);
    }

    /** Cuts a file into its members. The list is empty unless every member says its length. */
    static List<GzipMember> split(byte[] file) {
        ByteBuffer numbers = ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN);
        List<GzipMember> members = new ArrayList<>();
        for (int at = 0; at < file.length; ) {
            boolean hasLength = file.length - at >= HEADER.length + Integer.BYTES
                    && Arrays.equals(file, at, at + HEADER.length, HEADER, 0, HEADER.length);
            int length = hasLength ? numbers.getInt(at + HEADER.length) : 0;
            if (length <= HEADER.length + Integer.BYTES || length > file.length - at) {
                return List.of();
            }
            members.add(new GzipMember(file, at, at + length));
            at += length;
        }
        return members;
    }

    static byte[] join(List<GzipMember> members) {
        ByteBuffer joined = ByteBuffer.allocate(
                members.stream().mapToInt(member -> member.to - member.from).sum());
        members.forEach(member -> joined.put(member.file, member.from, member.to - member.from));
        return joined.array();
    }

    /** Makes a gzip file of one member, which does not say its length. */
    static byte[] compress(byte[] content) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(bytes)) {
            out.write(content);
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        return bytes.toByteArray();
    }

    /** Reads any gzip file. */
    static byte[] inflate(byte[] file) throws IOException {
        return new GzipMember(file, 0, file.length).content();
    }

    byte[] content() throws IOException {
        try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(file, from, to - from))) {
            return in.readAllBytes();
        }
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof GzipMember that && Arrays.equals(file, from, to, that.file, that.from, that.to);
    }

    /** The CRC-32 of the content, which is in the trailer. */
    @Override
    public int hashCode() {
        return ByteBuffer.wrap(file).getInt(to - 2 * Integer.BYTES);
    }
}
