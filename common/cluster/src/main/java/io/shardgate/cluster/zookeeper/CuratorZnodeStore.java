package io.shardgate.cluster.zookeeper;

import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.io.FileNameEscaper;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.recipes.leader.LeaderLatch;
import org.apache.curator.retry.RetryNTimes;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ZKClientConfig;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;

/** A {@link ZnodeStore} on a real ZooKeeper, reached through Curator. */
public final class CuratorZnodeStore implements ZnodeStore, AutoCloseable {
    /** ZooKeeper's limit on a request is 1 MB. */
    public static final int MAX_DATA_BYTES = 1_000_000;

    private final CuratorFramework curator;
    private final String address;
    private final String root;
    private final ZnodeAclProvider acls;
    private final ZooKeeperChroot chroot;
    private final @Nullable ZooKeeperTls tls;

    @FunctionalInterface
    private interface Operation<T> {
        T run(ZooKeeper zooKeeper) throws KeeperException, InterruptedException;
    }

    public CuratorZnodeStore(String address, Duration sessionTimeout, String password, String cluster) {
        this(address, sessionTimeout, password, null, List.of(cluster));
    }

    /**
     * @param tls null for plain connections
     * @param rootName its parts are joined with dots, which no escaped name has, so different lists never share a root
     */
    public CuratorZnodeStore(
            String address,
            Duration sessionTimeout,
            String password,
            @Nullable ZooKeeperTls tls,
            List<String> rootName) {
        this.tls = tls;
        this.address = address;
        chroot = new ZooKeeperChroot(address);
        acls = new ZnodeAclProvider(password);
        root = ZnodeAclProvider.COMMON_ROOT + "/"
                + rootName.stream().map(FileNameEscaper::escape).collect(Collectors.joining("."));
        int timeoutMillis = Math.toIntExact(sessionTimeout.toMillis());
        curator = CuratorFrameworkFactory.builder()
                .connectString(address)
                .sessionTimeoutMs(timeoutMillis)
                .connectionTimeoutMs(timeoutMillis)
                .retryPolicy(new RetryNTimes(0, 0))
                .zkClientConfig(tls == null ? new ZKClientConfig() : tls.clientConfig())
                .ensembleTracker(false)
                .authorization(acls.authorization())
                .aclProvider(acls)
                .build();
        onConnectionChange(() -> acls.protect(curator, root));
        curator.start();
    }

    public static String pathOfShard(int shard) {
        return "/shards/" + shard;
    }

    /** Creates this replica's candidate for the election of its shard's leader. The caller starts it. */
    public LeaderLatch election(int shard, String replica) {
        return new LeaderLatch(curator, root + "/leaders/" + shard, replica);
    }

    @Override
    public boolean isConnected() {
        return curator.getZookeeperClient().isConnected();
    }

    @Override
    public void onConnectionChange(Runnable listener) {
        curator.getConnectionStateListenable().addListener((client, state) -> listener.run());
    }

    @Override
    public long sessionId() {
        return call(ZooKeeper::getSessionId);
    }

    @Override
    public void sync() {
        call(zooKeeper -> {
            // A session's requests are served in order, so there is no need to wait for the answer.
            zooKeeper.sync(root, (code, path, context) -> {}, null);
            return true;
        });
    }

    @Override
    public Optional<Znode> read(String path) {
        return call(zooKeeper -> read(zooKeeper, path, null));
    }

    @Override
    public Optional<Znode> watch(String path, @Nullable Watcher watcher) {
        return call(zooKeeper -> {
            Optional<Znode> node = read(zooKeeper, path, watcher);
            return node.isPresent() || zooKeeper.exists(root + path, watcher) == null
                    ? node
                    : read(zooKeeper, path, watcher);
        });
    }

    @Override
    public boolean exists(String path, @Nullable Watcher watcher) {
        return call(zooKeeper -> zooKeeper.exists(root + path, watcher) != null);
    }

    @Override
    public List<String> children(String path, @Nullable Watcher watcher) {
        return call(zooKeeper -> {
            try {
                return zooKeeper.getChildren(root + path, watcher);
            } catch (KeeperException.NoNodeException absent) {
                return List.of();
            }
        });
    }

    @Override
    public void ensurePath(String path) {
        String full = root + path + "/";
        for (int end = full.indexOf('/', 1); end > 0; end = full.indexOf('/', end + 1)) {
            String ancestor = full.substring(0, end);
            if (call(zooKeeper -> zooKeeper.exists(ancestor, false) == null)) {
                commit(Op.create(ancestor, new byte[0], acls.getAclForPath(ancestor), CreateMode.PERSISTENT));
            }
        }
    }

    @Override
    public Op create(String path, byte[] data) {
        return Op.create(root + path, data, acls.getDefaultAcl(), CreateMode.PERSISTENT);
    }

    @Override
    public Op createEphemeral(String path, byte[] data) {
        return Op.create(root + path, data, acls.getDefaultAcl(), CreateMode.EPHEMERAL);
    }

    @Override
    public Op update(String path, byte[] data, Znode expected) {
        return Op.setData(root + path, data, expected.stat().getVersion());
    }

    @Override
    public Op checkExists(String path) {
        return Op.check(root + path, -1);
    }

    @Override
    public Op delete(String path) {
        return Op.delete(root + path, -1);
    }

    @Override
    public boolean commit(Op... operations) {
        return call(zooKeeper -> {
            try {
                zooKeeper.multi(List.of(operations));
                return true;
            } catch (KeeperException.NodeExistsException
                    | KeeperException.NoNodeException
                    | KeeperException.BadVersionException raced) {
                return false;
            }
        });
    }

    @Override
    public ShardgateException unreachable() {
        return ErrorCode.KEEPER_EXCEPTION.exception("ZooKeeper at " + address + " cannot be reached"
                + (tls == null ? "" : " over TLS. " + tls.diagnosis()));
    }

    @Override
    public void close() {
        curator.close();
    }

    private Optional<Znode> read(ZooKeeper zooKeeper, String path, @Nullable Watcher watcher)
            throws KeeperException, InterruptedException {
        try {
            Stat stat = new Stat();
            return Optional.of(new Znode(zooKeeper.getData(root + path, watcher, stat), stat));
        } catch (KeeperException.NoNodeException absent) {
            return Optional.empty();
        }
    }

    private <T> T call(Operation<T> operation) {
        if (!isConnected()) {
            throw unreachable();
        }
        try {
            ZooKeeper zooKeeper = curator.getZookeeperClient().getZooKeeper();
            chroot.checkExists(zooKeeper);
            return operation.run(zooKeeper);
        } catch (ShardgateException explained) {
            throw explained;
        } catch (InterruptedException interrupt) {
            throw Deadline.interrupted(interrupt);
        } catch (KeeperException.NoAuthException refused) {
            throw ErrorCode.KEEPER_EXCEPTION.exception(
                    "ZooKeeper at " + address + " refuses this process. Check shardgate.zookeeper.password", refused);
        } catch (Exception failure) {
            throw ErrorCode.KEEPER_EXCEPTION.exception(
                    "ZooKeeper at " + address + " failed: " + failure.getMessage(), failure);
        }
    }
}
