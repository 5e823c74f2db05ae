package io.shardgate.interpreter;

import io.shardgate.concurrent.MemoryBudget;

/** The memory that the parser reserves for one statement. */
public final class ParserMemory implements AutoCloseable {

    private final MemoryBudget memory;
    private MemoryBudget.Reservation reservation = () -> {};

    public ParserMemory(MemoryBudget memory) {
        this.memory = memory;
    }

    public void reserve(long bytes) {
        reservation = memory.reserve(bytes);
    }

    @Override
    public void close() {
        reservation.close();
    }
}
