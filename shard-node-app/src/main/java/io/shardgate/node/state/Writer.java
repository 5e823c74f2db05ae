package io.shardgate.node.state;

import io.shardgate.error.ErrorCode;
import io.shardgate.rows.Hash128;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * One line of commits that add files, for one thread at a time.
 *
 * <p>A commit whose answer was lost may still reach the log, and so may the last one of an earlier run. So a writer
 * starts in doubt, and returns to it after an unknown outcome. It ends the doubt by appending a fence: that takes the
 * position which the lost commit needed, unless that commit is there already, and the state then says which it was.
 */
public final class Writer {
    private final Ledger ledger;
    private final long id;
    private boolean isInDoubt = true;
    private long number;
    private int files;

    /** @param role tells apart the writers of one data folder */
    public Writer(Ledger ledger, UUID folder, String role) {
        this.ledger = ledger;
        id = Hash128.of(folder.toString()).and(role).low();
    }

    /** Starts a commit, and gives up one that was started and not appended. Throws if a doubt cannot be ended yet. */
    public void begin() {
        if (isInDoubt) {
            fence();
        }
        long next = ledger.read(state -> state.lastDecided(id)) + 1;
        if (next != number) {
            number = next;
            files = 0;
        }
    }

    /** Names a file of the commit that has begun. */
    public PartName name(UUID table, String partition, int level) {
        return new PartName(table, partition, level, id, number, files++);
    }

    /** Appends the author's entry as the commit that has begun. If this throws, it was not appended and never will be. */
    public Verdict commit(Ledger.Author author) {
        Verdict verdict = ledger.append((state, now) -> {
            if (state.lastDecided(id) >= number) {
                throw ErrorCode.KEEPER_EXCEPTION.exception(
                        "The commit took so long that its files were given up as orphans");
            }
            return author.write(state, now).map(this::signed);
        });
        return verdict instanceof Verdict.Unknown unknown ? settle(unknown) : verdict;
    }

    private Verdict settle(Verdict.Unknown doubt) {
        isInDoubt = true;
        boolean isCommitted;
        try {
            fence();
            isCommitted = ledger.read(state -> state.lastCommitted(id)) == number;
        } catch (RuntimeException unsettled) {
            return doubt;
        }
        if (isCommitted) {
            return Verdict.Known.COMMITTED;
        }
        throw doubt.reason();
    }

    private void fence() {
        Verdict verdict = ledger.append((state, now) -> Optional.of(
                new Entry(now, state.schemaVersion(), List.of(new Change.Fence(id, state.lastDecided(id) + 1)))));
        if (verdict instanceof Verdict.Unknown unknown) {
            throw unknown.reason();
        }
        isInDoubt = false;
    }

    private Entry signed(Entry entry) {
        List<Change> changes = new ArrayList<>(entry.changes());
        changes.add(new Change.Commit(id, number));
        return new Entry(entry.time(), entry.schemaVersion(), changes);
    }
}
