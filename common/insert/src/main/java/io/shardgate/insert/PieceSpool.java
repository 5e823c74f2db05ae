package io.shardgate.insert;

import io.shardgate.error.ErrorCode;
import io.shardgate.io.Spool;
import io.shardgate.protocol.PackedPiece;
import io.shardgate.protocol.Piece;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Holds an insert's pieces until all of its input has been read. The first few stay in memory, and the rest are
 * spooled.
 */
public final class PieceSpool implements AutoCloseable {
    private static final int HELD_BYTES = 64 << 10;

    private final Spool spool;
    private final List<SpooledPiece> entries = new ArrayList<>();
    private long bytes;
    private volatile long requestDigest;

    /** The size and the shard of a piece whose bytes may be on disk until it is loaded. */
    public record SpooledPiece(Source source, int bytes, int shard, int block, int rows, int heapBytes) {
        public PackedPiece load() throws IOException {
            return source.load();
        }
    }

    interface Source {
        PackedPiece load() throws IOException;
    }

    /** One shard's pieces, in the order of their blocks. */
    public record ShardPieces(int shard, List<SpooledPiece> pieces) {}

    public PieceSpool(Path scratch) {
        spool = new Spool(scratch);
    }

    public void add(int shard, Piece piece) {
        PackedPiece packed = PackedPiece.of(piece);
        int length = packed.bytes().length;
        bytes += length;
        // The pieces of a small insert stay on the heap as they are, which avoids copying them twice.
        Source stored = bytes <= HELD_BYTES ? () -> packed : spooled(packed);
        Source source = piece.identity().key() == null ? stored : () -> withRequestDigest(stored.load());
        entries.add(new SpooledPiece(source, length, shard, piece.blockNumber(), packed.rows(), packed.heapBytes()));
    }

    public List<SpooledPiece> entries() {
        return entries;
    }

    /** The pieces grouped by shard, in the order of the shards' numbers. */
    public List<ShardPieces> byShard() {
        List<SpooledPiece> sorted = new ArrayList<>(entries);
        sorted.sort((one, other) -> Integer.compare(one.shard(), other.shard()));
        List<ShardPieces> groups = new ArrayList<>();
        for (SpooledPiece entry : sorted) {
            if (groups.isEmpty() || groups.get(groups.size() - 1).shard() != entry.shard()) {
                groups.add(new ShardPieces(entry.shard(), new ArrayList<>(1)));
            }
            groups.get(groups.size() - 1).pieces().add(entry);
        }
        return groups;
    }

    @Override
    public void close() {
        try {
            spool.close();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    void setRequestDigest(long digest) {
        requestDigest = digest;
    }

    private PackedPiece withRequestDigest(PackedPiece piece) {
        piece.setRequestDigest(requestDigest);
        return piece;
    }

    private Source spooled(PackedPiece packed) {
        long position = spool.size();
        int length = packed.bytes().length;
        try {
            spool.write(packed.bytes());
        } catch (IOException failure) {
            throw ErrorCode.NOT_ENOUGH_SPACE.exception(
                    "The insert cannot be spooled to disk: " + failure.getMessage(), failure);
        }
        return () -> new PackedPiece(spool.read(position, length));
    }
}
