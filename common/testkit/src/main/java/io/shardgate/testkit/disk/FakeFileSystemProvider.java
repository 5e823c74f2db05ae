package io.shardgate.testkit.disk;

import io.shardgate.io.DurableFiles;
import io.shardgate.testkit.runtime.FakeProcess;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.AccessMode;
import java.nio.file.CopyOption;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileStore;
import java.nio.file.FileSystem;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.FileAttributeView;
import java.nio.file.attribute.FileTime;
import java.nio.file.spi.FileSystemProvider;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The file operations that the apps use, on the inodes of a {@link FakeDisk}. */
final class FakeFileSystemProvider extends FileSystemProvider {
    private final FakeFileSystem fileSystem;
    private final FakeDisk disk;
    private final FakeProcess process;

    private record Attributes(
            boolean isDirectory,
            boolean isRegularFile,
            long size,
            FileTime lastModifiedTime,
            FileTime lastAccessTime,
            FileTime creationTime,
            boolean isSymbolicLink,
            boolean isOther,
            Object fileKey)
            implements BasicFileAttributes {
        static Attributes of(Inode inode) {
            FileTime never = FileTime.fromMillis(0);
            return new Attributes(
                    inode.isFolder, !inode.isFolder, inode.bytes.length, never, never, never, false, false, inode);
        }
    }

    FakeFileSystemProvider(FakeFileSystem fileSystem, FakeDisk disk, FakeProcess process) {
        this.fileSystem = fileSystem;
        this.disk = disk;
        this.process = process;
    }

    @Override
    public FileChannel newFileChannel(Path path, Set<? extends OpenOption> options, FileAttribute<?>... attributes)
            throws IOException {
        if (options.contains(StandardOpenOption.CREATE_NEW)
                || (options.contains(StandardOpenOption.CREATE)
                        && !folderOf(path).entries.containsKey(DurableFiles.nameOf(path)))) {
            create(path, new Inode(false));
        }
        if (options.contains(StandardOpenOption.TRUNCATE_EXISTING)) {
            find(path).bytes = new byte[0];
        }
        return new InodeChannel(find(path), path, disk, process);
    }

    @Override
    public SeekableByteChannel newByteChannel(
            Path path, Set<? extends OpenOption> options, FileAttribute<?>... attributes) throws IOException {
        return newFileChannel(path, options, attributes);
    }

    @Override
    public DirectoryStream<Path> newDirectoryStream(Path folder, DirectoryStream.Filter<? super Path> all)
            throws IOException {
        List<Path> entries =
                find(folder).entries.keySet().stream().map(folder::resolve).toList();
        return new DirectoryStream<>() {
            @Override
            public Iterator<Path> iterator() {
                return entries.iterator();
            }

            @Override
            public void close() {}
        };
    }

    @Override
    public void createDirectory(Path folder, FileAttribute<?>... attributes) throws IOException {
        create(folder, new Inode(true));
    }

    @Override
    public void createLink(Path link, Path existing) throws IOException {
        create(link, find(existing));
    }

    @Override
    public void delete(Path path) throws IOException {
        if (!find(path).entries.isEmpty()) {
            throw new DirectoryNotEmptyException(path.toString());
        }
        disk.beforeWrite(process);
        folderOf(path).entries.remove(DurableFiles.nameOf(path));
    }

    @Override
    public void move(Path source, Path target, CopyOption... options) throws IOException {
        Inode moved = find(source);
        disk.beforeWrite(process);
        folderOf(target).entries.put(DurableFiles.nameOf(target), moved);
        folderOf(source).entries.remove(DurableFiles.nameOf(source));
    }

    @Override
    public void checkAccess(Path path, AccessMode... modes) throws IOException {
        find(path);
    }

    @Override
    public <A extends BasicFileAttributes> A readAttributes(Path path, Class<A> type, LinkOption... options)
            throws IOException {
        return type.cast(Attributes.of(find(path)));
    }

    /**
     * Reports the real disk's free space. So a full disk shows only when a write fails, as when another program has
     * filled it.
     */
    @Override
    public FileStore getFileStore(Path path) throws IOException {
        return Files.getFileStore(disk.root.getParent());
    }

    @Override
    public FileSystem getFileSystem(URI uri) {
        return fileSystem;
    }

    @Override
    public String getScheme() {
        return "simulation";
    }

    /** Copies a part to the real folder of the same name, and ignores any other path. */
    void copyToRealDisk(FakePath path) {
        try {
            if (path.toString().endsWith(".parquet") && Files.exists(path)) {
                Files.createDirectories(path.real().getParent());
                Files.write(path.real(), find(path).bytes);
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private void create(Path path, Inode inode) throws IOException {
        if (folderOf(path).entries.containsKey(DurableFiles.nameOf(path))) {
            throw new FileAlreadyExistsException(path.toString());
        }
        disk.beforeWrite(process);
        if (disk.isFull()) {
            throw new IOException("No space left on device");
        }
        folderOf(path).entries.put(DurableFiles.nameOf(path), inode);
    }

    private Inode folderOf(Path path) throws NoSuchFileException {
        return find(path.getParent());
    }

    private Inode find(Path path) throws NoSuchFileException {
        process.checkAlive();
        Path real = FakePath.real(path);
        Inode inode = disk.top;
        for (int depth = disk.root.getNameCount(); depth < real.getNameCount(); depth++) {
            inode = inode.entries.get(real.getName(depth).toString());
            if (inode == null) {
                throw new NoSuchFileException(disk.root.relativize(real).toString());
            }
        }
        return inode;
    }

    @Override
    public FileSystem newFileSystem(URI uri, Map<String, ?> environment) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Path getPath(URI uri) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void copy(Path source, Path target, CopyOption... options) {
        throw new UnsupportedOperationException();
    }

    @Override
    public boolean isSameFile(Path one, Path other) {
        throw new UnsupportedOperationException();
    }

    @Override
    public boolean isHidden(Path path) {
        throw new UnsupportedOperationException();
    }

    @Override
    public <V extends FileAttributeView> V getFileAttributeView(Path path, Class<V> type, LinkOption... options) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Map<String, Object> readAttributes(Path path, String attributes, LinkOption... options) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void setAttribute(Path path, String attribute, Object value, LinkOption... options) {
        throw new UnsupportedOperationException();
    }
}
