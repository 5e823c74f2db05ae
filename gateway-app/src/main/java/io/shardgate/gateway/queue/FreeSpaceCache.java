package io.shardgate.gateway.queue;

import io.shardgate.concurrent.Deadline;
import java.io.IOException;
import java.time.Duration;

/** Caches a disk's free bytes for 100 ms, so that small inserts do not each pay for a system call. */
final class FreeSpaceCache {
    private static final Duration FRESH_FOR = Duration.ofMillis(100);

    /** {@link java.nio.file.FileStore#getUsableSpace}. */
    interface Gauge {
        long bytes() throws IOException;
    }

    private final Gauge disk;
    private Deadline stale = Deadline.after(Duration.ZERO);
    private long bytes;

    FreeSpaceCache(Gauge disk) {
        this.disk = disk;
    }

    synchronized long bytes() throws IOException {
        if (stale.hasPassed()) {
            bytes = disk.bytes();
            stale = Deadline.after(FRESH_FOR);
        }
        return bytes;
    }

    synchronized void spend(long written) {
        bytes -= written;
    }
}
