package io.shardgate.cluster.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import org.apache.curator.framework.AuthInfo;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.api.ACLProvider;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Stat;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The ACLs of a cluster's znodes. With a password only its holders have access, and without one everybody has. */
final class ZnodeAclProvider implements ACLProvider {
    /** The parent of all clusters. */
    static final String COMMON_ROOT = "/shardgate";

    private static final Logger LOG = LoggerFactory.getLogger(ZnodeAclProvider.class);
    private static final String USER = "shardgate";
    private static final int CHANGES_AT_ONCE = 500;

    private final String password;

    ZnodeAclProvider(String password) {
        this.password = password;
    }

    List<AuthInfo> authorization() {
        return password.isEmpty()
                ? List.of()
                : List.of(new AuthInfo("digest", (USER + ":" + password).getBytes(UTF_8)));
    }

    @Override
    public List<ACL> getDefaultAcl() {
        return password.isEmpty() ? ZooDefs.Ids.OPEN_ACL_UNSAFE : ZooDefs.Ids.CREATOR_ALL_ACL;
    }

    /**
     * The common root stays open, because other clusters may have other passwords. That gives no access to its
     * children.
     */
    @Override
    public List<ACL> getAclForPath(String path) {
        return path.equals(COMMON_ROOT) ? ZooDefs.Ids.OPEN_ACL_UNSAFE : getDefaultAcl();
    }

    /**
     * Restricts the znodes that were created before there was a password. The cluster's root is restricted last, so its
     * ACL tells whether the work is complete.
     */
    void protect(CuratorFramework curator, String root) {
        if (password.isEmpty() || !curator.getZookeeperClient().isConnected()) {
            return;
        }
        try {
            ZooKeeper zooKeeper = curator.getZookeeperClient().getZooKeeper();
            if (zooKeeper.exists(root, false) != null
                    && zooKeeper.getACL(root, new Stat()).equals(ZooDefs.Ids.OPEN_ACL_UNSAFE)) {
                restrictDescendants(zooKeeper, root, "");
                zooKeeper.setACL(root, getDefaultAcl(), -1);
            }
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
        } catch (Exception failure) {
            LOG.warn(
                    "The ACLs under {} were not checked, and will be on the next connection: {}",
                    root,
                    failure.getMessage());
        }
    }

    /** Restricts each znode before its children, so that nobody can add an open child that the walk would miss. */
    private void restrictDescendants(ZooKeeper zooKeeper, String root, String parent)
            throws KeeperException, InterruptedException {
        for (String child : zooKeeper.getChildren(root + parent, false)) {
            String path = parent + "/" + child;
            try {
                zooKeeper.setACL(root + path, getDefaultAcl(), -1);
                if (ShardLogLayout.isLog(path)) {
                    restrictEntries(zooKeeper, root + path);
                } else {
                    restrictDescendants(zooKeeper, root, path);
                }
            } catch (KeeperException.NoNodeException deleted) {
                // Its owner removed it meanwhile.
            }
        }
    }

    /** Restricts a log's entries. The log's znode is already restricted, so later entries are created with the ACL. */
    private void restrictEntries(ZooKeeper zooKeeper, String log) throws KeeperException, InterruptedException {
        Stat stat = new Stat();
        long start = ShardLogLayout.START.read(zooKeeper.getData(log, false, stat));
        long end = start + stat.getNumChildren();
        for (long from = start; from < end; from += CHANGES_AT_ONCE) {
            // A transaction cannot change an ACL. Requests that are sent together still share ZooKeeper's fsync.
            int count = (int) Math.min(CHANGES_AT_ONCE, end - from);
            BlockingQueue<Integer> results = new ArrayBlockingQueue<>(count);
            for (int i = 0; i < count; i++) {
                zooKeeper.setACL(
                        log + "/" + (from + i),
                        getDefaultAcl(),
                        -1,
                        (code, path, context, changed) -> results.add(code),
                        null);
            }
            for (int i = 0; i < count; i++) {
                KeeperException.Code code = KeeperException.Code.get(results.take());
                // An entry that is missing has been trimmed meanwhile.
                if (code != KeeperException.Code.OK && code != KeeperException.Code.NONODE) {
                    throw KeeperException.create(code, log);
                }
            }
        }
    }
}
