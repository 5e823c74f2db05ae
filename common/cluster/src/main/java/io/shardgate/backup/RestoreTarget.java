package io.shardgate.backup;

import java.io.IOException;
import java.io.InputStream;

/** One replica, as a restore fills it. Every call may be repeated. */
public interface RestoreTarget {
    /** Returns the restore with only those files that the log does not have yet. */
    StoreRestore remainderOf(StoreRestore restore);

    /**
     * Adds one file to the log.
     *
     * @param upload a {@linkplain StoreRestore#headFor head} and the file's content
     * @param bytes the length of both together
     */
    void receive(InputStream upload, long bytes) throws IOException;

    /** Checks that the log has every file, sets the marks, and waits until this replica holds all the parts. */
    void complete(StoreRestore restore);
}
