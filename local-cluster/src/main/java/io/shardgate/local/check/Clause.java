package io.shardgate.local.check;

/**
 * A part of a statement that can be left out, so that the rest can be judged without it.
 *
 * @param from the index of its first token in the statement
 * @param to the index after its last token
 * @param standIn the SQL that keeps the statement valid in its place
 */
record Clause(Kind kind, int from, int to, String standIn) {
    enum Kind {
        TYPE,
        ENGINE,
        /** One assignment, with the keyword or the comma before it. */
        SETTING,
        OTHER
    }
}
