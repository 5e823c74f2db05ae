package io.shardgate.testkit.runtime;

/** What can go wrong. Each run enables only some kinds, because a frequent fault can hide a rare one. */
public enum Fault {
    LOST_REQUEST,
    LOST_REPLY,
    LATE_REQUEST,
    REPEATED_REQUEST,
    /** A write to ZooKeeper gets no answer: it is applied, is lost, or is applied later. */
    UNANSWERED_COMMIT,
    DISCONNECTION,
    SESSION_EXPIRY,
    SLOW_TASK,
    PAUSE,
    /** The process dies, at a write or between two, and the page cache stays. */
    KILL,
    POWER_FAILURE,
    FULL_DISK,
    FAILED_FSYNC,
    /** The process is killed, and finds its catalog empty or as it was some commits ago. */
    DAMAGED_CATALOG,
    /** One machine's clock, or ZooKeeper's, jumps by days. It is the same one throughout a run. */
    WRONG_CLOCK,
    TWO_LEADERS
}
