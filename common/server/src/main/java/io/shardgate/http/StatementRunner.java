package io.shardgate.http;

import io.shardgate.auth.User;
import io.shardgate.querylog.QueryTracker;
import io.shardgate.tcp.TcpLogin;
import io.shardgate.tcp.TcpSession;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** Runs the statements of clients, over HTTP and over the native protocol. Each back end has one. */
public interface StatementRunner {

    /**
     * Answers a request to {@code /}. A failure that is thrown before the response is committed becomes ClickHouse's
     * error text.
     */
    void run(ClickHouseRequest request, HttpServletResponse response, QueryTracker tracker) throws IOException;

    /** The name under which a caller's statements are listed and logged. */
    default String nameOf(User user, HttpServletRequest request) {
        return user.name();
    }

    /** Begins the session of a connection of the native protocol. A failure that is thrown refuses the connection. */
    TcpSession connect(TcpLogin login);
}
