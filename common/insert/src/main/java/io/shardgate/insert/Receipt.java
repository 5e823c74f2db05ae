package io.shardgate.insert;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonValue;
import io.shardgate.auth.User;
import io.shardgate.auth.ViewFailures;
import io.shardgate.insert.skipped.BadRows;
import io.shardgate.protocol.PieceOutcome;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The state of an insert's rows on each shard at one moment, as the REST API reports it.
 *
 * @param badRows those of the skipped rows that had an error, or null if none had
 */
public record Receipt(
        UUID id,
        String table,
        long rows,
        List<Shard> shards,
        long skippedRows,
        Set<String> skippedFields,
        @Nullable BadRows badRows) {

    /** The states are ordered from best to worst. An insert or a shard has the worst state of its pieces. */
    public enum State {
        DUPLICATE,
        STORED,
        CONFLICT,
        QUEUED,
        PARKED,
        IN_DOUBT,
        DISCARDED,
        FAILED,
        UNKNOWN;

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }

        /** Whether the shard has taken the rows, now or before. */
        public boolean isCommitted() {
            return this == DUPLICATE || this == STORED;
        }

        public State and(State other) {
            return compareTo(other) >= 0 ? this : other;
        }
    }

    /**
     * The state of the rows that went to one shard.
     *
     * @param reason why the rows are not stored, or an empty string
     */
    public record Shard(int shard, long rows, State state, long duplicateRows, String reason) {
        /** Describes one piece by its outcome. */
        public static Shard of(int shard, int rows, PieceOutcome outcome) {
            if (outcome instanceof PieceOutcome.Failure failure) {
                State state = failure instanceof PieceOutcome.Unknown ? State.UNKNOWN : State.FAILED;
                if (failure instanceof PieceOutcome.Held held) {
                    state = held.isInDoubt() ? State.IN_DOUBT : State.PARKED;
                }
                return new Shard(shard, rows, state, 0, failure.reason().message());
            }
            if (outcome instanceof PieceOutcome.Applied applied) {
                State state =
                        applied.conflict() ? State.CONFLICT : applied.storedRows() > 0 ? State.STORED : State.DUPLICATE;
                return new Shard(shard, rows, state, applied.duplicateRows(), "");
            }
            return new Shard(shard, rows, rows > 0 ? State.STORED : State.DUPLICATE, 0, "");
        }

        /** Adds up two pieces of the same shard. */
        public Shard plus(Shard other) {
            return new Shard(
                    shard,
                    rows + other.rows,
                    state.and(other.state),
                    duplicateRows + other.duplicateRows,
                    worse(other).reason);
        }

        /** Of two replicas' copies of the same rows, returns the one in the worse state. */
        public Shard worse(Shard other) {
            return state.compareTo(other.state) >= 0 ? this : other;
        }

        Shard shownTo(User user) {
            return new Shard(shard, rows, state, duplicateRows, ViewFailures.shownTo(user, reason));
        }

        /** Whether the shard got no rows and only recorded a token, so that the receipt need not list it. */
        boolean isIdle() {
            return rows == 0 && state == State.DUPLICATE;
        }
    }

    public Receipt {
        List<Shard> listed = new ArrayList<>(shards);
        listed.removeIf(Shard::isIdle);
        shards = Collections.unmodifiableList(listed);
    }

    @JsonProperty
    public State state() {
        State worst = shards.isEmpty() ? State.STORED : State.DUPLICATE;
        for (Shard shard : shards) {
            worst = worst.and(shard.state());
        }
        return worst;
    }

    @JsonProperty
    public long duplicateRows() {
        long sum = 0;
        for (Shard shard : shards) {
            sum += shard.duplicateRows();
        }
        return sum;
    }

    public Receipt shownTo(User user) {
        return withShards(shards.stream().map(shard -> shard.shownTo(user)).toList());
    }

    public Receipt withShards(List<Shard> now) {
        return new Receipt(id, table, rows, now, skippedRows, skippedFields, badRows);
    }
}
