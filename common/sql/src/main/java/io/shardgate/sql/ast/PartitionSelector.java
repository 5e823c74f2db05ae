package io.shardgate.sql.ast;

/** What a statement says after the word PARTITION. */
public sealed interface PartitionSelector {
    /** {@code PARTITION ALL}. It also stands for a PARTITION clause that was left out. */
    PartitionSelector ALL = new All();

    record All() implements PartitionSelector {}

    record ById(String id) implements PartitionSelector {}

    /** Selects the partition whose key has this value. */
    record ByValue(Expression value) implements PartitionSelector {}
}
