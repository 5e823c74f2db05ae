package io.shardgate.node.part;

import static java.util.stream.Collectors.toSet;

import io.shardgate.error.ErrorCode;
import io.shardgate.io.DurableFiles;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.PartName;
import io.shardgate.schema.TableIds;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;

/**
 * The folder of one store's part files, with a subfolder for each table. Any file that the log may list is complete and
 * synced: a new part is synced before its commit, and a peer's part before it gets its final name.
 */
public final class PartFolder {
    private static final String SUFFIX = ".parquet";
    private static final String TABLE_ID = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}";
    private static final Pattern QUARANTINE = Pattern.compile("(" + TABLE_ID + ")_([0-9]{1,18})");
    private static final int BUFFER_BYTES = 64 << 10;

    private final Path root;
    private final Path damaged;
    /** Keeps a table's empty folder from being deleted while a file is about to be created in it. */
    private final ReadWriteLock folders = new ReentrantReadWriteLock();

    /** The size and the CRC-32C of a file. */
    public record FileChecksum(long bytes, int checksum) {
        public static FileChecksum of(Part part) {
            return new FileChecksum(part.bytes(), part.checksum());
        }
    }

    /** @param damaged the folder to which parts that fail their checksums are moved */
    public PartFolder(Path root, Path damaged) {
        this.root = root;
        this.damaged = damaged;
    }

    public Path pathOf(PartName name) {
        return folderOf(name.table()).resolve(name + SUFFIX);
    }

    List<PartName> list() throws IOException {
        DurableFiles.createFolder(root);
        List<PartName> names = new ArrayList<>();
        for (Path folder : DurableFiles.list(root)) {
            if (DurableFiles.nameOf(folder).matches(TABLE_ID)) {
                UUID table = UUID.fromString(DurableFiles.nameOf(folder));
                DurableFiles.list(folder).stream()
                        .map(DurableFiles::nameOf)
                        .filter(file -> file.endsWith(SUFFIX))
                        .forEach(file -> PartName.parse(table, file.substring(0, file.length() - SUFFIX.length()))
                                .ifPresent(names::add));
            }
        }
        return names;
    }

    /** Writes a new part, which is durable only after {@link #syncFiles} and {@link #syncFolders}. */
    FileChecksum create(PartName name, DurableFiles.Content content) throws IOException {
        ChecksummedContent checksummed = new ChecksummedContent(content);
        inFolderOf(name, () -> DurableFiles.createUnsynced(pathOf(name), checksummed));
        return checksummed.contents();
    }

    /** Writes a peer's part, which is durable only after {@link #syncFolders}. If the check throws, no file is left. */
    void receive(PartName name, DurableFiles.Content content, Consumer<FileChecksum> check) throws IOException {
        ChecksummedContent checksummed = new ChecksummedContent(content);
        inFolderOf(
                name,
                () -> DurableFiles.replaceWithoutFolderSync(pathOf(name), out -> {
                    checksummed.writeTo(out);
                    check.accept(checksummed.contents());
                }));
    }

    /**
     * Gives a file a second name, which is durable only after {@link #syncFiles} and {@link #syncFolders}. The file is
     * copied if the file system has no hard links.
     */
    void link(PartName name, Path file) throws IOException {
        inFolderOf(name, () -> {
            try {
                Files.createLink(pathOf(name), file);
            } catch (FileAlreadyExistsException linked) {
                // A name only ever has one content, so another thread has done the same.
            } catch (UnsupportedOperationException | FileSystemException noLink) {
                DurableFiles.replaceWithoutFolderSync(pathOf(name), out -> Files.copy(file, out));
            }
        });
    }

    void syncFiles(Collection<PartName> created) throws IOException {
        for (PartName name : created) {
            DurableFiles.syncFile(pathOf(name));
        }
    }

    void syncFolders(Collection<PartName> names) throws IOException {
        Set<UUID> synced = new HashSet<>();
        for (PartName name : names) {
            if (synced.add(name.table())) {
                DurableFiles.syncFolder(folderOf(name.table()));
            }
        }
    }

    /** Throws unless this many bytes are free, so that a merge does not fill the disk that inserts need. */
    public void checkRoomFor(long bytes) throws IOException {
        long free = Files.getFileStore(root).getUsableSpace();
        if (free < bytes) {
            throw ErrorCode.NOT_ENOUGH_SPACE.exception(
                    "Writing a part needs " + bytes + " bytes free under " + root + ", which has " + free);
        }
    }

    FileChecksum checksum(PartName name) throws IOException {
        try (CheckedInputStream in = new CheckedInputStream(Files.newInputStream(pathOf(name)), new CRC32C())) {
            byte[] buffer = new byte[BUFFER_BYTES];
            long bytes = 0;
            for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
                bytes += count;
            }
            return new FileChecksum(bytes, (int) in.getChecksum().getValue());
        }
    }

    /** Sets a file aside, in a folder whose name has its table and the time of the last mutation that it reflects. */
    void quarantine(PartName name, long mutatedUntil) throws IOException {
        if (Files.exists(pathOf(name))) {
            Path folder = Files.createDirectories(damaged.resolve(name.table() + "_" + mutatedUntil));
            Files.move(pathOf(name), folder.resolve(name + SUFFIX), StandardCopyOption.REPLACE_EXISTING);
        }
    }

    /** Deletes the files that were set aside before their tables' last mutations, which have these times. */
    void deleteQuarantinedBefore(Map<UUID, Long> mutations) throws IOException {
        if (mutations.isEmpty() || !Files.isDirectory(damaged)) {
            return;
        }
        for (Path folder : DurableFiles.list(damaged)) {
            Matcher name = QUARANTINE.matcher(DurableFiles.nameOf(folder));
            if (name.matches()
                    && mutations.entrySet().stream()
                            .anyMatch(last -> TableIds.areOfOneTable(last.getKey(), UUID.fromString(name.group(1)))
                                    && Long.parseLong(name.group(2)) < last.getValue())) {
                DurableFiles.deleteTree(folder);
            }
        }
    }

    void delete(PartName name) throws IOException {
        Files.deleteIfExists(pathOf(name));
    }

    /** Deletes the empty folders of all other tables. It skips them while any part is being written. */
    public void deleteFoldersExcept(Set<UUID> tables) throws IOException {
        Set<Path> wanted = tables.stream().map(this::folderOf).collect(toSet());
        for (Path folder : DurableFiles.list(root)) {
            if (!wanted.contains(folder)
                    && Files.isDirectory(folder)
                    && folders.writeLock().tryLock()) {
                try {
                    if (DurableFiles.list(folder).isEmpty()) {
                        Files.delete(folder);
                    }
                } finally {
                    folders.writeLock().unlock();
                }
            }
        }
    }

    private interface Writing {
        void run() throws IOException;
    }

    private void inFolderOf(PartName name, Writing writing) throws IOException {
        folders.readLock().lock();
        try {
            DurableFiles.createFolder(folderOf(name.table()));
            writing.run();
        } finally {
            folders.readLock().unlock();
        }
    }

    private Path folderOf(UUID table) {
        return root.resolve(table.toString());
    }
}
