package io.shardgate.testkit.runtime;

import io.shardgate.client.NoResponseException;
import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ShardgateException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Future;
import java.util.function.Function;

/** Carries requests to servers on an {@link EventLoop}. It loses, delays and repeats requests, and loses replies. */
public final class FakeNetwork {
    /** A request arrives at most this late, long after its sender has given up. */
    public static final Duration LONGEST_DELAY = Duration.ofSeconds(12);

    private static final Duration TIMEOUT = Duration.ofSeconds(2);
    private static final double FAULT_PROBABILITY = 0.04;

    private final EventLoop loop;
    private final FaultInjector faults;

    /** A machine on which the app {@code A} may be running. */
    public interface Server<A> {
        Optional<A> running();

        /** Runs a request in the app, if that is up. The answer fails if the app dies first. */
        <T> Optional<CompletableFuture<T>> serve(Function<A, T> request);
    }

    public FakeNetwork(EventLoop loop, FaultInjector faults) {
        this.loop = loop;
        this.faults = faults;
    }

    /** Returns the server's reply, or throws its error. Without a response, the request may or may not have run. */
    public <A, T> T call(Server<A> server, Function<A, T> request) throws NoResponseException {
        if (server.running().isEmpty()) {
            Deadline.sleep(Duration.ofMillis(1));
            throw new NoResponseException(NoResponseException.Kind.UNREACHABLE, "Cannot connect to " + server, null);
        }
        CompletableFuture<CompletableFuture<T>> answer = new CompletableFuture<>();
        if (!faults.injects(Fault.LOST_REQUEST, FAULT_PROBABILITY, server)) {
            Duration delay = faults.injects(Fault.LATE_REQUEST, FAULT_PROBABILITY, server)
                    ? faults.upTo(LONGEST_DELAY)
                    : Duration.ZERO;
            boolean losesReply = faults.injects(Fault.LOST_REPLY, FAULT_PROBABILITY, server);
            loop.after(
                    delay,
                    loop.outside(),
                    () -> server.serve(request)
                            .filter(served -> !losesReply)
                            .ifPresent(served -> served.whenComplete((reply, failure) -> answer.complete(served))
                                    .isDone()));
        }
        if (faults.injects(Fault.REPEATED_REQUEST, FAULT_PROBABILITY, server)) {
            loop.after(faults.upTo(LONGEST_DELAY), loop.outside(), () -> server.serve(request));
        }
        return await(answer, server);
    }

    private static <T> T await(Future<CompletableFuture<T>> answer, Server<?> from) throws NoResponseException {
        try {
            return Deadline.after(TIMEOUT)
                    .await(answer)
                    .orElseThrow(() ->
                            new NoResponseException(NoResponseException.Kind.TOO_SLOW, "No answer from " + from, null))
                    .join();
        } catch (CompletionException failure) {
            if (failure.getCause() instanceof ShardgateException refusal) {
                throw refusal;
            }
            throw new NoResponseException(NoResponseException.Kind.CUT_OFF, from + " died", failure);
        }
    }
}
