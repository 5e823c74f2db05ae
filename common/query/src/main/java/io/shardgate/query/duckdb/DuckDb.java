package io.shardgate.query.duckdb;

import static java.util.stream.Collectors.joining;

import io.shardgate.error.ErrorCode;
import io.shardgate.io.UnpackedNativeLibrary;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The embedded DuckDB instance, which starts with the first query that needs it. It stores no tables, loads no
 * extensions, and can access only the scratch folder and the folders of parts.
 */
public final class DuckDb implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(DuckDb.class);
    private static final int MAX_THREADS = 4;

    private final Path scratchDir;
    private final List<Path> readableDirs;
    private final long memoryLimitBytes;
    private final LongSupplier freeBytes;
    private @Nullable DuckDBConnection root;
    private boolean closed;

    public DuckDb(Path scratchDir, List<Path> readableDirs, long memoryLimitBytes, LongSupplier freeBytes) {
        this.freeBytes = freeBytes;
        this.scratchDir = scratchDir.toAbsolutePath().normalize();
        this.readableDirs = List.copyOf(readableDirs);
        this.memoryLimitBytes = memoryLimitBytes;
        try {
            Files.createDirectories(this.scratchDir);
            try (DirectoryStream<Path> left = Files.newDirectoryStream(this.scratchDir, "{spool,duckdb_temp}*")) {
                for (Path file : left) {
                    Files.delete(file);
                }
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /**
     * Refuses a spool file that has grown larger than the remaining free space. A query thus takes at most half of what
     * was free, and leaves the rest for queues and parts.
     */
    public void checkRoom(Path spool) throws IOException {
        if (Files.size(spool) > freeBytes.getAsLong()) {
            throw ErrorCode.NOT_ENOUGH_SPACE.exception(
                    "The query's temporary file has taken half of the free disk space; read fewer rows");
        }
    }

    public Path newSpoolFile() throws IOException {
        return Files.createTempFile(scratchDir, "spool", ".parquet");
    }

    public synchronized Connection connect() throws SQLException {
        if (closed) {
            throw ErrorCode.NETWORK_ERROR.exception("The server is shutting down");
        }
        if (root == null) {
            root = start();
        }
        return root.duplicate();
    }

    @Override
    public synchronized void close() {
        closed = true;
        try {
            if (root != null) {
                root.close();
            }
        } catch (SQLException failure) {
            LOG.warn("DuckDB did not close cleanly", failure);
        }
    }

    private DuckDBConnection start() throws SQLException {
        Properties options = new Properties();
        options.setProperty(DuckDBDriver.JDBC_STREAM_RESULTS, "true");
        options.setProperty("autoinstall_known_extensions", "false");
        options.setProperty("autoload_known_extensions", "false");
        options.setProperty("allow_community_extensions", "false");
        options.setProperty("memory_limit", memoryLimitBytes + "B");
        options.setProperty("max_temp_directory_size", freeBytes.getAsLong() / 2 + "B");
        options.setProperty("temp_directory", scratchDir.toString());
        options.setProperty(
                "threads",
                String.valueOf(Math.min(MAX_THREADS, Runtime.getRuntime().availableProcessors())));
        DuckDBConnection connection =
                new DuckDBDriver().connect("jdbc:duckdb:", options).unwrap(DuckDBConnection.class);
        UnpackedNativeLibrary.delete("libduckdb_java");
        String folders = Stream.concat(Stream.of(scratchDir), readableDirs.stream())
                .map(DuckDbSql::path)
                .collect(joining(", "));
        try (java.sql.Statement setup = connection.createStatement()) {
            // The operating system caches parts already.
            setup.execute("SET GLOBAL enable_external_file_cache = false");
            setup.execute("SET GLOBAL allowed_directories = [" + folders + "]");
            setup.execute("SET GLOBAL enable_external_access = false");
            setup.execute("SET GLOBAL lock_configuration = true");
        } catch (SQLException failure) {
            connection.close();
            throw failure;
        }
        return connection;
    }
}
