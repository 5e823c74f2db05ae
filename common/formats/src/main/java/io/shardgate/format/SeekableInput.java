package io.shardgate.format;

import io.shardgate.io.DurableFiles;
import io.shardgate.io.Spool;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.Arrays;

/** An insert's whole data, for a format that cannot be read from start to end. Whoever made it closes it. */
public interface SeekableInput {
    long size() throws IOException;

    /** Reads exactly {@code length} bytes. */
    byte[] read(long position, int length) throws IOException;

    static SeekableInput of(byte[] bytes) {
        return new SeekableInput() {
            @Override
            public long size() {
                return bytes.length;
            }

            @Override
            public byte[] read(long position, int length) {
                return Arrays.copyOfRange(bytes, (int) position, (int) position + length);
            }
        };
    }

    static SeekableInput of(Spool spool) {
        return new SeekableInput() {
            @Override
            public long size() {
                return spool.size();
            }

            @Override
            public byte[] read(long position, int length) throws IOException {
                return spool.read(position, length);
            }
        };
    }

    static SeekableInput of(FileChannel file) {
        return new SeekableInput() {
            @Override
            public long size() throws IOException {
                return file.size();
            }

            @Override
            public byte[] read(long position, int length) throws IOException {
                return DurableFiles.read(file, position, length);
            }
        };
    }
}
