package io.shardgate.store;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.io.DurableFiles;
import io.shardgate.io.UnpackedNativeLibrary;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.Cache;
import org.rocksdb.CompactionStyle;
import org.rocksdb.CompressionType;
import org.rocksdb.Filter;
import org.rocksdb.IndexType;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Slice;
import org.rocksdb.Status;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/**
 * A {@link KeyValueStore} in RocksDB, tuned for random keys that are written once and for lookups that mostly miss.
 *
 * <p>The database opens at its first use. After a failure RocksDB refuses all writes, so the next use reopens it, which
 * recovers from its write-ahead log. A full disk is the exception: RocksDB stays readable and recovers by itself.
 */
public final class RocksDbStore implements KeyValueStore, AutoCloseable {
    /**
     * RocksDB keeps two write buffers. Together with the cache they bound its native memory, however many keys it has.
     */
    private static final long WRITE_BUFFER_BYTES = 16 << 20;

    private static final long CACHE_BYTES = 64 << 20;

    private final Path folder;

    /**
     * Calls take the read lock and closing takes the write lock, because closing RocksDB during a call crashes the JVM.
     */
    private final ReadWriteLock lock = new ReentrantReadWriteLock();

    private @Nullable RocksDB database;
    private volatile boolean hasFailed;
    private boolean isClosed;

    private interface Call<T> {
        T on(RocksDB database) throws RocksDBException;
    }

    public RocksDbStore(Path folder) {
        this.folder = folder;
    }

    @Override
    public Optional<byte[]> get(byte[] key) {
        // The Bloom filters rule out most keys, and asking only them is cheaper than a get that finds nothing.
        return call(open -> open.keyMayExist(key, null) ? Optional.ofNullable(open.get(key)) : Optional.empty());
    }

    @Override
    public void scan(byte[] from, byte[] to, BiPredicate<byte[], byte[]> visitor) {
        call(open -> {
            try (Slice end = new Slice(to);
                    ReadOptions bounded =
                            new ReadOptions().setIterateUpperBound(end).setFillCache(false);
                    RocksIterator keys = open.newIterator(bounded)) {
                keys.seek(from);
                while (keys.isValid() && visitor.test(keys.key(), keys.value())) {
                    keys.next();
                }
                keys.status();
                return true;
            }
        });
    }

    @Override
    public void write(Consumer<Changes> changes) {
        call(open -> {
            try (WriteBatch batch = new WriteBatch();
                    WriteOptions unsynced = new WriteOptions()) {
                changes.accept(new Batch(batch));
                open.write(unsynced, batch);
                return true;
            }
        });
    }

    @Override
    public void sync() {
        call(open -> {
            open.syncWal();
            return true;
        });
    }

    @Override
    public void close() {
        lock.writeLock().lock();
        try {
            isClosed = true;
            closeDatabase();
        } finally {
            lock.writeLock().unlock();
        }
    }

    private <T> T call(Call<T> call) {
        while (true) {
            lock.readLock().lock();
            try {
                if (database != null && !hasFailed) {
                    return call.on(database);
                }
            } catch (RocksDBException failure) {
                Status status = failure.getStatus();
                if (status == null || status.getSubCode() != Status.SubCode.NoSpace) {
                    hasFailed = true;
                }
                throw failed(failure);
            } finally {
                lock.readLock().unlock();
            }
            reopen();
        }
    }

    private void reopen() {
        lock.writeLock().lock();
        try {
            if (isClosed) {
                throw ErrorCode.NETWORK_ERROR.exception("The server is shutting down");
            }
            if (database == null || hasFailed) {
                closeDatabase();
                DurableFiles.createFolder(folder);
                database = open(folder);
                hasFailed = false;
            }
        } catch (RocksDBException | IOException failure) {
            throw failed(failure);
        } finally {
            lock.writeLock().unlock();
        }
    }

    private void closeDatabase() {
        if (database != null) {
            database.close();
            database = null;
        }
    }

    /** The database shares ownership of the cache and the filter, so their handles can be closed at once. */
    private static RocksDB open(Path folder) throws RocksDBException {
        RocksDB.loadLibrary();
        UnpackedNativeLibrary.delete("librocksdbjni");
        try (Cache cache = new LRUCache(CACHE_BYTES, 2);
                Filter filter = new BloomFilter(10);
                Options options = new Options()) {
            options.setCreateIfMissing(true)
                    .setWriteBufferSize(WRITE_BUFFER_BYTES)
                    .setMemtableWholeKeyFiltering(true)
                    .setMemtablePrefixBloomSizeRatio(0.03)
                    .setCompactionStyle(CompactionStyle.UNIVERSAL)
                    .setCompressionType(CompressionType.NO_COMPRESSION)
                    .setAllowFAllocate(false)
                    .setInfoLogLevel(InfoLogLevel.WARN_LEVEL)
                    .setKeepLogFileNum(2)
                    .setStatsDumpPeriodSec(0)
                    .setTableFormatConfig(new BlockBasedTableConfig()
                            // The version is pinned, so that upgrading RocksDB does not change the stored format.
                            .setFormatVersion(6)
                            .setBlockCache(cache)
                            .setFilterPolicy(filter)
                            .setIndexType(IndexType.kTwoLevelIndexSearch)
                            .setPartitionFilters(true)
                            .setCacheIndexAndFilterBlocks(true));
            return RocksDB.open(options, folder.toString());
        }
    }

    private ShardgateException failed(Exception failure) {
        return ErrorCode.CANNOT_WRITE_TO_FILE_DESCRIPTOR.exception(
                "The index in " + folder + " failed: " + failure.getMessage(), failure);
    }

    private final class Batch implements Changes {
        private final WriteBatch batch;

        Batch(WriteBatch batch) {
            this.batch = batch;
        }

        @Override
        public void put(byte[] key, byte[] value) {
            try {
                batch.put(key, value);
            } catch (RocksDBException failure) {
                throw failed(failure);
            }
        }

        @Override
        public void delete(byte[] key) {
            try {
                batch.delete(key);
            } catch (RocksDBException failure) {
                throw failed(failure);
            }
        }

        @Override
        public void deleteRange(byte[] from, byte[] to) {
            try {
                batch.deleteRange(from, to);
            } catch (RocksDBException failure) {
                throw failed(failure);
            }
        }
    }
}
