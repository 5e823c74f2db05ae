package io.shardgate.testkit.disk;

import io.shardgate.testkit.runtime.FakeProcess;
import java.io.File;
import java.nio.file.FileStore;
import java.nio.file.FileSystem;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.nio.file.WatchService;
import java.nio.file.attribute.UserPrincipalLookupService;
import java.util.Set;

/** A {@link FakeDisk} as a {@code java.nio} file system, for one run of a process. */
final class FakeFileSystem extends FileSystem {
    private final FakeFileSystemProvider provider;

    FakeFileSystem(FakeDisk disk, FakeProcess process) {
        provider = new FakeFileSystemProvider(this, disk, process);
    }

    @Override
    public Path getPath(String first, String... more) {
        return new FakePath(this, Path.of(first, more));
    }

    @Override
    public FakeFileSystemProvider provider() {
        return provider;
    }

    @Override
    public void close() {}

    @Override
    public boolean isOpen() {
        return true;
    }

    @Override
    public boolean isReadOnly() {
        return false;
    }

    @Override
    public String getSeparator() {
        return File.separator;
    }

    @Override
    public Set<String> supportedFileAttributeViews() {
        return Set.of("basic");
    }

    @Override
    public Iterable<Path> getRootDirectories() {
        throw new UnsupportedOperationException();
    }

    @Override
    public Iterable<FileStore> getFileStores() {
        throw new UnsupportedOperationException();
    }

    @Override
    public PathMatcher getPathMatcher(String pattern) {
        throw new UnsupportedOperationException();
    }

    @Override
    public UserPrincipalLookupService getUserPrincipalLookupService() {
        throw new UnsupportedOperationException();
    }

    @Override
    public WatchService newWatchService() {
        throw new UnsupportedOperationException();
    }
}
