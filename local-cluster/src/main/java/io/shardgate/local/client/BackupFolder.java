package io.shardgate.local.client;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.shardgate.backup.BackupFile;
import io.shardgate.backup.BackupManifest;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.io.DurableFiles;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/**
 * A folder that holds one backup:
 *
 * <pre>
 * manifest.json.gz   what the backup consists of
 * data/TABLE-ID/     its parts and block IDs, and the files that an unfinished run has copied
 * lock               locked while a command uses the folder
 * </pre>
 *
 * <p>A file gets its name only once it is whole and synced, and a name always stands for the same content. The
 * manifest is replaced last, in one step, and only then are the files deleted that it no longer lists. So a run that is
 * cut off anywhere leaves the last backup whole.
 */
final class BackupFolder implements AutoCloseable {
    private static final String MANIFEST = "manifest.json.gz";
    private static final String DATA = "data";
    private static final String LOCK = "lock";

    /** Only files with such a path below the data folder are ever deleted. */
    private static final Pattern OWN_FILE = Pattern.compile("[0-9a-f-]{36}/[0-9a-z_.-]+\\.(parquet|ids|tmp)");

    private final Path root;
    private final @Nullable FileChannel lock;

    private BackupFolder(Path root, @Nullable FileChannel lock) {
        this.root = root;
        this.lock = lock;
    }

    /** Opens a folder that is new, empty or a backup's. */
    static BackupFolder forWriting(Path root) throws IOException {
        DurableFiles.createFolder(root);
        // A first run makes the lock before the data folder, so a data folder without one is somebody else's.
        Set<String> allowed =
                Files.exists(root.resolve(LOCK)) ? Set.of(LOCK, DATA, "lost+found") : Set.of("lost+found");
        boolean isOurs = Files.exists(root.resolve(MANIFEST))
                || DurableFiles.list(root).stream()
                        .map(DurableFiles::nameOf)
                        .allMatch(name -> allowed.contains(name) || name.endsWith(".tmp"));
        if (!isOurs) {
            throw ErrorCode.BAD_ARGUMENTS.exception(
                    root + " is neither empty nor a backup. Give the backup a folder of its own");
        }
        return locked(
                root,
                FileChannel.open(
                        root.resolve(LOCK),
                        StandardOpenOption.CREATE,
                        StandardOpenOption.WRITE,
                        LinkOption.NOFOLLOW_LINKS),
                false);
    }

    /** Opens a folder without changing it, so it may be on a read-only volume. */
    static BackupFolder forReading(Path root) throws IOException {
        return Files.isRegularFile(root.resolve(LOCK))
                ? locked(root, FileChannel.open(root.resolve(LOCK), StandardOpenOption.READ), true)
                : new BackupFolder(root, null);
    }

    Optional<BackupManifest> manifest() throws IOException {
        try (InputStream in = new GZIPInputStream(Files.newInputStream(root.resolve(MANIFEST)))) {
            return Optional.of(BackupManifest.read(in));
        } catch (NoSuchFileException absent) {
            return Optional.empty();
        } catch (ZipException | EOFException damaged) {
            throw ErrorCode.CORRUPTED_DATA.exception(root.resolve(MANIFEST) + " is damaged: " + damaged, damaged);
        }
    }

    /** Throws unless the file is there with its size. This does not read it. */
    void checkPresent(BackupFile file) throws IOException {
        Path path = pathOf(file);
        if (!Files.isRegularFile(path) || Files.size(path) != file.bytes()) {
            throw ErrorCode.CHECKSUM_DOESNT_MATCH.exception(
                    "The backup is damaged: " + path + " is missing, or does not have " + file.bytes() + " bytes");
        }
    }

    /** Reads the file, and throws unless it has its checksum. */
    void checkIntact(BackupFile file) throws IOException {
        checkPresent(file);
        try (InputStream in = Files.newInputStream(pathOf(file))) {
            file.copyChecked(in, OutputStream.nullOutputStream());
        } catch (ShardgateException mismatch) {
            throw mismatch.withMessage("The backup in " + root + " is damaged. " + mismatch.message());
        }
    }

    boolean hasIntact(BackupFile file) throws IOException {
        try {
            checkIntact(file);
            return true;
        } catch (ShardgateException failure) {
            if (failure.code() == ErrorCode.CHECKSUM_DOESNT_MATCH) {
                return false;
            }
            throw failure;
        }
    }

    /** Stores a file, unless the content fails its checksum. */
    void store(BackupFile file, InputStream content) throws IOException {
        Path path = pathOf(file);
        DurableFiles.createFolder(requireNonNull(path.getParent()));
        DurableFiles.replaceWithoutFolderSync(path, out -> file.copyChecked(content, out));
    }

    /** Makes this the folder's backup, once all its files have been stored, and deletes the files of earlier runs. */
    void commit(BackupManifest manifest) throws IOException {
        for (Path table : tableFolders()) {
            DurableFiles.syncFolder(table);
        }
        ByteArrayOutputStream compressed = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(compressed)) {
            out.write(manifest.encode());
        }
        DurableFiles.replace(root.resolve(MANIFEST), compressed.toByteArray());
        retain(List.of(manifest));
    }

    /** Deletes the files that none of these backups needs. */
    void retain(List<BackupManifest> backups) throws IOException {
        Set<String> needed = backups.stream()
                .flatMap(each -> each.files().stream())
                .map(BackupFile::path)
                .collect(toSet());
        for (Path table : tableFolders()) {
            for (Path file : DurableFiles.list(table)) {
                String path = DurableFiles.nameOf(table) + "/" + DurableFiles.nameOf(file);
                if (OWN_FILE.matcher(path).matches() && !needed.contains(path)) {
                    Files.delete(file);
                }
            }
            if (DurableFiles.list(table).isEmpty()) {
                Files.delete(table);
            }
        }
    }

    /** Returns where a file belongs. A {@link BackupFile}'s path cannot lead out of the folder, but a link could. */
    Path pathOf(BackupFile file) {
        Path path = root.resolve(DATA).resolve(file.path());
        List.of(root.resolve(DATA), requireNonNull(path.getParent()), path).forEach(BackupFolder::checkIsNoLink);
        return path;
    }

    @Override
    public void close() throws IOException {
        if (lock != null) {
            lock.close();
        }
    }

    private List<Path> tableFolders() throws IOException {
        checkIsNoLink(root.resolve(DATA));
        return DurableFiles.list(root.resolve(DATA)).stream()
                .filter(each -> Files.isDirectory(each, LinkOption.NOFOLLOW_LINKS)
                        && DurableFiles.nameOf(each).matches("[0-9a-f-]{36}"))
                .toList();
    }

    private static void checkIsNoLink(Path path) {
        if (Files.isSymbolicLink(path)) {
            throw ErrorCode.BAD_ARGUMENTS.exception(
                    path + " is a symbolic link, and a backup's files must be inside its folder");
        }
    }

    private static BackupFolder locked(Path root, FileChannel channel, boolean isShared) throws IOException {
        boolean isLocked = false;
        try {
            isLocked = channel.tryLock(0, Long.MAX_VALUE, isShared) != null;
        } catch (OverlappingFileLockException heldByThisProcess) {
            // That counts as any other holder.
        } finally {
            if (!isLocked) {
                channel.close();
            }
        }
        if (!isLocked) {
            throw ErrorCode.BAD_ARGUMENTS.exception("Another backup or restore is using " + root);
        }
        return new BackupFolder(root, channel);
    }
}
