package io.shardgate.gateway.config.backend;

import io.shardgate.concurrent.MemoryBudget;

/**
 * The memory of the batches that are being sent. They have their own budget, so that inserts which wait for queue space
 * cannot starve the senders that free it.
 */
public record BatchMemory(MemoryBudget budget) {}
