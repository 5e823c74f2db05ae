package io.shardgate.concurrent;

import io.shardgate.error.ErrorCode;
import java.util.concurrent.CompletableFuture;

/** Tells work that its caller no longer wants the result. Unlike an interrupt, it cannot close a shared file. */
public final class Cancellation {
    public static final Cancellation NEVER = new Cancellation();

    private final CompletableFuture<String> cancelled = new CompletableFuture<>();

    public void cancel() {
        cancel("The client has cancelled the query");
    }

    /** @param reason the message of the work's failure. The first one stands. */
    public void cancel(String reason) {
        checkIsNotShared();
        cancelled.complete(reason);
    }

    public boolean isCancelled() {
        return cancelled.isDone();
    }

    /** The action runs on the thread that cancels, or at once if that has happened. */
    public void onCancel(Runnable action) {
        if (!equals(NEVER)) {
            var unused = cancelled.thenRun(action);
        }
    }

    public void check() {
        if (isCancelled()) {
            throw ErrorCode.QUERY_WAS_CANCELLED.exception(cancelled.join());
        }
    }

    private void checkIsNotShared() {
        if (equals(NEVER)) {
            throw new IllegalStateException("This work cannot be cancelled");
        }
    }
}
