package io.shardgate.settings;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ErrorKind;

/** How many replicas must hold a part before it commits. */
public record InsertQuorum(int replicas, boolean isMajority) {
    static final InsertQuorum NONE = new InsertQuorum(0, false);

    private static final String MAJORITY = "auto";

    static InsertQuorum parse(String text) {
        if (text.equals(MAJORITY)) {
            return new InsertQuorum(0, true);
        }
        if (!text.matches("[0-9]{1,9}")) {
            throw new IllegalArgumentException("a whole number, or " + MAJORITY);
        }
        return new InsertQuorum(Integer.parseInt(text), false);
    }

    /** The copies needed in a shard of this many replicas, the writer's own included. */
    public int requiredCopies(int registered) {
        return isMajority ? registered / 2 + 1 : Math.max(1, replicas);
    }

    /** Refuses a quorum that no waiting would bring about. */
    public void checkPossible(int registered) {
        if (requiredCopies(registered) > registered) {
            throw ErrorCode.TOO_FEW_LIVE_REPLICAS
                    .exception("insert_quorum asks for " + this + " replicas, and a shard has only " + registered)
                    .withKind(ErrorKind.INVALID);
        }
    }

    @Override
    public String toString() {
        return isMajority ? MAJORITY : Integer.toString(replicas);
    }
}
