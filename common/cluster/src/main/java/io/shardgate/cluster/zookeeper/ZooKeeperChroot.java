package io.shardgate.cluster.zookeeper;

import io.shardgate.error.ErrorCode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ConnectStringParser;
import org.jspecify.annotations.Nullable;

/**
 * The path that may end ZooKeeper's address. A client connects whether or not it exists, and then finds nothing and can
 * create nothing. It is not created here, since a misspelt one would then found a second cluster.
 */
final class ZooKeeperChroot {
    private final String address;
    private final @Nullable String path;

    private volatile long foundInSession;

    /** Refuses an address that cannot be parsed, which Curator would try for ever. */
    ZooKeeperChroot(String address) {
        this.address = address;
        try {
            path = new ConnectStringParser(address).getChrootPath();
        } catch (IllegalArgumentException malformed) {
            throw ErrorCode.BAD_ARGUMENTS.exception("shardgate.zookeeper.connect is " + address
                    + ", and must be HOST:PORT[,HOST:PORT][/CHROOT]: " + malformed.getMessage());
        }
    }

    /** Asks once in each session, since a ZooKeeper that has lost its data has lost its sessions too. */
    void checkExists(ZooKeeper zooKeeper) throws KeeperException, InterruptedException {
        if (path == null || foundInSession == zooKeeper.getSessionId()) {
            return;
        }
        try {
            if (zooKeeper.exists("/", false) == null) {
                throw ErrorCode.KEEPER_EXCEPTION.exception("ZooKeeper at " + address + " answers, but its chroot "
                        + path + " does not exist. Create that node, or correct shardgate.zookeeper.connect");
            }
        } catch (KeeperException.NoAuthException unreadable) {
            // So it exists, and only the nodes below it need to be open to this process.
        }
        foundInSession = zooKeeper.getSessionId();
    }
}
