package io.shardgate.tcp;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;

/** The numbers that a client's packets start with. */
final class ClientPacket {
    static final int HELLO = 0;
    static final int QUERY = 1;
    static final int DATA = 2;
    static final int CANCEL = 3;
    static final int PING = 4;
    static final int TABLES_STATUS = 5;
    static final int SCALAR = 7;

    /** The limit on the name of a user, a database, a table, a setting and the like. */
    static final int MAX_NAME_BYTES = 4 << 10;

    private ClientPacket() {}

    static ShardgateException unexpected(int type, String expected) {
        return type <= SCALAR
                ? ErrorCode.UNEXPECTED_PACKET_FROM_CLIENT.exception(
                        "Got a packet of type " + type + " instead of " + expected)
                : ErrorCode.UNKNOWN_PACKET_FROM_CLIENT.exception("Got a packet of the unknown type " + type);
    }
}
