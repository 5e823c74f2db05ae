package io.shardgate.gateway.clickhouse.dedup.evidence;

/** Whether a table still has the rows of an insert. Rows that a merge or a mutation has removed count as kept. */
enum Presence {
    KEPT,
    GONE,
    UNSURE
}
