package io.shardgate.io;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.shardgate.binary.VersionedJsonCodec;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;

/**
 * A process's data folder. It is locked while the process runs, and a stamp file names its owner, so that a process
 * which is given the wrong folder refuses to start.
 */
public final class DataFolder implements AutoCloseable {
    private static final String STAMP = "stamp.json";
    private static final String LOCK = "lock";
    private static final VersionedJsonCodec<Stamp> STAMP_FORMAT =
            new VersionedJsonCodec<>("The data folder", 1, Stamp.class);

    /**
     * The process that a folder belongs to. A gateway has shard 0 and an empty replica name.
     *
     * @param clickHouse whether the cluster is ClickHouse's, in which case its name may be empty
     */
    public record Owner(String cluster, int shard, String replica, boolean clickHouse) {
        public Owner(String cluster, int shard, String replica) {
            this(cluster, shard, replica, false);
        }

        public static Owner gateway(String cluster) {
            return new Owner(cluster, 0, "");
        }

        public static Owner gatewayToClickHouse(String cluster) {
            return new Owner(cluster, 0, "", true);
        }

        @Override
        public String toString() {
            if (clickHouse) {
                return "a gateway in front of ClickHouse"
                        + (cluster.isEmpty() ? ", with no cluster set" : "'s cluster " + cluster);
            }
            return (shard == 0 ? "a gateway" : "replica " + replica + " of shard " + shard) + " in cluster " + cluster;
        }
    }

    record Stamp(Owner owner, UUID id) {}

    private final Path root;
    private final FileChannel lock;
    private final UUID id;

    private DataFolder(Path root, FileChannel lock, UUID id) {
        this.root = root;
        this.lock = lock;
        this.id = id;
    }

    public static DataFolder open(Path path, Owner owner) throws IOException {
        Path root = path.toAbsolutePath().normalize();
        DurableFiles.createFolder(root);
        refuseIfForeign(root);
        FileChannel lock = lock(root);
        try {
            DataFolder folder = new DataFolder(root, lock, stamp(root, owner));
            DurableFiles.deleteTree(folder.scratch());
            Files.createDirectories(folder.scratch());
            DurableFiles.recover(root);
            return folder;
        } catch (IOException | RuntimeException failure) {
            lock.close();
            throw failure;
        }
    }

    /** Locks a folder until the channel is closed. */
    public static FileChannel lock(Path folder) throws IOException {
        FileChannel channel = FileChannel.open(folder.resolve(LOCK), CREATE, WRITE);
        String refusal = "The data folder " + folder + " is in use by another process";
        try {
            if (channel.tryLock() == null) {
                throw ErrorCode.BAD_ARGUMENTS.exception(refusal);
            }
            return channel;
        } catch (OverlappingFileLockException | ShardgateException held) {
            channel.close();
            throw ErrorCode.BAD_ARGUMENTS.exception(refusal, held);
        }
    }

    /** The folder's random ID. A folder that is emptied gets a new one, even if its owner stays the same. */
    public UUID id() {
        return id;
    }

    public Path root() {
        return root;
    }

    /** The folder of a node's parts. It is the only folder that queries may read. */
    public Path parts() {
        return root.resolve("parts");
    }

    /** The folder in which damaged files are kept until an operator deletes them. */
    public Path damaged() {
        return root.resolve("damaged");
    }

    public Path resolve(String name) {
        return root.resolve(name);
    }

    /** The folder for spools and other temporary files. It is emptied at each start. */
    public Path scratch() {
        return root.resolve("scratch");
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }

    private static void refuseIfForeign(Path root) throws IOException {
        if (Files.exists(root.resolve(STAMP))) {
            return;
        }
        for (Path entry : DurableFiles.list(root)) {
            String name = DurableFiles.nameOf(entry);
            if (!name.equals(LOCK)
                    && !name.equals("lost+found")
                    && !name.startsWith(".")
                    && !name.endsWith(DurableFiles.TEMPORARY_SUFFIX)) {
                throw ErrorCode.BAD_ARGUMENTS.exception("The data folder " + root + " holds " + name + " but no "
                        + STAMP + ", so it is not Shardgate's. Choose an empty folder");
            }
        }
    }

    private static UUID stamp(Path root, Owner owner) throws IOException {
        Path file = root.resolve(STAMP);
        if (!Files.exists(file)) {
            DurableFiles.replace(file, STAMP_FORMAT.write(new Stamp(owner, UUID.randomUUID())));
        }
        Stamp stamp = STAMP_FORMAT.read(Files.readAllBytes(file));
        if (!stamp.owner().equals(owner)) {
            throw ErrorCode.BAD_ARGUMENTS.exception(
                    "The data folder " + root + " belongs to " + stamp.owner() + ", and this process is " + owner
                            + (owner.clickHouse() || stamp.owner().clickHouse()
                                    ? ". What it holds is meant for other shards. Correct the shardgate.clickhouse properties, or choose another shardgate.data-dir"
                                    : ""));
        }
        return stamp.id();
    }
}
