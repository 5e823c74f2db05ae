package io.shardgate.io;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import io.shardgate.concurrent.TimeAndRandom;
import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.stream.Stream;

/**
 * File operations that say when their effect survives a power failure, and helpers that read and write whole ranges.
 * They work on any {@code FileSystem}, including the simulation's.
 */
public final class DurableFiles {
    /** A file whose name ends in this is deleted by {@link #recover}. */
    public static final String TEMPORARY_SUFFIX = ".tmp";

    /**
     * The most bytes in one call. The JDK copies through a native buffer as large as the call, which each thread keeps.
     */
    private static final int SLICE_BYTES = 256 * 1024;

    private DurableFiles() {}

    /** Writes the content of a file. */
    @FunctionalInterface
    public interface Content {
        void writeTo(OutputStream out) throws IOException;
    }

    /**
     * Creates the folder and its missing parents, and syncs the parent of each.
     *
     * <p>Callers assume that a folder which exists is durable. This method is therefore synchronized, so that no caller
     * sees a folder before it is synced, and it deletes a folder that it cannot sync. {@link #recover} covers a crash
     * between the two steps.
     */
    public static synchronized void createFolder(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            Path parent = parentOf(folder);
            createFolder(parent);
            Files.createDirectories(folder);
            try {
                syncFolder(parent);
            } catch (IOException unsynced) {
                Files.delete(folder);
                throw unsynced;
            }
        }
    }

    /**
     * Creates or replaces a file atomically and durably. A crash leaves either the whole old file or the whole new one.
     */
    public static void replace(Path file, byte[] content) throws IOException {
        replaceWithoutFolderSync(file, out -> out.write(content));
        syncFolder(parentOf(file));
    }

    /**
     * As {@link #replace}, but the new name is durable only after {@link #syncFolder}, so several files can share one
     * sync.
     */
    public static void replaceWithoutFolderSync(Path file, Content content) throws IOException {
        Path temporary = file.resolveSibling(
                Long.toHexString(TimeAndRandom.current().random().nextLong()) + TEMPORARY_SUFFIX);
        try {
            try (FileChannel channel = FileChannel.open(temporary, CREATE_NEW, WRITE)) {
                write(content, channel);
                channel.force(false);
            }
            Files.move(temporary, file, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException | RuntimeException failure) {
            Files.deleteIfExists(temporary);
            throw failure;
        }
    }

    /**
     * Creates a file that is durable only after {@link #syncFile} and {@link #syncFolder}. Until then a crash may leave
     * part of it. If the write fails, the file is deleted.
     */
    public static void createUnsynced(Path file, Content content) throws IOException {
        FileChannel channel = FileChannel.open(file, CREATE_NEW, WRITE);
        try (channel) {
            write(content, channel);
        } catch (IOException | RuntimeException failure) {
            Files.deleteIfExists(file);
            throw failure;
        }
    }

    public static void syncFile(Path file) throws IOException {
        try (FileChannel channel = FileChannel.open(file, WRITE)) {
            channel.force(false);
        }
    }

    public static void syncFolder(Path folder) throws IOException {
        try (FileChannel channel = FileChannel.open(folder, READ)) {
            channel.force(true);
        }
    }

    /** A stream that writes at the channel's position. Closing the stream leaves the channel open. */
    public static OutputStream outputTo(FileChannel channel) {
        return new OutputStream() {
            @Override
            public void write(int value) throws IOException {
                write(new byte[] {(byte) value}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                for (int done = 0; done < length; ) {
                    done += channel.write(ByteBuffer.wrap(bytes, offset + done, Math.min(SLICE_BYTES, length - done)));
                }
            }
        };
    }

    public static byte[] read(FileChannel channel, long position, int length) throws IOException {
        byte[] bytes = new byte[length];
        for (int done = 0; done < length; ) {
            int count =
                    channel.read(ByteBuffer.wrap(bytes, done, Math.min(SLICE_BYTES, length - done)), position + done);
            if (count < 0) {
                throw new EOFException("The file ends " + (length - done) + " bytes early");
            }
            done += count;
        }
        return bytes;
    }

    /** Lists a folder's entries, sorted by name. A folder that does not exist has none. */
    public static List<Path> list(Path folder) throws IOException {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.sorted().toList();
        } catch (NoSuchFileException absent) {
            return List.of();
        }
    }

    /**
     * Deletes the temporary files that a crash left anywhere below a folder, and syncs every folder there. A killed
     * process may not have synced the names that it created, and the next process relies on what it finds. Nothing may
     * write below the folder meanwhile.
     */
    public static void recover(Path folder) throws IOException {
        for (Path entry : list(folder)) {
            if (nameOf(entry).endsWith(TEMPORARY_SUFFIX)) {
                Files.delete(entry);
            } else if (Files.isDirectory(entry) && Files.isWritable(entry)) {
                recover(entry);
            }
        }
        syncFolder(folder);
    }

    public static void deleteTree(Path root) throws IOException {
        if (Files.isDirectory(root, LinkOption.NOFOLLOW_LINKS)) {
            for (Path entry : list(root)) {
                deleteTree(entry);
            }
        }
        Files.deleteIfExists(root);
    }

    public static String nameOf(Path path) {
        return String.valueOf(path.getFileName());
    }

    private static void write(Content content, FileChannel channel) throws IOException {
        OutputStream out = new BufferedOutputStream(outputTo(channel));
        content.writeTo(out);
        out.flush();
    }

    private static Path parentOf(Path path) {
        return requireNonNull(path.toAbsolutePath().getParent());
    }
}
