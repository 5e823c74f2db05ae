package io.shardgate.store;

import java.util.List;
import java.util.Optional;

/**
 * A process's store for small records, such as its copy of the log. A record's key is a number within a <em>shelf</em>,
 * which is a named key space like a table.
 */
public interface Catalog {
    @SuppressWarnings("ArrayRecordComponent")
    record Item(String shelf, long number, byte[] content) {}

    Optional<byte[]> get(String shelf, long number);

    /** Stores an item without an fsync. A crash, or the failure of any other write, may lose the latest such items. */
    void put(Item item);

    /** Stores the items durably, in this order. If this throws, any prefix of the list may have been stored. */
    void putSynced(List<Item> items);

    void deleteBelow(String shelf, long number);

    /** Reports to the operator that an item which was stored durably is unreadable or missing. */
    void reportDamage(String finding);
}
