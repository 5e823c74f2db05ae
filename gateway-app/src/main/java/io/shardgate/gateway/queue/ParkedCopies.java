package io.shardgate.gateway.queue;

import io.shardgate.gateway.queue.parking.ParkedPiece;
import io.shardgate.io.DurableFiles;
import io.shardgate.rowhash.Hash128;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * All copies of one parked piece, one for each destination that refused it. A table that is not Replicated has a
 * destination for each replica, and a copy that outlived the others could be stored on its replica alone. So the copies
 * are discarded atomically:
 *
 * <ol>
 *   <li>The cursors are fsynced, because one that fell back would send the piece again.
 *   <li>One copy is renamed to {@code ….discarded}. This is the commit point, and it works on a full disk.
 *   <li>The other copies are deleted, and then the renamed one. After a crash, the next start does this.
 * </ol>
 */
public record ParkedCopies(ShardQueue queue, List<Copy> copies) {
    private static final String DISCARDED = ".discarded";

    /** The piece as one destination has parked it. */
    public record Copy(Outbox outbox, ParkedPiece piece) {}

    /** The queue's parked pieces, in order. */
    public static List<ParkedCopies> in(ShardQueue queue) {
        Map<String, List<Copy>> byName = new TreeMap<>();
        for (Outbox outbox : queue.outboxes()) {
            for (ParkedPiece piece : outbox.parked().list()) {
                byName.computeIfAbsent(DurableFiles.nameOf(piece.file()), name -> new ArrayList<>())
                        .add(new Copy(outbox, piece));
            }
        }
        return byName.values().stream()
                .map(copies -> new ParkedCopies(queue, copies))
                .toList();
    }

    /** Returns the piece's ID in the REST API, which does not depend on the destinations that hold it. */
    public String id() {
        return Hash128.of(queue.folder().resolve(fileName()).toString()).toString();
    }

    public boolean isStillParked() {
        return queue.outboxes().stream().anyMatch(outbox -> copyAt(outbox).isPresent());
    }

    /** The copy with the latest refusal. */
    public Copy latest() {
        return copies.stream()
                .max(Comparator.comparing(copy -> copy.piece().refusedAt()))
                .orElseThrow();
    }

    /** The destinations that have passed the piece and hold no copy, so they may have stored it. */
    public List<Outbox> settledElsewhere() {
        return queue.outboxes().stream()
                .filter(outbox -> hasPassed(outbox) && copyAt(outbox).isEmpty())
                .toList();
    }

    /** Returns the destinations that have not answered for the piece under this schema, and may be sending it now. */
    public List<Outbox> unanswered(long schemaVersion) {
        return queue.outboxes().stream()
                .filter(outbox -> !hasPassed(outbox)
                        || copyAt(outbox)
                                .filter(copy -> copy.isDue(schemaVersion))
                                .isPresent())
                .toList();
    }

    /**
     * Deletes every copy, or none.
     *
     * @param check may throw to keep them. No copy is parked, taken to be sent or removed between it and the deletion.
     */
    public void discard(Runnable check) throws IOException {
        synchronized (queue) {
            discardHolding(List.copyOf(queue.outboxes()), check);
        }
    }

    /** Completes the discards that a crash cut short. It runs before the destinations read their folders. */
    static void recover(List<Path> parkedFolders) throws IOException {
        for (Path folder : parkedFolders) {
            for (Path file : DurableFiles.list(folder)) {
                if (DurableFiles.nameOf(file).endsWith(DISCARDED)) {
                    complete(file, parkedFolders);
                }
            }
        }
    }

    private void discardHolding(List<Outbox> unlocked, Runnable check) throws IOException {
        if (unlocked.isEmpty()) {
            check.run();
            discardAll();
            return;
        }
        synchronized (unlocked.get(0).parked()) {
            discardHolding(unlocked.subList(1, unlocked.size()), check);
        }
    }

    private void discardAll() throws IOException {
        List<Outbox> holders = queue.outboxes().stream()
                .filter(outbox -> copyAt(outbox).isPresent())
                .toList();
        if (holders.isEmpty()) {
            return;
        }
        for (Outbox outbox : queue.outboxes()) {
            outbox.syncCursor();
        }
        List<Path> folders =
                holders.stream().map(outbox -> outbox.parked().folder()).toList();
        Path renamed = folders.get(0).resolve(fileName() + DISCARDED);
        Files.move(folders.get(0).resolve(fileName()), renamed, StandardCopyOption.ATOMIC_MOVE);
        holders.forEach(
                outbox -> outbox.parked().unlist(outbox.parked().folder().resolve(fileName())));
        DurableFiles.syncFolder(folders.get(0));
        complete(renamed, folders);
    }

    private static void complete(Path renamed, List<Path> folders) throws IOException {
        String name = DurableFiles.nameOf(renamed);
        for (Path folder : folders) {
            if (Files.deleteIfExists(folder.resolve(name.substring(0, name.length() - DISCARDED.length())))) {
                DurableFiles.syncFolder(folder);
            }
        }
        Files.delete(renamed);
    }

    private boolean hasPassed(Outbox outbox) {
        return outbox.hasPassed(copies.get(0).piece().number() + 1);
    }

    /** Looks up the outbox's copy afresh, because it may have changed since the copies were listed. */
    private Optional<ParkedPiece> copyAt(Outbox outbox) {
        return outbox.parked().find(fileName());
    }

    private String fileName() {
        return DurableFiles.nameOf(copies.get(0).piece().file());
    }
}
