package io.shardgate.gateway.clickhouse.proxy.relay;

import io.shardgate.format.nativeformat.WireInput;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.SocketTimeoutException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The bytes that a server sends. A reader can look ahead in them, and can record those that it passes. */
final class ServerInput extends WireInput {
    private static final int CHUNK_BYTES = 16 << 10;
    private static final int MAX_LOOKAHEAD = 32;

    private final InputStream socket;
    private final byte[] chunk = new byte[CHUNK_BYTES + MAX_LOOKAHEAD];
    private int length;
    private long chunkOffset;
    private Step beforeRead = () -> {};
    private @Nullable ByteArrayOutputStream recording;
    private int recordedUpTo;

    interface Step {
        void run() throws IOException;
    }

    /** Tells a failure of the server's connection from one of the client's. */
    static final class ConnectionLostException extends IOException {
        private static final long serialVersionUID = 1;

        ConnectionLostException(@Nullable String reason, @Nullable Throwable cause) {
            super(reason, cause);
        }
    }

    /** @param socket its reads must time out, so that the check of {@link #checkWhileWaiting} is repeated */
    ServerInput(InputStream socket) {
        this.socket = socket;
    }

    /** The check runs before each read of the socket, and ends the wait by throwing. */
    void checkWhileWaiting(Step check) {
        beforeRead = check;
    }

    /** Waits for the next few bytes, and returns them without consuming them. */
    byte[] lookAhead(int count) throws IOException {
        peek();
        while (length - position() < count) {
            receive(position() + count);
        }
        return Arrays.copyOfRange(chunk, position(), position() + count);
    }

    /** Returns the bytes that the reading consumes. */
    byte[] record(Step reading) throws IOException {
        ByteArrayOutputStream recorded = new ByteArrayOutputStream();
        recording = recorded;
        recordedUpTo = position();
        try {
            reading.run();
        } finally {
            recording = null;
        }
        recorded.write(chunk, recordedUpTo, position() - recordedUpTo);
        return recorded.toByteArray();
    }

    @Override
    protected void fill() throws IOException {
        if (recording != null) {
            recording.write(chunk, recordedUpTo, length - recordedUpTo);
        }
        recordedUpTo = 0;
        chunkOffset = offset();
        length = 0;
        receive(CHUNK_BYTES);
    }

    private int position() {
        return (int) (offset() - chunkOffset);
    }

    /** Adds at least one byte to the chunk, and lets it end no later than at {@code end}. */
    private void receive(int end) throws ConnectionLostException {
        int count = 0;
        while (count == 0) {
            try {
                beforeRead.run();
                count = socket.read(chunk, length, end - length);
            } catch (SocketTimeoutException silence) {
                // A query may take any time.
            } catch (IOException failure) {
                throw new ConnectionLostException(failure.getMessage(), failure);
            }
        }
        if (count < 0) {
            throw new ConnectionLostException("It has closed the connection", null);
        }
        length += count;
        setChunk(chunk, length);
    }
}
