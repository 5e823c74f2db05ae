package io.shardgate.schema;

import io.shardgate.error.ErrorCode;
import java.util.Arrays;

/** The dedup windows that a table has. Both the names and their first letters are stored, so neither may change. */
public enum DedupWindowKind {
    MAIN,
    /** Holds the asynchronous inserts of a Replicated table, which are so many that they would evict other IDs. */
    ASYNC,
    /** Holds idempotency keys, each with the digest of its whole request. It has the limits of the main window. */
    KEYS;

    public static DedupWindowKind of(int letter) {
        return Arrays.stream(values())
                .filter(kind -> kind.letter() == letter)
                .findAny()
                .orElseThrow(() -> ErrorCode.CORRUPTED_DATA.exception("No dedup window has the letter " + letter));
    }

    public char letter() {
        return name().charAt(0);
    }
}
