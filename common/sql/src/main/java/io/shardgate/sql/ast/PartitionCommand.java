package io.shardgate.sql.ast;

/** One action of an ALTER TABLE on whole partitions. */
public sealed interface PartitionCommand {
    PartitionSelector partition();

    record Drop(PartitionSelector partition) implements PartitionCommand {}

    record Detach(PartitionSelector partition) implements PartitionCommand {}

    record DropDetached(PartitionSelector partition) implements PartitionCommand {}

    /** Brings back what {@link Detach} has set aside. */
    record Attach(PartitionSelector partition) implements PartitionCommand {}

    record AttachFrom(PartitionSelector partition, TableName source) implements PartitionCommand {}

    record Replace(PartitionSelector partition, TableName source) implements PartitionCommand {}

    record Move(PartitionSelector partition, TableName target) implements PartitionCommand {}
}
