package io.shardgate.cluster.zookeeper;

import io.shardgate.error.ErrorCode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ConnectStringParser;
import org.jspecify.annotations.Nullable;

/**
 * The optional chroot path at the end of ZooKeeper's connect string. A client connects even if that path does not
 * exist, and can then neither read nor create anything, so this class reports it. It does not create the path, because
 * a misspelt one would then start a second cluster.
 */
final class ZooKeeperChroot {
    private final String address;
    private final @Nullable String path;

    private volatile long foundInSession;

    /** Refuses a connect string that cannot be parsed, because Curator would retry it for ever. */
    ZooKeeperChroot(String address) {
        this.address = address;
        try {
            path = new ConnectStringParser(address).getChrootPath();
        } catch (IllegalArgumentException malformed) {
            throw ErrorCode.BAD_ARGUMENTS.exception("shardgate.zookeeper.connect is " + address
                    + ", and must be HOST:PORT[,HOST:PORT][/CHROOT]: " + malformed.getMessage());
        }
    }

    /** Checks once in each session. That is enough, because a ZooKeeper that loses its data also loses its sessions. */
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
            // The chroot exists. This process needs access only to the znodes below it.
        }
        foundInSession = zooKeeper.getSessionId();
    }
}
