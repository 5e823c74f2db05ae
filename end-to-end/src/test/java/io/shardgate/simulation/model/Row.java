package io.shardgate.simulation.model;

import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Predicate;

/**
 * A row that a producer has sent. The rows of one insert share the list of its tries.
 *
 * @param expiry when a TTL removes the row, in nanoseconds of the run
 */
public record Row(
        long id, int partition, Set<Integer> partitionsOfInsert, long expiry, boolean hasToken, List<Try> tries) {
    /** What a producer was told. */
    public enum Answer {
        /** Nothing was stored. */
        REFUSED,
        UNKNOWN,
        QUEUED,
        STORED
    }

    /**
     * One request, with the epoch, its shard weights and the schema version that its gateway had.
     *
     * @param tables the table to which the gateway sent inserts, or both if that changed meanwhile
     */
    public record Try(
            Interval time,
            Answer answer,
            int epoch,
            List<Integer> weights,
            long schemaVersion,
            Set<ModelTable> tables) {
        boolean mayStore() {
            return answer != Answer.REFUSED;
        }

        boolean isAcknowledgedBy(long instant) {
            return (answer == Answer.QUEUED || answer == Answer.STORED) && time.end() <= instant;
        }
    }

    /** Whether an operation must find that the try has reached the shard. */
    boolean isDue(int number, Operation operation) {
        Try sent = tries.get(number);
        return sent.isAcknowledgedBy(operation.time().begin())
                && (sent.answer() == Answer.STORED || sent.tables().stream().allMatch(operation.effect()::drains));
    }

    /** The amount with which the row is sent. Updates add to it. */
    public long amount() {
        return 1000 + id;
    }

    /** The value for a column that comes and goes. It differs from the column's default. */
    public long tag() {
        return 1 + id;
    }

    /** Eight bytes that no file holds by chance. */
    public long secret() {
        return new SplittableRandom(id).nextLong();
    }

    boolean hasTry(Predicate<Try> condition) {
        for (Try each : tries) {
            if (condition.test(each)) {
                return true;
            }
        }
        return false;
    }

    /** The shards to which the weights of some try assign the row. */
    List<Integer> shards() {
        return tries.stream()
                .filter(Try::mayStore)
                .map(each -> shardUnder(each.weights()))
                .distinct()
                .toList();
    }

    private int shardUnder(List<Integer> weights) {
        long slot = id % weights.stream().mapToInt(weight -> weight).sum();
        int shard = 0;
        while (slot >= 0) {
            slot -= weights.get(shard++);
        }
        return shard;
    }
}
