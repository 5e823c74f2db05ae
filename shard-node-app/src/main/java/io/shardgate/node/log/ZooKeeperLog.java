package io.shardgate.node.log;

import io.shardgate.binary.VersionedJsonCodec;
import io.shardgate.cluster.zookeeper.CuratorZnodeStore;
import io.shardgate.cluster.zookeeper.ShardLogLayout;
import io.shardgate.cluster.zookeeper.ZnodeStore;
import io.shardgate.concurrent.TimeAndRandom;
import io.shardgate.error.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.Watcher;

/**
 * A shard's commit log in ZooKeeper.
 *
 * <pre>
 * /shards/S/log                 the first position that has not been trimmed
 * /shards/S/log/POSITION        an entry
 * /shards/S/snapshot            the latest snapshot's position, name and size
 * /shards/S/snapshot/NAME_N     its chunks
 * </pre>
 *
 * <p>An append checks, in one {@code multi}, that the previous entry exists and that its own does not. Entries are
 * trimmed in rising order and the last one is never trimmed, so the check passes only at the end of the log.
 */
public final class ZooKeeperLog implements CommitLog {
    private static final VersionedJsonCodec<Long> START = ShardLogLayout.START;
    private static final VersionedJsonCodec<Pointer> POINTER =
            new VersionedJsonCodec<>("A snapshot's pointer", 1, Pointer.class);
    private static final int DELETES_AT_ONCE = 500;

    private final ZnodeStore znodes;
    private final String shard;
    private final String log;
    private final String snapshot;
    private final int keptEntries;

    record Pointer(long position, String name, int bytes) {
        static final Pointer NONE = new Pointer(0, "", 0);
    }

    /** @param keptEntries how many entries are kept below a snapshot, so that a replica just behind need not load it */
    public ZooKeeperLog(ZnodeStore znodes, int shardNumber, int keptEntries) {
        this.znodes = znodes;
        this.keptEntries = Math.max(1, keptEntries);
        shard = CuratorZnodeStore.pathOfShard(shardNumber);
        log = shard + "/log";
        snapshot = shard + "/snapshot";
    }

    /** Returns whether the entry exists. If it does not, the watcher is called when it is appended. */
    public boolean watch(long position, Watcher watcher) {
        return znodes.watch(entry(position), watcher).isPresent();
    }

    @Override
    public void sync() {
        znodes.sync();
    }

    @Override
    public ReadResult read(long position) {
        Optional<ZnodeStore.Znode> node = znodes.read(entry(position));
        // The order of the two reads matters. If the previous entry still exists now, this one cannot have been trimmed
        // when it was found missing, so it has not been appended yet.
        if (node.isEmpty()
                && (position == 0 ? !znodes.exists(shard, null) : znodes.exists(entry(position - 1), null))) {
            return Absent.NOT_YET;
        }
        return node.or(() -> znodes.read(entry(position)))
                .<ReadResult>map(found -> new Present(found.data()))
                .orElse(Absent.GONE);
    }

    @Override
    public boolean append(long position, byte[] entry) {
        if (position > 0) {
            return znodes.commit(znodes.checkExists(entry(position - 1)), znodes.create(entry(position), entry));
        }
        znodes.ensurePath(shard.substring(0, shard.lastIndexOf('/')));
        return znodes.commit(
                znodes.create(shard, new byte[0]),
                znodes.create(snapshot, POINTER.write(Pointer.NONE)),
                znodes.create(log, START.write(0L)),
                znodes.create(entry(0), entry));
    }

    @Override
    public Optional<Snapshot> snapshotAfter(long position) {
        return znodes.read(snapshot)
                .map(node -> POINTER.read(node.data()))
                .filter(latest -> latest.position() > position)
                .map(latest -> new Snapshot(
                        latest.position(),
                        SnapshotChunks.join(
                                latest.bytes(),
                                index -> znodes.read(chunk(latest, index))
                                        .orElseThrow(() -> ErrorCode.KEEPER_EXCEPTION.exception(
                                                "The snapshot was replaced while it was being read"))
                                        .data())));
    }

    @Override
    public void compact(Snapshot newer) {
        Optional<ZnodeStore.Znode> node = znodes.read(snapshot);
        if (node.isPresent() && POINTER.read(node.get().data()).position() < newer.position()) {
            Pointer pointer = upload(newer);
            if (znodes.put(snapshot, POINTER.write(pointer), node)) {
                deleteChunksBefore(pointer);
                // Entries from before the previous snapshot go in any case. Otherwise large ones would fill ZooKeeper.
                trimBelow(Math.max(
                        newer.position() - keptEntries,
                        POINTER.read(node.get().data()).position() - 1));
            }
        }
    }

    /** Recreates a log that ZooKeeper has lost, starting from a snapshot. It does nothing if the log exists. */
    public void restore(Snapshot from) {
        znodes.ensurePath(shard);
        znodes.commit(znodes.create(snapshot, POINTER.write(Pointer.NONE)));
        Optional<ZnodeStore.Znode> node = znodes.read(snapshot);
        if (node.isPresent() && !znodes.exists(log, null)) {
            long last = from.position() - 1;
            // The last entry is an empty placeholder for the next append's check. Its reader loads the snapshot
            // instead.
            znodes.commit(
                    znodes.update(snapshot, POINTER.write(upload(from)), node.get()),
                    znodes.create(log, START.write(last)),
                    znodes.create(entry(last), new byte[0]));
        }
    }

    private Pointer upload(Snapshot content) {
        Pointer pointer = new Pointer(
                content.position(),
                content.position() + "_" + TimeAndRandom.current().newId(),
                content.content().length);
        for (int index = 0; index < SnapshotChunks.countOf(content.content()); index++) {
            if (!znodes.commit(znodes.create(chunk(pointer, index), SnapshotChunks.chunk(content.content(), index)))) {
                throw ErrorCode.KEEPER_EXCEPTION.exception("The shard's log has vanished from ZooKeeper");
            }
        }
        return pointer;
    }

    /** Deletes the chunks of older snapshots. Those of a later position stay, since a peer may be uploading them. */
    private void deleteChunksBefore(Pointer latest) {
        for (String name : znodes.children(snapshot, null)) {
            if (!name.startsWith(latest.name())
                    && Long.parseLong(name.substring(0, name.indexOf('_'))) <= latest.position()) {
                znodes.commit(znodes.delete(snapshot + "/" + name));
            }
        }
    }

    private void trimBelow(long end) {
        for (Optional<ZnodeStore.Znode> node = znodes.read(log); node.isPresent(); node = znodes.read(log)) {
            long start = START.read(node.get().data());
            long next = Math.min(end, start + DELETES_AT_ONCE);
            List<Op> operations = new ArrayList<>(List.of(znodes.update(log, START.write(next), node.get())));
            LongStream.range(start, next).forEach(position -> operations.add(znodes.delete(entry(position))));
            if (next <= start || !znodes.commit(operations.toArray(Op[]::new))) {
                return;
            }
        }
    }

    private String entry(long position) {
        return log + "/" + position;
    }

    private String chunk(Pointer pointer, int index) {
        return snapshot + "/" + pointer.name() + "_" + index;
    }
}
