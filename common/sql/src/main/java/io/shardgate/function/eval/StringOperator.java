package io.shardgate.function.eval;

import io.shardgate.text.TextBuffer;

/** Computes a string from another, as {@link ExpressionNode#mapStrings} does for each row. */
@FunctionalInterface
public interface StringOperator {
    /** Appends the result for the string {@code bytes[from, to)}. */
    void write(byte[] bytes, int from, int to, TextBuffer into);
}
