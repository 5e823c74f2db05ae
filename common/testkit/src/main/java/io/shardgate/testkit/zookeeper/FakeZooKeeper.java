package io.shardgate.testkit.zookeeper;

import io.shardgate.cluster.zookeeper.ZnodeStore;
import io.shardgate.testkit.runtime.FakeWallClock;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.data.Stat;
import org.apache.zookeeper.proto.CreateRequest;
import org.apache.zookeeper.proto.SetDataRequest;

/** ZooKeeper's data, with its rules for a {@code multi}, ephemeral nodes and watches. */
public final class FakeZooKeeper {
    private final FakeWallClock clock;
    private final NavigableMap<String, ZnodeStore.Znode> nodes = new TreeMap<>();
    private final Map<String, Set<Watcher>> watchers = new HashMap<>();
    private final Set<Long> sessions = new HashSet<>();
    private long zxid;

    public FakeZooKeeper(FakeWallClock clock) {
        this.clock = clock;
        nodes.put("", node(new byte[0], 0, 0, 0));
    }

    public FakeWallClock clock() {
        return clock;
    }

    long openSession() {
        sessions.add(++zxid);
        return zxid;
    }

    void expire(long session) {
        List<Op> deletions = nodes.entrySet().stream()
                .filter(node -> node.getValue().stat().getEphemeralOwner() == session)
                .map(node -> Op.delete(node.getKey(), -1))
                .toList();
        commit(session, deletions);
        sessions.remove(session);
    }

    boolean isOpen(long session) {
        return sessions.contains(session);
    }

    Optional<ZnodeStore.Znode> read(String path) {
        return Optional.ofNullable(nodes.get(path));
    }

    List<String> children(String path) {
        return nodes.subMap(path + "/", path + "0").keySet().stream()
                .map(below -> below.substring(path.length() + 1))
                .filter(name -> !name.contains("/"))
                .toList();
    }

    /** The watcher hears once of a change to the node or to its list of children. */
    void watch(String path, Watcher watcher) {
        watchers.computeIfAbsent(path, absent -> new LinkedHashSet<>()).add(watcher);
    }

    boolean commit(long session, List<Op> operations) {
        Map<String, ZnodeStore.Znode> before = new LinkedHashMap<>();
        zxid++;
        for (Op operation : operations) {
            String path = operation.getPath();
            if (operation.getType() != ZooDefs.OpCode.check && !before.containsKey(path)) {
                before.put(path, nodes.get(path));
            }
            if (!isOpen(session) || !apply(operation, session)) {
                before.forEach((changed, old) -> nodes.compute(changed, (same, node) -> old));
                return false;
            }
        }
        before.keySet().forEach(this::notifyOf);
        operations.stream()
                .filter(operation ->
                        operation.getType() == ZooDefs.OpCode.create || operation.getType() == ZooDefs.OpCode.delete)
                .forEach(operation -> notifyOf(parentOf(operation.getPath())));
        return true;
    }

    private boolean apply(Op operation, long session) {
        String path = operation.getPath();
        ZnodeStore.Znode node = nodes.get(path);
        if (operation.toRequestRecord() instanceof CreateRequest create) {
            long owner = create.getFlags() == CreateMode.EPHEMERAL.toFlag() ? session : 0;
            return nodes.containsKey(parentOf(path))
                    && nodes.putIfAbsent(path, node(create.getData(), 0, owner, zxid)) == null;
        }
        if (node != null && operation.toRequestRecord() instanceof SetDataRequest update) {
            nodes.put(
                    path,
                    node(update.getData(), update.getVersion() + 1, node.stat().getEphemeralOwner(), zxid));
            return update.getVersion() == node.stat().getVersion();
        }
        if (operation.getType() == ZooDefs.OpCode.delete) {
            nodes.remove(path);
        }
        return node != null;
    }

    private void notifyOf(String path) {
        Objects.requireNonNullElse(watchers.remove(path), Set.<Watcher>of()).forEach(watcher -> watcher.process(null));
    }

    private static String parentOf(String path) {
        return path.substring(0, path.lastIndexOf('/'));
    }

    private ZnodeStore.Znode node(byte[] data, int version, long owner, long changed) {
        Stat stat = new Stat();
        stat.setVersion(version);
        stat.setEphemeralOwner(owner);
        stat.setMzxid(changed);
        stat.setMtime(clock.millis());
        return new ZnodeStore.Znode(data, stat);
    }
}
