package io.shardgate.concurrent;

import io.shardgate.error.ErrorCode;
import java.util.concurrent.CompletableFuture;

/** Tells work that its caller no longer wants the result. Unlike an interrupt, it cannot close a shared file. */
public final class Cancellation {
    public static final Cancellation NEVER = new Cancellation();

    private final CompletableFuture<Void> cancelled = new CompletableFuture<>();

    public void cancel() {
        checkIsNotShared();
        cancelled.complete(null);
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
            throw ErrorCode.QUERY_WAS_CANCELLED.exception("The client has cancelled the query");
        }
    }

    private void checkIsNotShared() {
        if (equals(NEVER)) {
            throw new IllegalStateException("This work cannot be cancelled");
        }
    }
}
