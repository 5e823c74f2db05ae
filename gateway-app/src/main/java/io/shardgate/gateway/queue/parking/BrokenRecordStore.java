package io.shardgate.gateway.queue.parking;

import io.shardgate.io.DurableFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A queue's {@code broken/} folder, which keeps the bytes of each damaged record until an operator deletes them. */
public final class BrokenRecordStore {
    private static final Logger LOG = LoggerFactory.getLogger(BrokenRecordStore.class);

    private final Path folder;

    public record Count(long files, long bytes) {}

    public BrokenRecordStore(Path queueFolder) {
        folder = queueFolder.resolve("broken");
    }

    /**
     * Stores damaged bytes. The same damage must get the same name, so that it counts once however often it is read.
     */
    public void keep(String name, byte[] bytes) throws IOException {
        Path file = folder.resolve(name + ".broken");
        DurableFiles.createFolder(folder);
        DurableFiles.replace(file, bytes);
        LOG.error("A damaged record cannot be delivered, and was set aside as {}", file);
    }

    public Count count() {
        long files = 0;
        long bytes = 0;
        try {
            for (Path file : DurableFiles.list(folder)) {
                if (DurableFiles.nameOf(file).endsWith(".broken")) {
                    files++;
                    bytes += Files.size(file);
                }
            }
        } catch (IOException unreadable) {
            throw new UncheckedIOException(unreadable);
        }
        return new Count(files, bytes);
    }
}
