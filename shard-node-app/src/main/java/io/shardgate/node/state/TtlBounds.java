package io.shardgate.node.state;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.schema.ttl.DueTimes;
import io.shardgate.schema.ttl.TableTtl;
import java.time.Instant;
import java.util.Optional;

/**
 * When a part's rows expire. They say nothing about any other TTL than the one that they were computed under.
 *
 * @param fingerprint that TTL's {@link TableTtl#fingerprint}
 * @param lastRewrite the second from which {@code merge_with_ttl_timeout} counts, or 0 if the part need not wait
 */
public record TtlBounds(long fingerprint, DueTimes due, long lastRewrite) {
    /** Returns the part's bounds under this TTL, if they are known. */
    public static Optional<TtlBounds> of(Part part, TableTtl ttl) {
        return Optional.ofNullable(part.attributes().ttl()).filter(bounds -> bounds.fingerprint == ttl.fingerprint());
    }

    /** Whether something in the part has expired, or its bounds are not known. */
    public static boolean mayBeDue(Part part, TableTtl ttl, Instant now) {
        return of(part, ttl).map(bounds -> bounds.due.isAnyDue(now)).orElse(true);
    }

    static TtlBounds read(ByteReader in) {
        return new TtlBounds(in.readLong(), new DueTimes(in.readVarUInt(), in.readVarUInt()), in.readVarUInt());
    }

    void write(ByteWriter out) {
        out.writeLong(fingerprint);
        out.writeVarUInt(due.first());
        out.writeVarUInt(due.last());
        out.writeVarUInt(lastRewrite);
    }
}
