package io.shardgate.io;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import io.shardgate.error.ErrorCode;
import it.unimi.dsi.fastutil.bytes.ByteArrays;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Holds a body of any size until it is read. The first 256 KiB are on the heap, the next bytes in buffers from
 * {@link DirectBufferPool}, and the rest in a temporary file that is deleted when the spool closes.
 */
public final class Spool extends OutputStream {
    private static final int HEAP_BYTES = 256 * 1024;
    /** The most buffers that one spool takes, so that a huge body leaves some for other requests. */
    private static final int MAX_BUFFERS = 32;

    private final Path scratch;
    private byte[] heap = new byte[0];
    private final List<ByteBuffer> buffers = new ArrayList<>(0);
    private @Nullable FileChannel file;
    private long size;
    private boolean isClosed;

    public Spool(Path scratch) {
        this.scratch = scratch;
    }

    public synchronized long size() {
        return size;
    }

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public synchronized void write(byte[] bytes, int offset, int length) throws IOException {
        for (int done = 0; done < length; ) {
            int count = writeSome(bytes, offset + done, length - done);
            done += count;
            size += count;
        }
    }

    public byte[] read(long position, int length) throws IOException {
        byte[] bytes = new byte[length];
        for (int done = 0; done < length; ) {
            int count = readSome(position + done, bytes, done, length - done);
            if (count < 0) {
                throw new EOFException("The spool ends " + (length - done) + " bytes early");
            }
            done += count;
        }
        return bytes;
    }

    /** A stream of what has been written so far. Closing the stream leaves the spool open. */
    public InputStream input() {
        return input(0);
    }

    /** A stream of what has been written from this position on. */
    public InputStream input(long start) {
        return new BulkInputStream() {
            private long position = start;

            @Override
            public int read(byte[] into, int offset, int length) {
                try {
                    int count = readSome(position, into, offset, length);
                    position += Math.max(0, count);
                    return count;
                } catch (IOException failure) {
                    // A decompressor or parser would report an IOException as bad input, which is the client's fault.
                    throw ErrorCode.CANNOT_READ_FROM_FILE_DESCRIPTOR.exception(
                            "A spool cannot be read: " + failure, failure);
                }
            }
        };
    }

    public void copyTo(OutputStream out) throws IOException {
        for (long position = 0; position < size(); position += HEAP_BYTES) {
            out.write(read(position, (int) Math.min(HEAP_BYTES, size() - position)));
        }
    }

    @Override
    public synchronized void close() throws IOException {
        isClosed = true;
        if (!buffers.isEmpty()) {
            DirectBufferPool.release(buffers);
            buffers.clear();
        }
        if (file != null) {
            file.close();
        }
    }

    private int writeSome(byte[] bytes, int offset, int length) throws IOException {
        if (size < HEAP_BYTES) {
            int count = Math.min(length, HEAP_BYTES - (int) size);
            heap = ByteArrays.grow(heap, (int) size + count);
            System.arraycopy(bytes, offset, heap, (int) size, count);
            return count;
        }
        checkOpen();
        if (file == null && size == endOfBuffers()) {
            extend();
        }
        if (file != null) {
            DurableFiles.outputTo(file).write(bytes, offset, length);
            return length;
        }
        int count = (int) Math.min(length, endOfBuffers() - size);
        buffers.get(buffers.size() - 1)
                .put((int) ((size - HEAP_BYTES) % DirectBufferPool.BUFFER_BYTES), bytes, offset, count);
        return count;
    }

    private void extend() throws IOException {
        ByteBuffer buffer = buffers.size() < MAX_BUFFERS ? DirectBufferPool.borrow() : null;
        if (buffer == null) {
            file = FileChannel.open(
                    scratch.resolve(UUID.randomUUID() + ".spool"), CREATE_NEW, READ, WRITE, DELETE_ON_CLOSE);
        } else {
            buffers.add(buffer);
        }
    }

    /** Reads from one of the heap, a buffer or the file, and returns the number of bytes, or -1 at the end. */
    private synchronized int readSome(long position, byte[] into, int offset, int length) throws IOException {
        if (position >= size) {
            return -1;
        }
        int wanted = (int) Math.min(Math.min(length, HEAP_BYTES), size - position);
        if (position < HEAP_BYTES) {
            int count = Math.min(wanted, HEAP_BYTES - (int) position);
            System.arraycopy(heap, (int) position, into, offset, count);
            return count;
        }
        checkOpen();
        if (position >= endOfBuffers()) {
            return requireNonNull(file).read(ByteBuffer.wrap(into, offset, wanted), position - endOfBuffers());
        }
        int within = (int) ((position - HEAP_BYTES) % DirectBufferPool.BUFFER_BYTES);
        int count = Math.min(wanted, DirectBufferPool.BUFFER_BYTES - within);
        buffers.get((int) ((position - HEAP_BYTES) / DirectBufferPool.BUFFER_BYTES))
                .get(within, into, offset, count);
        return count;
    }

    private long endOfBuffers() {
        return HEAP_BYTES + (long) buffers.size() * DirectBufferPool.BUFFER_BYTES;
    }

    /** After closing, the buffers may belong to another spool, so they must not be touched. */
    private void checkOpen() throws ClosedChannelException {
        if (isClosed) {
            throw new ClosedChannelException();
        }
    }
}
