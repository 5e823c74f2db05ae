package io.shardgate.error;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** A failure from the catalogue. Its message is for the user: the cause and, where there is one, the remedy. */
public final class ShardgateException extends RuntimeException {
    private static final long serialVersionUID = 1;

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

    /** The failure itself if it is from the catalogue, else the nearest entry. */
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

    /** Facts for programs, such as {@code row}, {@code column} and {@code value}. The message has them too. */
    public Map<String, Object> details() {
        return details;
    }

    public ShardgateException withDetail(String name, Object value) {
        Map<String, Object> extended = new LinkedHashMap<>(details);
        extended.put(name, value);
        return new ShardgateException(code, kind, message(), extended, getCause());
    }

    public ShardgateException withMessage(String message) {
        return new ShardgateException(code, kind, message, details, getCause());
    }

    /** For the few codes that ClickHouse gives both to passing conditions and to mistakes. */
    public ShardgateException withKind(ErrorKind other) {
        return new ShardgateException(code, other, message(), details, getCause());
    }

    /** The text as ClickHouse writes it, which clients parse. */
    public String describe() {
        String text = message().endsWith(".") ? message() : message() + ".";
        return "Code: " + code.number() + ". DB::Exception: " + text + " (" + code + ")";
    }
}
