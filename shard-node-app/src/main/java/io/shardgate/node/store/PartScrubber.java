package io.shardgate.node.store;

import io.shardgate.node.part.LocalParts;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.StoreState;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;

/** Verifies every part's checksum once a day, so that damage is found while a peer still has a good copy. */
public final class PartScrubber {
    private static final Duration EVERY = Duration.ofDays(1);
    private static final Duration PAUSE = Duration.ofSeconds(10);
    private static final long BYTES_AT_ONCE = 512 << 20;

    private final TableStore store;
    private final Clock clock;

    public PartScrubber(TableStore store, Clock clock) {
        this.store = store;
        this.clock = clock;
    }

    public Duration step() {
        Instant since = clock.instant().minus(EVERY);
        long bytes = 0;
        for (Part part : store.stateMachine().read(StoreState::parts)) {
            if (bytes < BYTES_AT_ONCE && !store.files().wasVerifiedSince(part, since) && check(part, since)) {
                bytes += part.bytes();
            }
        }
        return PAUSE;
    }

    /** Verifies all parts of a table now, however recently they were verified. */
    public void checkAll(UUID table) {
        store.stateMachine().read(state -> state.table(table).allParts()).forEach(part -> check(part, Instant.MAX));
    }

    private boolean check(Part part, Instant since) {
        try (LocalParts.Pin ignored = store.localParts().pin(List.of(part.name()))) {
            return store.files().verify(part, since);
        }
    }
}
