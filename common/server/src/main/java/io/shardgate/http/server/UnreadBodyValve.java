package io.shardgate.http.server;

import jakarta.servlet.ServletException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.Semaphore;
import org.apache.catalina.connector.Request;
import org.apache.catalina.connector.Response;
import org.apache.catalina.valves.ValveBase;
import org.apache.coyote.ActionCode;
import org.apache.tomcat.util.net.ApplicationBufferHandler;

/**
 * Reads and discards the rest of a body whose request has been answered, because many clients read the answer only
 * after they have sent everything. Tomcat would do this on any number of threads, so refused uploads that stall could
 * take them all. This valve limits those threads, and past the limit it closes the connection after the answer.
 */
public final class UnreadBodyValve extends ValveBase {
    private final Semaphore threads;
    private final long maxBytes;

    /** @param maxBytes how much of one body is read, or a negative number for all of it */
    public UnreadBodyValve(int threads, long maxBytes) {
        super(true);
        this.threads = new Semaphore(threads);
        this.maxBytes = maxBytes < 0 ? Long.MAX_VALUE : maxBytes;
    }

    @Override
    public void invoke(Request request, Response response) throws IOException, ServletException {
        getNext().invoke(request, response);
        // HTTP/2 can end one stream without reading it, and still keep the connection.
        if (request.isAsync() || "HTTP/2.0".equals(request.getProtocol()) || request.isFinished()) {
            return;
        }
        boolean isRead = false;
        try {
            response.finishResponse();
            isRead = tryReadToEnd(request);
        } finally {
            if (!isRead) {
                request.getCoyoteRequest().action(ActionCode.DISABLE_SWALLOW_INPUT, null);
            }
        }
    }

    /** Reads from Tomcat's own input buffer, because finishing the response has closed the servlet's stream. */
    private boolean tryReadToEnd(Request request) {
        var input = request.getCoyoteRequest();
        // A client that waits to be told to continue sends nothing, and neither does one whose upload has failed.
        if (input.hasExpectation() || input.isExceptionPresent() || !threads.tryAcquire()) {
            return false;
        }
        try {
            DiscardingHandler sink = new DiscardingHandler();
            for (long total = 0; total <= maxBytes; ) {
                int count = input.doRead(sink);
                if (count < 0) {
                    return true;
                }
                total += count;
            }
            return false;
        } catch (IOException cutOff) {
            return false;
        } finally {
            threads.release();
        }
    }

    private static final class DiscardingHandler implements ApplicationBufferHandler {
        private ByteBuffer latest = ByteBuffer.allocate(0);

        @Override
        public void setByteBuffer(ByteBuffer buffer) {
            latest = buffer;
        }

        @Override
        public ByteBuffer getByteBuffer() {
            return latest;
        }

        @Override
        public void expand(int size) {}
    }
}
