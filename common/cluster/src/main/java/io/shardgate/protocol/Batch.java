package io.shardgate.protocol;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.binary.Crc32c;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.function.LongConsumer;

/**
 * Pieces of one source, in the order of their numbers, that are sent in one request. Version 1 is:
 *
 * <pre>version:1 source:16 floor:8 schemaVersion:8 count:4 heapBytes:8 (number:8 length:4 crc:4 piece)…</pre>
 *
 * <p>Version 2 has the same layout, and marks a {@linkplain #gapless gapless} batch.
 *
 * @param floor the source will never again send a number below this, so the shard need not remember gaps there
 * @param schemaVersion the sender's schema version. A node with an older schema catches up before it takes the batch.
 */
public record Batch(UUID source, long floor, long schemaVersion, List<Item> items) {
    public static final int MAX_PIECES = 7000;

    /** The rows of a full batch need about this much memory, plus that of the piece which filled it. */
    public static final int FULL_HEAP_BYTES = 16 << 20;

    private static final int VERSION = 1;
    private static final int GAPLESS_VERSION = 2;
    private static final long GAPLESS = -1;
    private static final String SUBJECT = "A batch";
    private static final int HEAD_BYTES = 45;
    private static final int ITEM_HEAD_BYTES = 16;

    /** The heap that a piece needs on a node, besides its rows. */
    private static final int PIECE_HEAP_BYTES = 512;

    public record Item(long number, PackedPiece piece) {}

    /**
     * Creates a batch in which each piece moves the source's mark over all numbers up to its own, as Kafka's offsets
     * do. So a shard must not apply any piece after one that failed.
     */
    public static Batch gapless(UUID source, long schemaVersion, List<Item> items) {
        return new Batch(source, GAPLESS, schemaVersion, items);
    }

    public boolean isGapless() {
        return floor == GAPLESS;
    }

    public Batch withItems(List<Item> some) {
        return new Batch(source, floor, schemaVersion, some);
    }

    public long heapBytes() {
        return items.stream()
                .mapToLong(item -> item.piece().heapBytes() + PIECE_HEAP_BYTES)
                .sum();
    }

    public long encodedBytes() {
        return HEAD_BYTES
                + items.stream()
                        .mapToLong(item -> ITEM_HEAD_BYTES + item.piece().bytes().length)
                        .sum();
    }

    public void writeTo(OutputStream out) throws IOException {
        ByteWriter head = new ByteWriter(HEAD_BYTES);
        head.writeByte(isGapless() ? GAPLESS_VERSION : VERSION);
        head.writeUuid(source);
        head.writeLong(floor);
        head.writeLong(schemaVersion);
        head.writeInt(items.size());
        head.writeLong(heapBytes());
        out.write(head.array());
        for (Item item : items) {
            byte[] piece = item.piece().bytes();
            ByteWriter itemHead = new ByteWriter(ITEM_HEAD_BYTES);
            itemHead.writeLong(item.number());
            itemHead.writeInt(piece.length);
            itemHead.writeInt(Crc32c.of(piece));
            out.write(itemHead.array());
            out.write(piece);
        }
    }

    /**
     * Reads a batch and verifies its checksums.
     *
     * @param beforePieces is given the batch's {@link #heapBytes()} before any piece is read, so that it can reserve
     *     memory
     */
    public static Batch read(InputStream in, LongConsumer beforePieces) throws IOException {
        ByteReader head = new ByteReader(SUBJECT, in.readNBytes(HEAD_BYTES));
        int version = head.readVersion(GAPLESS_VERSION);

        UUID source = head.readUuid();
        long floor = head.readLong();
        long schemaVersion = head.readLong();
        int count = head.readInt();
        if ((floor == GAPLESS) != (version == GAPLESS_VERSION)) {
            throw head.damaged("version " + version + " cannot have the floor " + floor);
        }
        if (count < 0 || count > MAX_PIECES) {
            throw head.damaged("it claims " + count + " pieces");
        }
        beforePieces.accept(head.readLong());
        List<Item> items = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            ByteReader itemHead = new ByteReader(SUBJECT, in.readNBytes(ITEM_HEAD_BYTES));
            long number = itemHead.readLong();
            int length = itemHead.readInt();
            if (number < floor || length < 0 || length > PackedPiece.MAX_BYTES) {
                throw head.damaged("piece " + number + " of " + length + " bytes cannot be in it");
            }
            byte[] piece = readPiece(in, length);
            if (itemHead.readInt() != Crc32c.of(piece)) {
                throw head.damaged("piece " + number + " fails its checksum");
            }
            items.add(new Item(number, new PackedPiece(piece)));
        }
        return new Batch(source, floor, schemaVersion, items);
    }

    /**
     * Reads a piece straight into an array of its length. A very long piece is read in steps instead, so that a damaged
     * length cannot allocate more memory than the stream has bytes.
     */
    private static byte[] readPiece(InputStream in, int length) throws IOException {
        if (length > FULL_HEAP_BYTES) {
            return in.readNBytes(length);
        }
        byte[] piece = new byte[length];
        int count = in.readNBytes(piece, 0, length);
        return count == length ? piece : Arrays.copyOf(piece, count);
    }
}
