package io.shardgate.testkit.disk;

import io.shardgate.testkit.runtime.FakeProcess;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.FileStore;
import java.nio.file.FileSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.nio.file.WatchService;
import java.nio.file.attribute.UserPrincipalLookupService;
import java.nio.file.spi.FileSystemProvider;
import java.util.Arrays;
import java.util.Set;

/** A {@link FakeDisk} as a {@code java.nio} file system, for one run of a process. */
final class FakeFileSystem extends FileSystem {
    private final FakeFileSystemProvider provider;

    FakeFileSystem(FakeDisk disk, FakeProcess process) {
        provider = new FakeFileSystemProvider(this, disk, process);
    }

    /** A fake path delegates to a real one, and differs only in the file system that it reports. */
    private record Names(FakeFileSystem fileSystem, Path real) implements InvocationHandler {
        @Override
        public Object invoke(Object proxy, Method method, Object[] arguments) throws ReflectiveOperationException {
            if (method.getName().equals("getFileSystem")) {
                return fileSystem;
            }
            Object[] plain = arguments == null ? new Object[0] : arguments.clone();
            Arrays.setAll(plain, i -> plain[i] instanceof Path path ? real(path) : plain[i]);
            Object result = method.invoke(real, plain);
            return result instanceof Path path ? fileSystem.wrap(path) : result;
        }

        private static Path real(Path path) {
            return Proxy.isProxyClass(path.getClass()) ? ((Names) Proxy.getInvocationHandler(path)).real() : path;
        }
    }

    /**
     * DuckDB can only read real files, so it gets a real copy. The node has checked the fake file's checksum by then.
     */
    static void mirror(Path path, Inode file) throws IOException {
        if (path.toString().endsWith(".parquet")) {
            Files.createDirectories(real(path).getParent());
            Files.write(real(path), file.bytes);
        }
    }

    static Path real(Path path) {
        return Names.real(path);
    }

    @Override
    public Path getPath(String first, String... more) {
        return wrap(Path.of(first, more));
    }

    private Path wrap(Path real) {
        return (Path) Proxy.newProxyInstance(
                FakeFileSystem.class.getClassLoader(), new Class<?>[] {Path.class}, new Names(this, real));
    }

    @Override
    public FileSystemProvider provider() {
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
