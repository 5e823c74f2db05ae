package io.shardgate.tcp;

import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.nativeformat.WireInput;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A client's socket. Every wait for the client has a deadline, and {@link TcpServer} closes a socket whose deadline has
 * passed, since a blocking write has no timeout of its own. A failure of the socket is thrown as a {@link
 * ShardgateException}, so that it cannot be taken for one of the disk.
 */
final class ClientSocket extends WireInput {
    private static final Logger LOG = LoggerFactory.getLogger(ClientSocket.class);
    private static final int SMALL_BYTES = 2 << 10;
    private static final int LARGE_BYTES = 64 << 10;

    /** What {@link #poll} returns if nothing has arrived. */
    static final int NOTHING = -2;

    /** The socket under TLS. Closing it never waits for the client. */
    private final Socket raw;

    private final String address;

    private final Socket socket;
    private final OutputStream output = new BufferedOutputStream(new TimedOutput(), SMALL_BYTES);
    private byte[] buffer = new byte[SMALL_BYTES];
    private boolean wasFilled;
    private Supplier<Deadline> nextDeadline = () -> Deadline.NEVER;
    private volatile Deadline deadline = Deadline.NEVER;

    ClientSocket(Socket raw, Socket socket) {
        address = raw.getInetAddress().getHostAddress();
        this.raw = raw;
        this.socket = socket;
    }

    /** From now on, each wait may last this long. */
    void waitEachTimeFor(Duration timeout) {
        nextDeadline = () -> Deadline.after(timeout);
    }

    /** From now on, all waits together may last this long, however the client spreads its bytes. */
    void waitInAllFor(Duration timeout) {
        Deadline end = Deadline.after(timeout);
        nextDeadline = () -> end;
    }

    String address() {
        return address;
    }

    int port() {
        return raw.getPort();
    }

    boolean isOverdue() {
        return deadline.hasPassed();
    }

    OutputStream output() {
        return output;
    }

    /** Like {@link #peek}, but does not wait. It reads, because TLS cannot tell what is available. */
    int poll() throws IOException {
        socket.setSoTimeout(1);
        try {
            return peek();
        } catch (SocketTimeoutException silence) {
            return NOTHING;
        } finally {
            socket.setSoTimeout(0);
        }
    }

    /** Gives up the large buffer of an upload, so that an idle connection costs little. */
    void shrink() {
        wasFilled = false;
        buffer = buffer.length == SMALL_BYTES ? buffer : new byte[SMALL_BYTES];
    }

    @Override
    protected void fill() throws IOException {
        if (wasFilled && buffer.length < LARGE_BYTES) {
            buffer = new byte[LARGE_BYTES];
        }
        int count = read();
        wasFilled = count == buffer.length;
        setChunk(buffer, Math.max(0, count));
    }

    /**
     * Ends the output, and drops what the client still sends. Closing a socket with unread bytes would reset it, and the
     * client would never see its error.
     */
    void linger(long maxBytes) throws IOException {
        output.flush();
        deadline = nextDeadline.get();
        socket.shutdownOutput();
        for (long dropped = 0, count = 0; count >= 0 && dropped < maxBytes; dropped += count) {
            count = read();
        }
    }

    void close() {
        try {
            raw.close();
        } catch (IOException failure) {
            LOG.debug("A socket could not be closed", failure);
        }
    }

    private int read() throws SocketTimeoutException {
        deadline = nextDeadline.get();
        try {
            return socket.getInputStream().read(buffer);
        } catch (SocketTimeoutException silence) {
            throw silence;
        } catch (IOException failure) {
            throw broken(failure);
        } finally {
            deadline = Deadline.NEVER;
        }
    }

    private ShardgateException broken(IOException failure) {
        close();
        return ErrorCode.CANNOT_READ_ALL_DATA.exception("The connection was cut off", failure);
    }

    private final class TimedOutput extends OutputStream {
        @Override
        public void write(int value) {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) {
            try {
                for (int done = 0; done < length; done += LARGE_BYTES) {
                    deadline = nextDeadline.get();
                    socket.getOutputStream().write(bytes, offset + done, Math.min(LARGE_BYTES, length - done));
                }
            } catch (IOException failure) {
                throw broken(failure);
            } finally {
                deadline = Deadline.NEVER;
            }
        }
    }
}
