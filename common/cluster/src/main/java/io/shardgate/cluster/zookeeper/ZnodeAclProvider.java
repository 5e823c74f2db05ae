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

/** Who may touch a cluster's nodes in ZooKeeper: whoever has its password, or anyone if it has none. */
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

    /** Other clusters may have other passwords. Rights over a parent give none over a child's data or children. */
    @Override
    public List<ACL> getAclForPath(String path) {
        return path.equals(COMMON_ROOT) ? ZooDefs.Ids.OPEN_ACL_UNSAFE : getDefaultAcl();
    }

    /** Closes the nodes that were made before there was a password. The root goes last, so it tells whether all are. */
    void protect(CuratorFramework curator, String root) {
        if (password.isEmpty() || !curator.getZookeeperClient().isConnected()) {
            return;
        }
        try {
            ZooKeeper zooKeeper = curator.getZookeeperClient().getZooKeeper();
            if (zooKeeper.exists(root, false) != null
                    && zooKeeper.getACL(root, new Stat()).equals(ZooDefs.Ids.OPEN_ACL_UNSAFE)) {
                closeBelow(zooKeeper, root, "");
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

    /** Each before its children, so that nobody adds an open one behind the walk. */
    private void closeBelow(ZooKeeper zooKeeper, String root, String parent)
            throws KeeperException, InterruptedException {
        for (String child : zooKeeper.getChildren(root + parent, false)) {
            String path = parent + "/" + child;
            try {
                zooKeeper.setACL(root + path, getDefaultAcl(), -1);
                if (ShardLogLayout.isLog(path)) {
                    closeEntries(zooKeeper, root + path);
                } else {
                    closeBelow(zooKeeper, root, path);
                }
            } catch (KeeperException.NoNodeException deleted) {
                // Its owner removed it meanwhile.
            }
        }
    }

    /** The log's own node is closed already, so any entry that comes after this read is born closed. */
    private void closeEntries(ZooKeeper zooKeeper, String log) throws KeeperException, InterruptedException {
        Stat stat = new Stat();
        long start = ShardLogLayout.START.read(zooKeeper.getData(log, false, stat));
        long end = start + stat.getNumChildren();
        for (long from = start; from < end; from += CHANGES_AT_ONCE) {
            // A transaction cannot change an ACL. Requests that are sent together still share ZooKeeper's fsync.
            int count = (int) Math.min(CHANGES_AT_ONCE, end - from);
            BlockingQueue<Integer> answers = new ArrayBlockingQueue<>(count);
            for (int i = 0; i < count; i++) {
                zooKeeper.setACL(
                        log + "/" + (from + i),
                        getDefaultAcl(),
                        -1,
                        (code, path, context, changed) -> answers.add(code),
                        null);
            }
            for (int i = 0; i < count; i++) {
                KeeperException.Code code = KeeperException.Code.get(answers.take());
                // An entry that is missing has been trimmed meanwhile.
                if (code != KeeperException.Code.OK && code != KeeperException.Code.NONODE) {
                    throw KeeperException.create(code, log);
                }
            }
        }
    }
}
