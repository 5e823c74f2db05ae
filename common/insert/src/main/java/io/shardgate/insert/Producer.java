package io.shardgate.insert;

import io.shardgate.auth.User;

/**
 * Who sends an insert.
 *
 * @param address the client's network address, or an empty string
 */
public record Producer(User user, String address) {
    /** The process itself, which inserts Kafka records and rows that it has accepted before. */
    public static final Producer INTERNAL = new Producer(User.UNRESTRICTED, "");
}
