package io.shardgate.settings;

/**
 * The size limits that apply while a request is parsed.
 *
 * @param rowBytes the most bytes of input in one row
 * @param nesting the most levels of brackets in a value of JSON or Values
 * @param statementBytes the most bytes of SQL in one statement, not counting an insert's data
 * @param columns the most columns in a table
 */
public record RequestLimits(int rowBytes, int nesting, int statementBytes, int columns) {
    /**
     * The highest limits that an operator may set. Beyond them, a thread's stack or a column's array would overflow.
     */
    public static final int MAX_NESTING = 1000;

    public static final int MAX_COLUMNS = 10_000;
    public static final int MAX_BYTES = 256 << 20;

    public static final RequestLimits DEFAULTS = new RequestLimits(16 << 20, 64, 256 << 10, 1000);

    public RequestLimits withRowBytes(int bytes) {
        return new RequestLimits(bytes, nesting, statementBytes, columns);
    }
}
