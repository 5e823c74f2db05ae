package io.shardgate.gateway.clickhouse.dedup.claims;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.cluster.zookeeper.ZnodeStore;
import io.shardgate.concurrent.Deadline;
import java.time.Duration;
import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * How far each gateway has read one log. Each has a znode with {@code version:1 log:16 position millis}, which stays
 * while the gateway is down. A position that is out of date only keeps entries longer.
 */
final class LogFollowers {
    private static final int VERSION = 1;
    private static final Duration REPORT_PERIOD = Duration.ofMinutes(1);

    private final ZnodeStore zooKeeper;
    private final String path;
    private final Duration maxSilence;
    private @Nullable Deadline nextReport;
    private long slowest;

    LogFollowers(ZnodeStore zooKeeper, String path, Duration maxSilence) {
        this.zooKeeper = zooKeeper;
        this.path = path;
        this.maxSilence = maxSilence;
    }

    /** Reports this gateway's position now and then, and returns the number below which all have read the log. */
    long slowest(UUID gateway, ClaimLog.Position read, Instant now) {
        if (nextReport == null || nextReport.hasPassed()) {
            report(gateway, read, now);
            slowest = readSlowest(read, now);
            nextReport = Deadline.after(REPORT_PERIOD);
        }
        return slowest;
    }

    private void report(UUID gateway, ClaimLog.Position read, Instant now) {
        ByteWriter out = new ByteWriter();
        out.writeByte(VERSION);
        out.writeUuid(read.log());
        out.writeVarUInt(read.number());
        out.writeVarUInt(now.toEpochMilli());
        String own = path + "/" + gateway;
        if (!zooKeeper.exists(path, null)) {
            // Unlike ensurePath, this cannot create the log's own znode without its bounds.
            zooKeeper.commit(zooKeeper.create(path, new byte[0]));
        }
        zooKeeper.put(own, out.toBytes(), zooKeeper.read(own));
    }

    private long readSlowest(ClaimLog.Position own, Instant now) {
        long lowest = own.number();
        for (String name : zooKeeper.children(path, null)) {
            ZnodeStore.Znode follower = zooKeeper.read(path + "/" + name).orElse(null);
            if (follower == null) {
                continue;
            }
            ByteReader in = new ByteReader("A gateway's position in the log of block IDs", follower.data());
            in.readVersion(VERSION);
            ClaimLog.Position position = new ClaimLog.Position(in.readUuid(), in.readVarUInt());
            if (Instant.ofEpochMilli(in.readVarUInt()).isBefore(now.minus(maxSilence))) {
                zooKeeper.commit(zooKeeper.delete(path + "/" + name));
            } else {
                lowest = Math.min(lowest, position.log().equals(own.log()) ? position.number() : 0);
            }
        }
        return lowest;
    }
}
