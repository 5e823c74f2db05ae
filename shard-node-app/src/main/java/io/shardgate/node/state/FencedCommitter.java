package io.shardgate.node.state;

import io.shardgate.error.ErrorCode;
import io.shardgate.rowhash.Hash128;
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
public final class FencedCommitter {
    private final ReplicatedStateMachine stateMachine;
    private final long id;
    private boolean needsFence = true;
    private long commitNumber;
    private int partCount;

    /** @param role tells apart the writers of one data folder */
    public FencedCommitter(ReplicatedStateMachine stateMachine, UUID folder, String role) {
        this.stateMachine = stateMachine;
        id = Hash128.of(folder.toString()).combine(role).low();
    }

    /** Starts a commit, and gives up one that was started and not appended. Throws if a doubt cannot be ended yet. */
    public void begin() {
        if (needsFence) {
            fence();
        }
        long next = stateMachine.read(state -> state.lastDecided(id)) + 1;
        if (next != commitNumber) {
            commitNumber = next;
            partCount = 0;
        }
    }

    /** Names a file of the commit that has begun. */
    public PartName newPartName(UUID table, String partition, int level) {
        return new PartName(table, partition, level, id, commitNumber, partCount++);
    }

    /** Appends the author's entry as the commit that has begun. If this throws, it was not appended and never will be. */
    public AppendResult commit(ReplicatedStateMachine.Proposer proposer) {
        AppendResult result = stateMachine.append((state, now) -> {
            if (state.lastDecided(id) >= commitNumber) {
                throw ErrorCode.KEEPER_EXCEPTION.exception(
                        "The commit took so long that its files were given up as orphans");
            }
            return proposer.propose(state, now).map(this::withCommitRecord);
        });
        return result instanceof AppendResult.Unknown unknown ? resolveUnknown(unknown) : result;
    }

    private AppendResult resolveUnknown(AppendResult.Unknown doubt) {
        needsFence = true;
        boolean isCommitted;
        try {
            fence();
            isCommitted = stateMachine.read(state -> state.lastCommitted(id)) == commitNumber;
        } catch (RuntimeException unsettled) {
            return doubt;
        }
        if (isCommitted) {
            return AppendResult.Known.COMMITTED;
        }
        throw doubt.reason();
    }

    private void fence() {
        AppendResult result = stateMachine.append((state, now) -> Optional.of(new LogEntry(
                now, state.schemaVersion(), List.of(new StateChange.Fence(id, state.lastDecided(id) + 1)))));
        if (result instanceof AppendResult.Unknown unknown) {
            throw unknown.reason();
        }
        needsFence = false;
    }

    private LogEntry withCommitRecord(LogEntry entry) {
        List<StateChange> changes = new ArrayList<>(entry.changes());
        changes.add(new StateChange.Commit(id, commitNumber));
        return new LogEntry(entry.time(), entry.schemaVersion(), changes);
    }
}
