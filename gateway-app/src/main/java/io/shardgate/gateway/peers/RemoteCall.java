package io.shardgate.gateway.peers;

import io.shardgate.client.NoResponseException;
import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;

/**
 * A call that is on its way to another gateway. A flush may rightly take minutes, so no fixed timeout tells a busy
 * gateway from one that hangs. Instead the gateway is pinged while its answer is due.
 */
final class RemoteCall {
    static final String PING = "ping";
    private static final Duration PING_PERIOD = Duration.ofSeconds(1);
    private static final Duration PING_TIMEOUT = Duration.ofSeconds(4);

    private final GatewayTransport transport;
    private final GatewayDirectory directory;
    private final Deadline deadline;
    private final CompletableFuture<byte[]> answer = new CompletableFuture<>();
    private volatile Gateway gateway;
    private volatile boolean isSilent;

    RemoteCall(Gateway gateway, GatewayTransport transport, GatewayDirectory directory, Deadline deadline) {
        this.gateway = gateway;
        this.transport = transport;
        this.directory = directory;
        this.deadline = deadline;
    }

    static ShardgateException at(Gateway gateway, ShardgateException failure) {
        return failure.withMessage("At gateway " + gateway.name() + ": " + failure.message());
    }

    void start(String call, byte[] request, Executor executor) {
        executor.execute(() -> {
            try {
                answer.complete(send(call, request));
            } catch (NoResponseException silence) {
                giveUp(String.valueOf(silence.getMessage()));
            } catch (RuntimeException failure) {
                answer.completeExceptionally(at(gateway, ShardgateException.of(failure)));
            }
        });
    }

    Gateway gateway() {
        return gateway;
    }

    /** Whether the call has ended without an answer. */
    boolean isSilent() {
        return isSilent;
    }

    /** Returns the answer, or throws a failure that names the gateway. */
    byte[] await() {
        while (true) {
            Duration left = deadline.remaining();
            boolean isLastWait = left.compareTo(PING_TIMEOUT) < 0;
            Optional<byte[]> bytes = (isLastWait ? deadline : Deadline.after(PING_PERIOD)).await(answer);
            if (bytes.isPresent()) {
                return bytes.get();
            }
            if (isLastWait) {
                giveUp("No answer in time");
            } else {
                ping();
            }
        }
    }

    private byte[] send(String call, byte[] request) throws NoResponseException {
        if (gateway.state() == Gateway.State.OLDER_RELEASE) {
            throw new NoResponseException(
                    NoResponseException.Kind.UNREACHABLE,
                    "It runs an older release, which answers only for itself, until it is upgraded",
                    null);
        }
        try {
            return transport.send(gateway, call, request, answer::isDone);
        } catch (NoResponseException silence) {
            // The gateway may have left or moved a moment ago.
            Gateway called = gateway;
            directory.refresh();
            gateway = directory.others().stream()
                    .filter(other -> other.id().equals(called.id()))
                    .findAny()
                    .orElse(new Gateway(called.id(), called.url(), Gateway.State.LEFT, 0));
            if (silence.kind() != NoResponseException.Kind.UNREACHABLE
                    || gateway.url().equals(called.url())) {
                throw silence;
            }
            return send(call, request);
        }
    }

    private void ping() {
        Deadline pingDeadline = Deadline.after(PING_TIMEOUT);
        BooleanSupplier shouldCancel = () -> answer.isDone() || pingDeadline.hasPassed();
        try {
            transport.send(gateway, PING, new byte[0], shouldCancel);
        } catch (NoResponseException silence) {
            // A gateway that is shutting down takes no new connection, but still finishes the call.
            if (pingDeadline.await(answer).isEmpty()) {
                giveUp(String.valueOf(silence.getMessage()));
            }
        } catch (ShardgateException refusal) {
            // A refusal, as from a gateway that has no thread to spare, shows as well that it is alive.
        }
    }

    private synchronized void giveUp(String cause) {
        if (!answer.isDone()) {
            isSilent = true;
            answer.completeExceptionally(ErrorCode.NETWORK_ERROR.exception("Gateway " + gateway.name()
                    + (gateway.state() == Gateway.State.LEFT
                            ? " has shut down with empty queues, and answers again if it is restarted"
                            : " does not answer. " + cause + ". If it is gone for good, give it up with DELETE"
                                    + " /api/v1/cluster/gateways/" + gateway.id())));
        }
    }
}
