package io.shardgate.testkit.tcp;

import java.util.List;

/**
 * What the server has sent up to a point.
 *
 * @param packets the packets' names, in order
 * @param columns each column's name and type, from the last block
 * @param rows the rows, with tabs between their values
 * @param code that of the exception, or 0
 * @param text the exception's message, or the description of the table's columns
 */
public record Answer(
        List<String> packets, List<String> columns, List<String> rows, long writtenRows, int code, String text) {
    /** Returns this answer, or throws if it is an exception. */
    public Answer orThrow() {
        if (code != 0) {
            throw new AssertionError("Code " + code + ": " + text);
        }
        return this;
    }
}
