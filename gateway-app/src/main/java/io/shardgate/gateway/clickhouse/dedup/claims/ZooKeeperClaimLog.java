package io.shardgate.gateway.clickhouse.dedup.claims;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.cluster.zookeeper.ZnodeStore;
import io.shardgate.concurrent.TimeAndRandom;
import io.shardgate.error.ErrorCode;
import io.shardgate.schema.DedupWindowLimits;
import io.shardgate.sql.ast.TableName;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.LongStream;
import org.apache.zookeeper.Op;
import org.jspecify.annotations.Nullable;

/**
 * A table's claims in ZooKeeper. Each entry is a child of the table's znode, named by its number. The table's znode
 * holds the log's bounds, and every change updates it at the version that was read, which puts all changes in one order.
 *
 * <p>The log keeps its last hour and its last entries for a gateway that joins, and up to 7 days for one that is down.
 * Its size limit overrides both.
 */
final class ZooKeeperClaimLog implements ClaimLog {
    private static final String ROOT = "/block-ids";

    /** About what ZooKeeper's heap needs for a znode besides its data. */
    private static final int ZNODE_BYTES = 400;

    private static final int MAX_TRIMMED_AT_ONCE = 200;

    /** A batch makes two entries, so these have at least the IDs of a default window. */
    private static final long MIN_ENTRIES = 2 * DedupWindowLimits.DEFAULT.blocks();

    private static final Duration MAX_AGE = Duration.ofSeconds(DedupWindowLimits.DEFAULT.seconds());

    private final ZnodeStore zooKeeper;
    private final String path;
    private final long maxBytes;
    private final LogFollowers followers;
    private @Nullable Head head;

    /**
     * The log has the entries {@code [first, end)}.
     *
     * @param trimmedUntil the time of the latest entry that has been removed
     */
    private record Bounds(UUID log, long first, long end, long bytes, Instant trimmedUntil) {
        private static final int VERSION = 1;

        byte[] toBytes() {
            ByteWriter out = new ByteWriter();
            out.writeByte(VERSION);
            out.writeUuid(log);
            LongStream.of(first, end, bytes, trimmedUntil.toEpochMilli()).forEach(out::writeVarUInt);
            return out.toBytes();
        }

        static Bounds of(byte[] data) {
            ByteReader in = new ByteReader("The log of block IDs", data);
            in.readVersion(VERSION);
            return new Bounds(
                    in.readUuid(),
                    in.readVarUInt(),
                    in.readVarUInt(),
                    in.readVarUInt(),
                    Instant.ofEpochMilli(in.readVarUInt()));
        }
    }

    private record Head(ZnodeStore.Znode znode, Bounds bounds) {}

    ZooKeeperClaimLog(ZnodeStore zooKeeper, TableName table, long maxBytes) {
        this.zooKeeper = zooKeeper;
        this.maxBytes = maxBytes;
        path = ROOT + "/" + URLEncoder.encode(table.database(), UTF_8) + ":" + URLEncoder.encode(table.table(), UTF_8);
        followers = new LogFollowers(zooKeeper, path + "/followers", MAX_AGE);
    }

    /** The tables that have a log. */
    static List<TableName> tablesIn(ZnodeStore zooKeeper) {
        return zooKeeper.children(ROOT, null).stream()
                .map(name -> name.split(":", -1))
                .filter(words -> words.length == 2)
                .map(words -> new TableName(URLDecoder.decode(words[0], UTF_8), URLDecoder.decode(words[1], UTF_8)))
                .toList();
    }

    @Override
    public void read(Position from, Reader reader) {
        if (head == null) {
            // A new session may have reached a server that has not yet got the entries which this gateway knows.
            zooKeeper.sync();
        }
        Position next = from;
        Bounds bounds = readHead().bounds();
        while (true) {
            if (!next.log().equals(bounds.log()) || next.number() < bounds.first() || next.number() > bounds.end()) {
                next = new Position(bounds.log(), bounds.first());
                reader.onJump(next, bounds.trimmedUntil());
            }
            if (next.number() == bounds.end()) {
                return;
            }
            ZnodeStore.Znode entry = zooKeeper.read(pathOf(next.number())).orElse(null);
            if (entry == null) {
                bounds = boundsAfterMissing(next);
            } else {
                reader.onEntry(next, entry.data());
                next = next.next();
            }
        }
    }

    @Override
    public boolean append(Position at, byte[] entry) {
        Head seen = head;
        if (seen == null
                || !at.equals(new Position(seen.bounds().log(), seen.bounds().end()))) {
            return false;
        }
        Bounds old = seen.bounds();
        Bounds grown = new Bounds(
                old.log(), old.first(), old.end() + 1, old.bytes() + entry.length + ZNODE_BYTES, old.trimmedUntil());
        return zooKeeper.commit(
                zooKeeper.update(path, grown.toBytes(), seen.znode()), zooKeeper.create(pathOf(old.end()), entry));
    }

    @Override
    public void trim(UUID gateway, Position read, Instant now) {
        long readByAll = followers.slowest(gateway, read, now);
        while (trimSome(readByAll, now)) {
            // Each round removes entries, or finds that another gateway has changed the log.
        }
    }

    @Override
    public boolean isDurable() {
        return true;
    }

    /** Returns whether there may be more to remove. */
    private boolean trimSome(long readByAll, Instant now) {
        Bounds old = readHead().bounds();
        List<Op> changes = new ArrayList<>();
        long freed = 0;
        Instant until = old.trimmedUntil();
        for (long number = old.first(); number < old.end() && changes.size() < MAX_TRIMMED_AT_ONCE; number++) {
            byte[] entry =
                    zooKeeper.read(pathOf(number)).map(ZnodeStore.Znode::data).orElse(null);
            if (entry == null) {
                return false;
            }
            Instant time = ClaimLogEntry.of(entry).time();
            boolean isSpare = number < Math.min(readByAll, old.end() - MIN_ENTRIES)
                    && time.isBefore(now.minus(DedupWindowLimits.RETRY_TIME));
            if (!isSpare && old.bytes() - freed <= maxBytes && !time.isBefore(now.minus(MAX_AGE))) {
                break;
            }
            changes.add(zooKeeper.delete(pathOf(number)));
            freed += entry.length + ZNODE_BYTES;
            until = time.isAfter(until) ? time : until;
        }
        if (changes.isEmpty()) {
            return false;
        }
        // Others may have appended meanwhile. Reading the bounds again keeps a busy log from starving this.
        Head latest = readHead();
        Bounds current = latest.bounds();
        if (!current.log().equals(old.log()) || current.first() != old.first()) {
            return false;
        }
        Bounds trimmed =
                new Bounds(old.log(), old.first() + changes.size(), current.end(), current.bytes() - freed, until);
        changes.add(zooKeeper.update(path, trimmed.toBytes(), latest.znode()));
        zooKeeper.commit(changes.toArray(Op[]::new));
        return true;
    }

    /** An entry can be missing only because another gateway has just trimmed it. */
    private Bounds boundsAfterMissing(Position missing) {
        Bounds bounds = readHead().bounds();
        if (bounds.log().equals(missing.log()) && bounds.first() <= missing.number()) {
            throw ErrorCode.KEEPER_EXCEPTION.exception("ZooKeeper has lost " + pathOf(missing.number()) + ". Delete "
                    + path + " with its children, and the gateways begin a new log of block IDs");
        }
        return bounds;
    }

    private Head readHead() {
        Optional<ZnodeStore.Znode> znode = zooKeeper.read(path);
        while (znode.isEmpty()) {
            zooKeeper.ensurePath(ROOT);
            Bounds empty = new Bounds(TimeAndRandom.current().newId(), 0, 0, 0, Instant.EPOCH);
            zooKeeper.commit(zooKeeper.create(path, empty.toBytes()));
            znode = zooKeeper.read(path);
        }
        head = new Head(znode.get(), Bounds.of(znode.get().data()));
        return head;
    }

    private String pathOf(long number) {
        return path + "/" + number;
    }
}
