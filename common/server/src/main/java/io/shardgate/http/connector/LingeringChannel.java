package io.shardgate.http.connector;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.tomcat.util.net.NioChannel;
import org.apache.tomcat.util.net.NioEndpoint;
import org.apache.tomcat.util.net.SocketBufferHandler;
import org.jspecify.annotations.Nullable;

/**
 * A connection that, once its client has followed an answer with a request at once, waits a moment for each next one.
 * When none comes it gives up its seat, and Tomcat's poller watches it as usual.
 */
final class LingeringChannel extends NioChannel {
    static final long LINGER_MILLIS = 50;

    private final Seats seats;
    private final ReadAhead ahead = new ReadAhead();

    /** There is one while the connection has a seat. Any thread may close the connection. */
    private final AtomicReference<@Nullable Selector> watch = new AtomicReference<>();

    private boolean hasAnswered;
    private long answeredAt;

    LingeringChannel(SocketBufferHandler buffers, Seats seats) {
        super(buffers);
        this.seats = seats;
    }

    @Override
    public int write(ByteBuffer source) throws IOException {
        hasAnswered = true;
        answeredAt = System.nanoTime();
        return super.write(source);
    }

    @Override
    public int read(ByteBuffer target) throws IOException {
        if (!hasAnswered) {
            return ahead.read(sc, target);
        }
        if (!ahead.hasUnread()) {
            linger();
        }
        int count = ahead.read(sc, target);
        if (count > 0) {
            hasAnswered = false;
            if (watch.get() == null && TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - answeredAt) < LINGER_MILLIS) {
                takeSeat();
            }
        }
        return count;
    }

    /** HTTP/2, if it is enabled, reads so and must not pass over what has been read ahead. */
    @Override
    public long read(ByteBuffer[] targets, int offset, int length) throws IOException {
        for (int i = offset; i < offset + length && ahead.hasUnread(); i++) {
            if (targets[i].hasRemaining()) {
                return ahead.read(sc, targets[i]);
            }
        }
        return super.read(targets, offset, length);
    }

    /** Tomcat uses the object again for another connection. */
    @Override
    public void reset(SocketChannel socket, NioEndpoint.NioSocketWrapper wrapper) throws IOException {
        leaveSeat();
        ahead.discard();
        hasAnswered = false;
        super.reset(socket, wrapper);
    }

    @Override
    public void close() throws IOException {
        try {
            super.close();
        } finally {
            ahead.discard();
            // The socket stays open for as long as a selector knows it.
            leaveSeat();
        }
    }

    private void linger() throws IOException {
        Selector selector = watch.get();
        try {
            if (selector != null && selector.select(ready -> {}, LINGER_MILLIS) == 0) {
                leaveSeat();
            }
        } catch (ClosedSelectorException closed) {
            throw new IOException("The connection was closed", closed);
        }
    }

    private void takeSeat() throws IOException {
        if (!seats.tryTake()) {
            return;
        }
        Selector selector;
        try {
            selector = Selector.open();
        } catch (IOException outOfFiles) {
            seats.leave();
            return;
        }
        watch.set(selector);
        try {
            sc.register(selector, SelectionKey.OP_READ);
        } catch (ClosedChannelException | ClosedSelectorException closed) {
            leaveSeat();
        }
    }

    private void leaveSeat() throws IOException {
        Selector selector = watch.getAndSet(null);
        if (selector != null) {
            seats.leave();
            selector.close();
        }
    }
}
