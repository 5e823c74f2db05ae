package io.shardgate.format;

/** The row goes on past the window. Thrown about once for each refill, so it is one object without a stack trace. */
public final class IncompleteRowException extends RuntimeException {
    private static final long serialVersionUID = 1;

    @SuppressWarnings("StaticAssignmentOfThrowable") // It has no trace and no state.
    public static final IncompleteRowException ROW = new IncompleteRowException();

    private IncompleteRowException() {
        super(null, null, false, false);
    }
}
