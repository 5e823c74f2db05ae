package io.shardgate.http;

import io.shardgate.tcp.TcpLogin;
import io.shardgate.tcp.TcpSession;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** Runs the statements of clients, over HTTP and over the native protocol. Each back end has one. */
public interface StatementRunner {

    /**
     * Answers a request to {@code /}. A failure that is thrown before the response is committed becomes ClickHouse's
     * error text.
     */
    void run(ClickHouseRequest request, HttpServletResponse response) throws IOException;

    /** Begins the session of a connection of the native protocol. A failure that is thrown refuses the connection. */
    TcpSession connect(TcpLogin login);
}
