package io.shardgate.gateway.clickhouse.dedup.claims;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.gateway.clickhouse.dedup.evidence.Footprint;
import org.jspecify.annotations.Nullable;

/**
 * What has become of a claim's batch.
 *
 * <pre>
 * PENDING ──▶ IN_DOUBT
 *    └───────────┴──▶ STORED or RELEASED, which are final
 * </pre>
 *
 * @param footprint where a stored batch's rows went, if ClickHouse could be asked
 */
public record ClaimStatus(State state, @Nullable Footprint footprint) {
    public static final ClaimStatus PENDING = new ClaimStatus(State.PENDING, null);
    public static final ClaimStatus IN_DOUBT = new ClaimStatus(State.IN_DOUBT, null);
    public static final ClaimStatus RELEASED = new ClaimStatus(State.RELEASED, null);

    /** The constants' names are stored, so they must not change. */
    public enum State {
        /** The batch is being sent, and may yet be refused. */
        PENDING,
        /** The batch waits for an operator. */
        IN_DOUBT,
        STORED,
        /** The batch was refused or discarded, and its IDs are free. */
        RELEASED
    }

    public static ClaimStatus stored(@Nullable Footprint footprint) {
        return new ClaimStatus(State.STORED, footprint);
    }

    public boolean isFinal() {
        return state == State.STORED || state == State.RELEASED;
    }

    void write(ByteWriter out) {
        out.writeString(state.name());
        out.writeOptional(footprint, given -> given.write(out));
    }

    static ClaimStatus read(ByteReader in) {
        return new ClaimStatus(in.readEnum(State.class), in.readOptional(() -> Footprint.read(in)));
    }
}
