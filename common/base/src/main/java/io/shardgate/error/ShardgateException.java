package io.shardgate.error;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * The one exception of Shardgate, with a ClickHouse {@link ErrorCode} and an {@link ErrorKind}. Its message is for the
 * user, and gives the cause and, where there is one, the remedy.
 */
public final class ShardgateException extends RuntimeException {
    private static final long serialVersionUID = 1;
    private static final String RETRY_AFTER = "retryAfterSeconds";

    private final ErrorCode code;
    private final ErrorKind kind;
    private final transient Map<String, Object> details;

    ShardgateException(ErrorCode code, String message, @Nullable Throwable cause) {
        this(code, code.kind(), message, Map.of(), cause);
    }

    private ShardgateException(
            ErrorCode code, ErrorKind kind, String message, Map<String, Object> details, @Nullable Throwable cause) {
        super(message, cause);
        this.code = code;
        this.kind = kind;
        this.details = details;
    }

    /**
     * Converts any failure to this class. It unwraps the exceptions of futures and {@link UncheckedIOException}, takes
     * an {@link IOException} for a failure of the disk, and anything else for a bug.
     */
    public static ShardgateException of(Throwable failure) {
        if (failure instanceof ShardgateException known) {
            return known;
        }
        Throwable cause = failure.getCause();
        if (cause != null
                && (failure instanceof CompletionException
                        || failure instanceof ExecutionException
                        || failure instanceof UncheckedIOException)) {
            return of(cause);
        }
        return failure instanceof IOException
                ? ErrorCode.CANNOT_WRITE_TO_FILE_DESCRIPTOR.exception("A disk operation failed: " + failure, failure)
                : ErrorCode.LOGICAL_ERROR.exception("Unexpected failure: " + failure, failure);
    }

    public ErrorCode code() {
        return code;
    }

    public ErrorKind kind() {
        return kind;
    }

    /** Whether the same request may succeed later. */
    public boolean isTransient() {
        return kind.isTransient();
    }

    public String message() {
        return String.valueOf(getMessage());
    }

    /** Machine-readable details, such as {@code row}, {@code column} and {@code value}. The message repeats them. */
    public Map<String, Object> details() {
        return details;
    }

    public ShardgateException withDetail(String name, Object value) {
        Map<String, Object> extended = new LinkedHashMap<>(details);
        extended.put(name, value);
        return new ShardgateException(code, kind, message(), extended, getCause());
    }

    /** Says that a retry is of no use before this time has passed. */
    public ShardgateException withRetryAfter(long seconds) {
        return withDetail(RETRY_AFTER, seconds);
    }

    public Optional<Duration> retryAfter() {
        return details.get(RETRY_AFTER) instanceof Long seconds
                ? Optional.of(Duration.ofSeconds(seconds))
                : Optional.empty();
    }

    public ShardgateException withMessage(String message) {
        return new ShardgateException(code, kind, message, details, getCause());
    }

    /** Overrides the code's usual kind. ClickHouse uses a few codes both for transient conditions and for mistakes. */
    public ShardgateException withKind(ErrorKind other) {
        return new ShardgateException(code, other, message(), details, getCause());
    }

    /** The error in ClickHouse's own format, which client libraries parse. */
    public String describe() {
        String text = message().endsWith(".") ? message() : message() + ".";
        return "Code: " + code.number() + ". DB::Exception: " + text + " (" + code + ")";
    }
}
