package io.shardgate.protocol;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;

/** The result of sending one piece to a shard. */
public sealed interface PieceOutcome {
    /** Whether the shard has applied or refused the piece, or the writer holds it, so that sending it again would change nothing for now. */
    default boolean isDecided() {
        return !(this instanceof Deferred || this instanceof Unknown);
    }

    /** Whether the failure may be that of one replica, so that another replica or a prompt retry could succeed. */
    default boolean isWorthFailover() {
        return !isDecided() && ((Failure) this).reason().code() != ErrorCode.TOO_MANY_PARTS;
    }

    /** Combines this outcome with that of an earlier attempt. If that was unknown, only a decision makes it known. */
    default PieceOutcome afterEarlierAttempt(PieceOutcome earlier) {
        return earlier instanceof Unknown && this instanceof Deferred deferred ? new Unknown(deferred.reason()) : this;
    }

    /**
     * The shard has applied the piece.
     *
     * @param conflict whether the piece's token had been used for other rows. Its rows then count as duplicates.
     */
    record Applied(int storedRows, int duplicateRows, boolean conflict) implements PieceOutcome {}

    /** The shard's mark shows that it applied the piece at an earlier attempt. */
    record AppliedBefore() implements PieceOutcome {}

    sealed interface Failure extends PieceOutcome {
        ShardgateException reason();
    }

    /** The piece was not applied, and cannot be until something changes, such as the schema. */
    record Refused(ShardgateException reason) implements Failure {}

    /**
     * The piece may have been applied, in whole or in part, and the writer now keeps its rows, so the sender can forget
     * them. Our own nodes never answer this.
     *
     * @param isInDoubt whether only an operator may send the rows again
     */
    record Held(ShardgateException reason, boolean isInDoubt) implements Failure {}

    /** The piece was not applied, for a transient reason. */
    record Deferred(ShardgateException reason) implements Failure {}

    /** The piece may have been applied, or may still be. */
    record Unknown(ShardgateException reason) implements Failure {}

    /** The outcome of a piece that this failure stopped before it could be committed. */
    static Failure stoppedBy(ShardgateException reason) {
        return reason.isTransient() ? new Deferred(reason) : new Refused(reason);
    }
}
