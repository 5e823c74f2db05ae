package io.shardgate.config;

import org.jspecify.annotations.Nullable;

/**
 * The sizes of a process's memory budgets, in bytes. The budgets are separate so that no kind of work can starve
 * another. Together they must therefore fit the heap even when all are full.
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

    /**
     * Leaves at least an eighth of the heap outside all budgets. If requests are given more than half of the heap, the
     * other budgets shrink.
     */
    static HeapBudgets ofGateway(long heap, @Nullable Long memory) {
        long requests = memory == null ? heap / 2 : memory;
        long maxRequests = heap / 4 * 3;
        if (requests > maxRequests) {
            throw new IllegalArgumentException("shardgate.limits.memory is " + requests + " bytes, and a gateway needs"
                    + " a quarter of its heap for other work. Set it to " + maxRequests + " or less, or raise -Xmx");
        }
        long others = Math.min(requests / 4 * 3, heap / 8 * 7 - requests);
        return new HeapBudgets(requests, others / 6, others / 2, others / 3);
    }
}
