package io.shardgate.settings;

/**
 * How large the parts of a request may be.
 *
 * @param nesting levels of brackets in a value of JSON or Values
 * @param statementBytes the SQL of one statement, without an insert's data
 */
public record RequestLimits(int rowBytes, int nesting, int statementBytes, int columns) {
    /** Higher limits would overflow a thread's stack, or a column's array. */
    public static final int MAX_NESTING = 1000;

    public static final int MAX_COLUMNS = 10_000;
    public static final int MAX_BYTES = 256 << 20;

    public static final RequestLimits DEFAULTS = new RequestLimits(16 << 20, 64, 256 << 10, 1000);

    public RequestLimits withRowBytes(int bytes) {
        return new RequestLimits(bytes, nesting, statementBytes, columns);
    }
}
