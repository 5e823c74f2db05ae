package io.shardgate.tcp;

import java.io.IOException;

/** A back end's side of one connection. It runs the queries one at a time, and keeps what SET and USE have changed. */
public interface TcpSession extends AutoCloseable {
    /** Returning ends the answer, and a failure that is thrown becomes the answer's last packet. */
    void run(QueryPacket query, TcpExchange exchange) throws IOException;

    @Override
    default void close() {}
}
