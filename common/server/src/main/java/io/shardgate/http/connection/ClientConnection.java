package io.shardgate.http.connection;

import static java.util.Objects.requireNonNull;

import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.catalina.connector.Request;
import org.apache.catalina.connector.Response;
import org.apache.catalina.valves.ValveBase;
import org.apache.coyote.ActionCode;

/** What the servlet API cannot do with a request's connection: see that the client has left, and break it off. */
public final class ClientConnection {

    private static final String ATTRIBUTE = ClientConnection.class.getName();

    private final Request request;
    private boolean isOver;
    private boolean isGone;

    /** Gives each request its {@link ClientConnection}. */
    public static final class Valve extends ValveBase {

        public Valve() {
            super(true);
        }

        @Override
        public void invoke(Request request, Response response) throws IOException, ServletException {
            ClientConnection connection = new ClientConnection(request);
            request.setAttribute(ATTRIBUTE, connection);
            try {
                getNext().invoke(request, response);
            } finally {
                connection.end();
            }
        }
    }

    private ClientConnection(Request request) {
        this.request = request;
    }

    public static ClientConnection of(HttpServletRequest request) {
        return (ClientConnection) requireNonNull(request.getAttribute(ATTRIBUTE));
    }

    /** Whether the client has closed its end. Any thread may ask, once the request's body has been read. */
    public synchronized boolean isGone() {
        if (!isOver && !isGone && request.getProtocol().equals("HTTP/2.0")) {
            isGone = Http2Streams.isClosed(request.getCoyoteRequest());
        } else if (!isOver && !isGone) {
            var exchange = request.getCoyoteRequest();
            AtomicBoolean isOpen = new AtomicBoolean();
            exchange.action(ActionCode.IS_IO_ALLOWED, isOpen);
            // Tomcat reports a closed socket as one available byte each time, and a pipelined request only once.
            boolean seemsClosed = available(exchange) == 1;
            isGone = !isOpen.get() || (seemsClosed && available(exchange) == 1);
        }
        return isGone;
    }

    /** Closes the connection without ending the response, which tells the client that what it got is incomplete. */
    public void abort() {
        request.getCoyoteRequest().action(ActionCode.CLOSE_NOW, null);
    }

    /** Tomcat reuses its objects for other requests, so they must not be touched after this. */
    private synchronized void end() {
        isOver = true;
    }

    private static int available(org.apache.coyote.Request exchange) {
        exchange.action(ActionCode.AVAILABLE, true);
        return exchange.getAvailable();
    }
}
