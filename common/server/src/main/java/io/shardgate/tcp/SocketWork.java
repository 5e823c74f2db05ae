package io.shardgate.tcp;

import java.io.IOException;

/** Work that reads from a socket or writes to it. */
interface SocketWork {
    void run() throws IOException;
}
