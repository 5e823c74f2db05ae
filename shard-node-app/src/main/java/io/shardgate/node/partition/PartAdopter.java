package io.shardgate.node.partition;

import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorCode;
import io.shardgate.node.log.CommitLog;
import io.shardgate.node.state.FencedCommitter;
import io.shardgate.node.store.TableStore;
import java.util.UUID;

/** Makes files parts of the tables of one store. It runs one {@link Adoption} at a time, as they share a committer. */
final class PartAdopter {
    private final TableStore store;
    private final FencedCommitter committer;
    private final int bytesPerEntry;
    private boolean isBusy;

    PartAdopter(TableStore store) {
        this(store, CommitLog.MAX_ENTRY_BYTES / 2);
    }

    /** @param bytesPerEntry how much of a log entry the descriptions of parts may fill */
    PartAdopter(TableStore store, int bytesPerEntry) {
        this.store = store;
        this.bytesPerEntry = bytesPerEntry;
        committer = store.newCommitter("adoption");
    }

    TableStore store() {
        return store;
    }

    /** Waits for the running adoption, and begins another. The caller must close it. */
    synchronized Adoption begin(UUID table, Deadline deadline) {
        if (!deadline.await(this, () -> !isBusy)) {
            throw ErrorCode.TIMEOUT_EXCEEDED.exception(
                    "Another statement is still copying or moving parts on this replica");
        }
        isBusy = true;
        return new Adoption(store, committer, table, bytesPerEntry, this::release);
    }

    private synchronized void release() {
        isBusy = false;
        notifyAll();
    }
}
