package io.shardgate.config;

import org.jspecify.annotations.Nullable;

/**
 * The sizes of a process's memory budgets, in bytes. They are separate so that none can starve another, and so they
 * must fit the heap when all are full.
 *
 * @param requests inserts and statements in flight
 * @param decoders the decoders of large compressed blocks
 * @param batches what a gateway is sending to the shards
 * @param kafka what a gateway has fetched from Kafka, and its dead letters
 */
public record HeapBudgets(long requests, long decoders, long batches, long kafka) {
    /** @param memory {@code shardgate.limits.memory}, if it is set */
    static HeapBudgets ofNode(long heap, @Nullable Long memory) {
        long requests = memory == null ? heap / 8 * 5 : memory;
        return new HeapBudgets(requests, requests / 8, 0, 0);
    }

    /** An eighth of the heap is in no budget. Requests that are given more than half take it from the other budgets. */
    static HeapBudgets ofGateway(long heap, @Nullable Long memory) {
        long requests = memory == null ? heap / 2 : memory;
        long most = heap / 4 * 3;
        if (requests > most) {
            throw new IllegalArgumentException("shardgate.limits.memory is " + requests + " bytes, and a gateway needs"
                    + " a quarter of its heap for other work. Set it to " + most + " or less, or raise -Xmx");
        }
        long others = Math.min(requests / 4 * 3, heap / 8 * 7 - requests);
        return new HeapBudgets(requests, others / 6, others / 2, others / 3);
    }
}
