package io.shardgate.e2e.security;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.data.Stat;
import org.apache.zookeeper.server.ZKDatabase;

final class ZooKeeperAcls {
    private ZooKeeperAcls() {}

    /** For a node and all below it, the schemes of those who have rights to it. */
    static Map<String, List<String>> schemesBelow(ZKDatabase database, String path) {
        Map<String, List<String>> schemes = new TreeMap<>();
        try {
            schemes.put(
                    path,
                    database.getACL(path, new Stat()).stream()
                            .map(acl -> acl.getId().getScheme())
                            .toList());
            database.getChildren(path, null, null)
                    .forEach(child -> schemes.putAll(schemesBelow(database, path + "/" + child)));
        } catch (KeeperException.NoNodeException deleted) {
            schemes.remove(path);
        }
        return schemes;
    }
}
