package io.shardgate.node.log;

import io.shardgate.binary.VersionedJsonCodec;
import io.shardgate.error.ErrorCode;
import io.shardgate.store.Catalog;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A commit log in the node's own catalog. It is either the log of the non-replicated tables or a copy of a log. */
public final class CatalogLog implements CommitLog {
    private static final VersionedJsonCodec<Pointer> POINTER =
            new VersionedJsonCodec<>("A snapshot's pointer", 1, Pointer.class);
    private static final int CHUNK_BITS = 12;
    private static final long UNKNOWN = -1;

    private final Catalog catalog;
    private final String entries;
    private final String chunks;
    private final String pointer;
    private final Durability durability;

    /**
     * The next position to append at. It is cached so that a reader who is up to date does not touch the catalog, which
     * may be failing.
     */
    private long end = UNKNOWN;

    public enum Durability {
        SYNCED,
        /** For a copy, since entries that a crash loses can be read again from the original. */
        UNSYNCED
    }

    record Pointer(long position, int bytes) {}

    public CatalogLog(Catalog catalog, String name, Durability durability) {
        this.catalog = catalog;
        this.durability = durability;
        entries = name + "/log";
        chunks = name + "/snapshot-chunks";
        pointer = name + "/snapshot";
    }

    @Override
    public void sync() {
        // Only this process appends.
    }

    @Override
    public synchronized ReadResult read(long position) {
        if (position == end) {
            return Absent.NOT_YET;
        }
        Optional<byte[]> entry = catalog.get(entries, position);
        if (entry.isPresent()) {
            return new Present(entry.get());
        }
        long start = latestSnapshot().map(Pointer::position).orElse(0L);
        if (position < start
                || (position > start && catalog.get(entries, position - 1).isEmpty())) {
            return Absent.GONE;
        }
        end = position;
        return Absent.NOT_YET;
    }

    /**
     * Overwrites any entry that a failed append left at this position. That is safe because the entry was never
     * applied, or the caller would be at a later position.
     */
    @Override
    public synchronized boolean append(long position, byte[] entry) {
        end = UNKNOWN;
        Catalog.Item item = new Catalog.Item(entries, position, entry);
        if (durability == Durability.SYNCED) {
            catalog.putSynced(List.of(item));
        } else {
            catalog.put(item);
        }
        end = position + 1;
        return true;
    }

    @Override
    public Optional<Snapshot> snapshotAfter(long position) {
        return latestSnapshot()
                .filter(latest -> latest.position() > position)
                .map(latest -> new Snapshot(
                        latest.position(),
                        SnapshotChunks.join(
                                latest.bytes(),
                                index -> catalog.get(chunks, (latest.position() << CHUNK_BITS) + index)
                                        .orElseThrow(() -> ErrorCode.CORRUPTED_DATA.exception(
                                                "The catalog lacks a piece of the snapshot at position "
                                                        + latest.position())))));
    }

    @Override
    public void compact(Snapshot snapshot) {
        long firstChunk = snapshot.position() << CHUNK_BITS;
        List<Catalog.Item> items = new ArrayList<>();
        for (int index = 0; index < SnapshotChunks.countOf(snapshot.content()); index++) {
            items.add(new Catalog.Item(chunks, firstChunk + index, SnapshotChunks.chunk(snapshot.content(), index)));
        }
        items.add(new Catalog.Item(
                pointer, 0, POINTER.write(new Pointer(snapshot.position(), snapshot.content().length))));
        catalog.putSynced(items);
        catalog.deleteBelow(chunks, firstChunk);
        catalog.deleteBelow(entries, snapshot.position());
    }

    private Optional<Pointer> latestSnapshot() {
        return catalog.get(pointer, 0).map(POINTER::read);
    }
}
