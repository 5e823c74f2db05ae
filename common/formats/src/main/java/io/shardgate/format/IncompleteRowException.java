package io.shardgate.format;

/**
 * Signals that a row continues past the end of the buffer. This is no error: {@link TextRowReader} catches it, refills
 * the buffer and parses the row again. It is thrown about once for each refill, so there is a single instance without a
 * stack trace.
 */
public final class IncompleteRowException extends RuntimeException {
    private static final long serialVersionUID = 1;

    @SuppressWarnings("StaticAssignmentOfThrowable") // It has no trace and no state.
    public static final IncompleteRowException ROW = new IncompleteRowException();

    private IncompleteRowException() {
        super(null, null, false, false);
    }
}
