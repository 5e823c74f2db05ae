package io.shardgate.gateway.queue;

import io.shardgate.concurrent.Deadline;
import java.io.IOException;
import java.time.Duration;

/** A disk's free bytes, asked for at most ten times a second: under small inserts, the call shows in a profile. */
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
