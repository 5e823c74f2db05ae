package io.shardgate.node.state;

import io.shardgate.error.ErrorCode;
import io.shardgate.rowhash.Hash128;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * Appends the log entries that add part files, and resolves an append whose outcome is unknown. Its commits are
 * numbered, and each file's name carries the number of its commit. Only one thread may use it at a time.
 *
 * <p>An append whose answer was lost may still reach the log, and so may the last append of an earlier run of the
 * process. So the committer appends a <i>fence</i> when it starts, and after each unknown outcome. Either the fence
 * takes the position that the lost entry needed, or the lost entry is there already. The state then shows which of the
 * two happened.
 */
public final class FencedCommitter {
    private final ReplicatedStateMachine stateMachine;
    private final long id;
    private boolean needsFence = true;
    private long commitNumber;
    private int partCount;

    /** @param role tells apart the committers of one data folder. It goes into the stored ID, so it must not change */
    public FencedCommitter(ReplicatedStateMachine stateMachine, UUID folder, String role) {
        this.stateMachine = stateMachine;
        id = Hash128.of(folder.toString()).combine(role).low();
    }

    /**
     * Starts a commit. An earlier one that was started and never appended is abandoned. Throws if a fence is needed and
     * cannot be appended yet.
     */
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

    /** Returns the ID that is in the names of this committer's parts. */
    public long id() {
        return id;
    }

    /** Returns the name for a new part of the current commit. */
    public PartName newPartName(UUID table, String partition, int level) {
        return new PartName(table, partition, level, id, commitNumber, partCount++);
    }

    /** Appends the proposer's entry as the current commit. If this throws, it was not appended and never will be. */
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

    /** Gives up the current commit, so that the replicas delete their copies of its files at once. */
    public void abandon() {
        needsFence = true;
        fence();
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
