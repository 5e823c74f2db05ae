package io.shardgate.gateway.clickhouse.dedup.claims;

import java.time.Instant;
import java.util.UUID;

/** Puts the claims that gateways make for one table in one order. Only one thread of a gateway uses it at a time. */
interface ClaimLog {
    /** The log of a gateway that is alone. Nobody else appends to it, so the gateway's own index is its only copy. */
    ClaimLog LOCAL = new ClaimLog() {
        @Override
        public void read(Position from, Reader reader) {
            // A position in a shared log must not advance here, since the gateway may return to that log.
            if (!from.log().equals(Position.START.log())) {
                reader.onJump(Position.START, Instant.EPOCH);
            }
        }

        @Override
        public boolean append(Position at, byte[] entry) {
            return true;
        }

        @Override
        public void trim(UUID gateway, Position read, Instant now) {}

        @Override
        public boolean isDurable() {
            return false;
        }
    };

    /**
     * The place of an entry.
     *
     * @param log changes if the log is lost and begun again
     */
    record Position(UUID log, long number) {
        static final Position START = new Position(new UUID(0, 0), 0);

        Position next() {
            return new Position(log, number + 1);
        }
    }

    interface Reader {
        void onEntry(Position position, byte[] entry);

        /**
         * Says that the log goes on elsewhere than the reader expected.
         *
         * @param missedUntil the time of the latest entry that the reader can no longer get, or the epoch
         */
        void onJump(Position position, Instant missedUntil);
    }

    /** Passes on the entries from this position to the end. It may miss the very latest, and an append then fails. */
    void read(Position from, Reader reader);

    /**
     * Appends the entry if the last {@link #read} ended at this position and the log has not changed since. If it
     * throws, the entry may still be appended, but at no other position.
     */
    boolean append(Position at, byte[] entry);

    /** Notes how far this gateway has read, and removes the entries that no gateway needs or that do not fit. */
    void trim(UUID gateway, Position read, Instant now);

    /** Whether an index that a power failure has set back can read its entries again. */
    boolean isDurable();
}
