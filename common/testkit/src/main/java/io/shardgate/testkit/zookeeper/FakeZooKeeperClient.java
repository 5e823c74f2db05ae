package io.shardgate.testkit.zookeeper;

import io.shardgate.cluster.zookeeper.ZnodeStore;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.testkit.runtime.EventLoop;
import io.shardgate.testkit.runtime.FakeProcess;
import io.shardgate.testkit.runtime.Fault;
import io.shardgate.testkit.runtime.FaultInjector;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.ZooDefs;

/**
 * One process's connection to a {@link FakeZooKeeper}. It can drop, lose its session, or lose the answer to a write.
 */
public final class FakeZooKeeperClient implements ZnodeStore {
    private static final Duration OUTAGE = Duration.ofSeconds(3);

    private final FakeZooKeeper zooKeeper;
    private final EventLoop loop;
    private final FaultInjector faults;
    private final FakeProcess process;
    private final String name;
    private final List<Runnable> listeners = new ArrayList<>();
    private final Map<Watcher, Watcher> relays = new HashMap<>();
    private long session;
    private boolean isConnected = true;

    public FakeZooKeeperClient(
            FakeZooKeeper zooKeeper, EventLoop loop, FaultInjector faults, FakeProcess process, String name) {
        this.zooKeeper = zooKeeper;
        this.loop = loop;
        this.faults = faults;
        this.process = process;
        this.name = name;
        session = zooKeeper.openSession();
        process.onDeath(() -> loop.after(faults.upTo(OUTAGE), loop.outside(), () -> zooKeeper.expire(session)));
    }

    public void injectFault(double probability) {
        if (faults.injects(Fault.DISCONNECTION, probability, name)) {
            disconnect();
        } else if (faults.injects(Fault.SESSION_EXPIRY, probability, name)) {
            disconnect();
            zooKeeper.expire(session);
        }
    }

    @Override
    public boolean commit(Op... operations) {
        checkConnected();
        if (!faults.injects(Fault.UNANSWERED_COMMIT, 0.04, name)) {
            return zooKeeper.commit(session, List.of(operations));
        }
        long sentIn = session;
        Runnable arrival = () -> zooKeeper.commit(sentIn, List.of(operations));
        switch (faults.random().nextInt(3)) {
            case 0 -> arrival.run();
            case 1 -> loop.after(faults.upTo(OUTAGE), loop.outside(), arrival);
            default -> faults.record("and it never arrives");
        }
        if (faults.chance(0.5)) {
            disconnect();
        }
        throw unreachable();
    }

    @Override
    public Optional<Znode> watch(String path, Watcher watcher) {
        checkConnected();
        if (watcher != null) {
            zooKeeper.watch(
                    path,
                    relays.computeIfAbsent(
                            watcher, own -> event -> loop.after(Duration.ZERO, process, () -> own.process(event))));
        }
        return zooKeeper.read(path);
    }

    @Override
    public Optional<Znode> read(String path) {
        return watch(path, null);
    }

    @Override
    public boolean exists(String path, Watcher watcher) {
        return watch(path, watcher).isPresent();
    }

    @Override
    public List<String> children(String path, Watcher watcher) {
        return exists(path, watcher) ? zooKeeper.children(path) : List.of();
    }

    @Override
    public void ensurePath(String path) {
        if (!exists(path, null)) {
            ensurePath(path.substring(0, path.lastIndexOf('/')));
            commit(create(path, new byte[0]));
        }
    }

    @Override
    public void sync() {
        checkConnected();
    }

    @Override
    public boolean isConnected() {
        return isConnected;
    }

    @Override
    public void onConnectionChange(Runnable listener) {
        listeners.add(listener);
    }

    @Override
    public long sessionId() {
        return session;
    }

    @Override
    public Op create(String path, byte[] data) {
        return Op.create(path, data, ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.PERSISTENT);
    }

    @Override
    public Op createEphemeral(String path, byte[] data) {
        return Op.create(path, data, ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.EPHEMERAL);
    }

    @Override
    public Op update(String path, byte[] data, Znode expected) {
        return Op.setData(path, data, expected.stat().getVersion());
    }

    @Override
    public Op checkExists(String path) {
        return Op.check(path, -1);
    }

    @Override
    public Op delete(String path) {
        return Op.delete(path, -1);
    }

    @Override
    public ShardgateException unreachable() {
        return ErrorCode.KEEPER_EXCEPTION.exception("ZooKeeper cannot be reached");
    }

    private void checkConnected() {
        process.checkAlive();
        if (!isConnected) {
            throw unreachable();
        }
    }

    private void disconnect() {
        if (isConnected) {
            isConnected = false;
            listeners.forEach(Runnable::run);
            loop.after(faults.upTo(OUTAGE), process, () -> {
                session = zooKeeper.isOpen(session) ? session : zooKeeper.openSession();
                isConnected = true;
                listeners.forEach(Runnable::run);
            });
        }
    }
}
