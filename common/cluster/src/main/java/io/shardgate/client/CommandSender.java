package io.shardgate.client;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.Replica;
import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ShardgateException;
import io.shardgate.schema.LocalTable;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Sends a command to groups of replicas. One replica of each group must run it, and the next is tried if one fails or
 * does not answer. So a command can reach a group twice.
 */
public final class CommandSender {
    /** A command may rightly take long. After this time, it is abandoned only if its replica no longer counts as alive. */
    private static final Duration MIN_WAIT = Duration.ofSeconds(10);

    private final ClusterView cluster;
    private final CommandTransport transport;
    private final Executor executor;

    /** What came of a call to one group. Exactly one of the two is present. */
    public record Outcome<T>(@Nullable T answer, @Nullable ShardgateException failure) {}

    public CommandSender(ClusterView cluster, CommandTransport transport, Executor executor) {
        this.cluster = cluster;
        this.transport = transport;
        this.executor = executor;
    }

    /** Groups the replicas that share a table's parts, each group in the order in which to try them. */
    public List<List<Replica>> ownersOf(LocalTable table, List<Replica> replicas) {
        if (!table.engine().replicated()) {
            return oneGroupEach(replicas);
        }
        return replicas.stream()
                .map(Replica::shard)
                .distinct()
                .map(shard -> cluster.preferredReplicas(shard).stream()
                        .filter(replicas::contains)
                        .toList())
                .filter(group -> !group.isEmpty())
                .toList();
    }

    public static List<List<Replica>> oneGroupEach(List<Replica> replicas) {
        return replicas.stream().map(List::of).toList();
    }

    /** Sends the command to all groups at once, and returns their answers in their order. Throws if any group fails. */
    public List<byte[]> sendToAll(String route, byte[] command, List<List<Replica>> groups) {
        return answersOf(
                callEach(groups, group -> sendToOne(route, command, group)), ". The other nodes have done their part");
    }

    /** Makes the call for all the items at once, and waits for all of them. */
    public <G, T> List<Outcome<T>> callEach(List<G> items, Function<G, T> call) {
        List<CompletableFuture<Outcome<T>>> calls = items.stream()
                .map(item -> CompletableFuture.supplyAsync(() -> outcomeOf(item, call), executor))
                .toList();
        return calls.stream()
                .map(each -> Deadline.NEVER.await(each).orElseThrow())
                .toList();
    }

    /**
     * Returns the answers, or throws one error with all the failures.
     *
     * @param ifPartial ends the message if some calls have succeeded
     */
    public static <T> List<T> answersOf(List<Outcome<T>> outcomes, String ifPartial) {
        List<ShardgateException> failures = outcomes.stream()
                .filter(outcome -> outcome.failure() != null)
                .map(outcome -> requireNonNull(outcome.failure()))
                .toList();
        if (!failures.isEmpty()) {
            throw failures.get(0)
                    .withMessage(failures.stream()
                                    .map(ShardgateException::message)
                                    .distinct()
                                    .collect(joining("; "))
                            + (failures.size() < outcomes.size() ? ifPartial : ""));
        }
        return outcomes.stream()
                .map(outcome -> requireNonNull(outcome.answer()))
                .toList();
    }

    /** Tries a group's replicas in order, until one answers or refuses the command for good. */
    public byte[] sendToOne(String route, byte[] command, List<Replica> group) {
        ShardgateException last = null;
        for (Replica replica : group) {
            Deadline deadline = Deadline.after(MIN_WAIT);
            try {
                return transport.send(replica, route, command, () -> deadline.hasPassed() && !cluster.isAlive(replica));
            } catch (NoResponseException noAnswer) {
                last = noAnswer.toShardgateException();
            } catch (ShardgateException failure) {
                last = failure.withMessage("At " + replica + ": " + failure.message());
                if (!failure.isTransient()) {
                    break;
                }
            }
        }
        throw requireNonNull(last, "A group has no replica");
    }

    private static <G, T> Outcome<T> outcomeOf(G item, Function<G, T> call) {
        try {
            return new Outcome<>(call.apply(item), null);
        } catch (ShardgateException failure) {
            return new Outcome<>(null, failure);
        }
    }
}
