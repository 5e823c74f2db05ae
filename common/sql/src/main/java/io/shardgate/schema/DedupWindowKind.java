package io.shardgate.schema;

import io.shardgate.error.ErrorCode;
import java.util.Arrays;

/** A table's dedup windows. Stored by name or by first letter. */
public enum DedupWindowKind {
    MAIN,
    /** For the asynchronous inserts of a Replicated table, which are many and would crowd the others out. */
    ASYNC,
    /** For idempotency keys, each with the digest of its whole request. It has the limits of the main window. */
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
