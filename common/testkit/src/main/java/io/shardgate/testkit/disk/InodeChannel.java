package io.shardgate.testkit.disk;

import io.shardgate.testkit.runtime.FakeProcess;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Path;
import java.util.Arrays;

/** An open file of a {@link FakeDisk}. Its writes and fsyncs can fail, or kill the process. */
final class InodeChannel extends FileChannel {
    private final Inode inode;
    private final Path path;
    private final FakeDisk disk;
    private final FakeProcess process;
    private int position;

    InodeChannel(Inode inode, Path path, FakeDisk disk, FakeProcess process) {
        this.inode = inode;
        this.path = path;
        this.disk = disk;
        this.process = process;
    }

    @Override
    public int read(ByteBuffer target) {
        int count = read(target, position);
        position += Math.max(0, count);
        return count;
    }

    @Override
    public int read(ByteBuffer target, long from) {
        if (from >= size()) {
            return -1;
        }
        int count = (int) Math.min(target.remaining(), size() - from);
        target.put(inode.bytes, (int) from, count);
        return count;
    }

    @Override
    public int write(ByteBuffer source) throws IOException {
        int count = write(source, position);
        position += count;
        return count;
    }

    @Override
    public int write(ByteBuffer source, long from) throws IOException {
        disk.beforeWrite(process);
        boolean isFull = disk.isFull();
        int count = isFull ? source.remaining() / 2 : source.remaining();
        inode.bytes = Arrays.copyOf(inode.bytes, Math.max(inode.bytes.length, (int) from + count));
        source.get(inode.bytes, (int) from, count);
        inode.rewritten((int) from, (int) from + count);
        if (isFull) {
            throw new IOException("No space left on device");
        }
        return count;
    }

    @Override
    public FileChannel truncate(long size) {
        disk.beforeWrite(process);
        inode.bytes = Arrays.copyOf(inode.bytes, (int) Math.min(size, size()));
        position = Math.min(position, inode.bytes.length);
        return this;
    }

    @Override
    public void force(boolean withMetadata) throws IOException {
        disk.sync(inode, path, process);
    }

    @Override
    public long size() {
        process.checkAlive();
        return inode.bytes.length;
    }

    @Override
    public long position() {
        return position;
    }

    @Override
    public FileChannel position(long to) {
        position = (int) to;
        return this;
    }

    @Override
    protected void implCloseChannel() {}

    @Override
    public long read(ByteBuffer[] targets, int offset, int length) {
        throw new UnsupportedOperationException();
    }

    @Override
    public long write(ByteBuffer[] sources, int offset, int length) {
        throw new UnsupportedOperationException();
    }

    @Override
    public long transferTo(long from, long count, WritableByteChannel target) {
        throw new UnsupportedOperationException();
    }

    @Override
    public long transferFrom(ReadableByteChannel source, long from, long count) {
        throw new UnsupportedOperationException();
    }

    @Override
    public MappedByteBuffer map(MapMode mode, long from, long size) {
        throw new UnsupportedOperationException();
    }

    @Override
    public FileLock lock(long from, long size, boolean shared) {
        throw new UnsupportedOperationException();
    }

    @Override
    public FileLock tryLock(long from, long size, boolean shared) {
        throw new UnsupportedOperationException();
    }
}
