package io.shardgate.store;

import java.util.List;
import java.util.Optional;

/** A process's small stored things: byte values, numbered on named shelves. */
public interface Catalog {
    @SuppressWarnings("ArrayRecordComponent")
    record Item(String shelf, long number, byte[] content) {}

    Optional<byte[]> get(String shelf, long number);

    /** A crash, or the failure of any other write, may take the latest of these back. */
    void put(Item item);

    /** Stores the items for good, in this order. If it throws, the first of them may be stored, or all. */
    void putSynced(List<Item> items);

    void deleteBelow(String shelf, long number);

    /** Tells the operator that something which was stored for good is unreadable or gone. */
    void reportDamage(String finding);
}
