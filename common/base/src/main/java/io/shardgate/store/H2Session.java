package io.shardgate.store;

import java.io.SyncFailedException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Properties;
import org.h2.engine.Database;
import org.h2.engine.SessionLocal;
import org.h2.jdbc.JdbcConnection;
import org.h2.mvstore.MVStore;
import org.h2.mvstore.MVStoreException;

/** One connection to the catalog's H2 database. H2 closes itself at its first failed write, which ends the session. */
final class H2Session implements AutoCloseable {
    private final Connection connection;
    private final Database engine;
    private final MVStore store;

    /** @param database the file's path without {@code .mv.db} */
    H2Session(Path database) throws SQLException {
        // The retention time stays at its default, because at 0 H2 loses commits when the process is killed. Compaction
        // on closing is off, because it gains nothing here and has lost chunks (h2database#4247).
        connection = new org.h2.Driver()
                .connect(
                        "jdbc:h2:file:" + database
                                + ";DB_CLOSE_ON_EXIT=FALSE;TRACE_LEVEL_FILE=0;CACHE_SIZE=4096;MAX_COMPACT_TIME=0",
                        new Properties());
        engine = ((SessionLocal) ((JdbcConnection) connection).getSession()).getDatabase();
        store = engine.getStore().getMvStore();
    }

    void createTable() throws SQLException {
        update("CREATE TABLE IF NOT EXISTS item (shelf VARCHAR, number BIGINT, content VARBINARY NOT NULL,"
                + " PRIMARY KEY (shelf, number))");
    }

    /** Reads every page of the table and its index, so that any damage shows now. */
    void readEverything() throws SQLException {
        update("SELECT sum(octet_length(content)) FROM item");
        update("SELECT max(number) FROM item GROUP BY shelf");
    }

    Optional<byte[]> get(String shelf, long number) throws SQLException {
        try (PreparedStatement query =
                        prepare("SELECT content FROM item WHERE shelf = ? AND number = ?", shelf, number);
                ResultSet found = query.executeQuery()) {
            return found.next() ? Optional.of(found.getBytes(1)) : Optional.empty();
        }
    }

    void put(Catalog.Item item) throws SQLException {
        update("MERGE INTO item VALUES (?, ?, ?)", item.shelf(), item.number(), item.content());
    }

    void deleteBelow(String shelf, long number) throws SQLException {
        update("DELETE FROM item WHERE shelf = ? AND number < ?", shelf, number);
    }

    /**
     * Writes and fsyncs all commits. {@code CHECKPOINT SYNC} is not enough: it does not wait for changes that H2's
     * background writer has just taken over, and its errors do not distinguish a failed write from a failed fsync.
     */
    void sync() throws SQLException, SyncFailedException {
        try {
            store.commit();
            // H2 finishes the writes that are under way before it runs such an operation.
            store.executeFilestoreOperation(() -> {});
        } catch (MVStoreException unwritten) {
            throw new SQLException(unwritten);
        }
        try {
            store.sync();
        } catch (MVStoreException unsynced) {
            if (!store.isClosed()) {
                throw new SyncFailedException(String.valueOf(unsynced.getCause()));
            }
        }
        if (store.isClosed()) {
            throw new SQLException("H2 has closed itself", store.getPanicException());
        }
    }

    /** Releases the file without writing to it, so that it can be opened again. */
    void abandon() {
        engine.shutdownImmediately();
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }

    private void update(String sql, Object... arguments) throws SQLException {
        try (PreparedStatement statement = prepare(sql, arguments)) {
            statement.execute();
        }
    }

    private PreparedStatement prepare(String sql, Object... arguments) throws SQLException {
        PreparedStatement statement = connection.prepareStatement(sql);
        for (int i = 0; i < arguments.length; i++) {
            statement.setObject(i + 1, arguments[i]);
        }
        return statement;
    }
}
