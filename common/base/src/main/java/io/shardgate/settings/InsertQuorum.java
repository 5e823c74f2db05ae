package io.shardgate.settings;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ErrorKind;

/** The value of {@code insert_quorum}: how many replicas must hold a part before it commits. */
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

    /** The number of copies, including the writer's own, that a shard with this many registered replicas needs. */
    public int requiredCopies(int registered) {
        return isMajority ? registered / 2 + 1 : Math.max(1, replicas);
    }

    /** Refuses a quorum that is larger than the shard, since no retry could meet it. */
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
