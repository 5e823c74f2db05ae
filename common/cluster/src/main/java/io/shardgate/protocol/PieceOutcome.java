package io.shardgate.protocol;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;

/** What became of a piece. */
public sealed interface PieceOutcome {
    /** Whether the shard has had its say, so that sending the piece again as things stand is pointless. */
    default boolean isDecided() {
        return !(this instanceof Deferred || this instanceof Unknown);
    }

    /** Whether the trouble may be one replica's, so that another, or the same in a moment, could take the piece. */
    default boolean isWorthFailover() {
        return !isDecided() && ((Failure) this).reason().code() != ErrorCode.TOO_MANY_PARTS;
    }

    /** This outcome of a further try. Only a decision ends a doubt that an earlier try left. */
    default PieceOutcome afterEarlierAttempt(PieceOutcome earlier) {
        return earlier instanceof Unknown && this instanceof Deferred deferred ? new Unknown(deferred.reason()) : this;
    }

    /** @param conflict whether its token had been used for other rows; those rows count as duplicates */
    record Applied(int storedRows, int duplicateRows, boolean conflict) implements PieceOutcome {}

    /** The shard's mark shows that an earlier send was applied. */
    record AppliedBefore() implements PieceOutcome {}

    sealed interface Failure extends PieceOutcome {
        ShardgateException reason();
    }

    /** Not applied, and it cannot be until something changes, such as the schema. */
    record Refused(ShardgateException reason) implements Failure {}

    /** Not applied, for a reason that passes. */
    record Deferred(ShardgateException reason) implements Failure {}

    /** It may have been applied, or may yet be. */
    record Unknown(ShardgateException reason) implements Failure {}

    /** The outcome of a piece that this failure stopped before it could be committed. */
    static Failure stoppedBy(ShardgateException reason) {
        return reason.isTransient() ? new Deferred(reason) : new Refused(reason);
    }
}
