package io.shardgate.node.part;

import io.shardgate.io.DurableFiles;
import java.io.IOException;
import java.io.OutputStream;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;

/** Wraps a file's content, and computes its size and checksum while it is written. */
final class ChecksummedContent implements DurableFiles.Content {
    private final DurableFiles.Content content;
    private final CRC32C checksum = new CRC32C();
    private long bytes;

    ChecksummedContent(DurableFiles.Content content) {
        this.content = content;
    }

    @Override
    public void writeTo(OutputStream file) throws IOException {
        content.writeTo(new CheckedOutputStream(file, checksum) {
            @Override
            public void write(byte[] buffer, int offset, int length) throws IOException {
                super.write(buffer, offset, length);
                bytes += length;
            }

            @Override
            public void write(int value) throws IOException {
                super.write(value);
                bytes++;
            }
        });
    }

    PartFolder.FileChecksum contents() {
        return new PartFolder.FileChecksum(bytes, (int) checksum.getValue());
    }
}
