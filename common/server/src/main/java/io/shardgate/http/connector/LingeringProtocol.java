package io.shardgate.http.connector;

import org.apache.coyote.ContinueResponseTiming;
import org.apache.coyote.http11.Http11NioProtocol;
import org.apache.tomcat.util.net.NioChannel;
import org.apache.tomcat.util.net.NioEndpoint;
import org.apache.tomcat.util.net.SocketBufferHandler;

/**
 * Tomcat's HTTP, where a producer that sends request upon request keeps its thread. Handing the connection to the poller
 * and back costs more than reading and routing a small insert.
 */
public final class LingeringProtocol extends Http11NioProtocol {
    public LingeringProtocol() {
        super(new Endpoint());
        // A request that has been told to continue is then one that a graceful shutdown waits for.
        setContinueResponseTiming(ContinueResponseTiming.ON_REQUEST_BODY_READ.toString());
    }

    private static final class Endpoint extends NioEndpoint {
        /** Most threads stay free for requests, however many connections are busy. */
        private final Seats seats = new Seats(() -> getMaxThreads() / 4);

        @Override
        protected NioChannel createChannel(SocketBufferHandler buffers) {
            return isSSLEnabled() ? super.createChannel(buffers) : new LingeringChannel(buffers, seats);
        }
    }
}
