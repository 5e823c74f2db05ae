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

/** File operations that survive a power failure once they return, and whole reads and writes. */
public final class DurableFiles {
    public static final String TEMPORARY_SUFFIX = ".tmp";

    /** The JDK copies through a native buffer as large as the call, and keeps it for each thread. */
    private static final int SLICE_BYTES = 256 * 1024;

    private DurableFiles() {}

    /** What goes into a file. */
    @FunctionalInterface
    public interface Content {
        void writeTo(OutputStream out) throws IOException;
    }

    /**
     * Creates the folder and its missing parents, and syncs each one's name. Whoever finds a folder takes it to be
     * durable: so nobody looks meanwhile, one that cannot be synced is removed, and {@link #recover} covers a crash.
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

    /** Creates or replaces a file: a crash leaves the old one or the new one, whole. */
    public static void replace(Path file, byte[] content) throws IOException {
        replaceWithoutFolderSync(file, out -> out.write(content));
        syncFolder(parentOf(file));
    }

    /** As {@link #replace}, but the name lasts only after {@link #syncFolder}, which several files can share. */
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

    /** Creates a file that a crash may tear, until {@link #syncFile} and {@link #syncFolder}. If this throws, there is none. */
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

    /** Writes at the channel's position. Closing the stream leaves the channel open. */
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

    /** A folder's entries by name; none if it does not exist. */
    public static List<Path> list(Path folder) throws IOException {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.sorted().toList();
        } catch (NoSuchFileException absent) {
            return List.of();
        }
    }

    /**
     * Deletes what a crash during {@link #replaceWithoutFolderSync} left below a folder, and syncs every name there: a process that was
     * killed may not have, and the next one builds on what it finds. Only while nothing writes there.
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
