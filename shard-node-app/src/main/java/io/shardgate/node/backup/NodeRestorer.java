package io.shardgate.node.backup;

import io.shardgate.backup.RestoreTarget;
import io.shardgate.backup.StoreRestore;
import io.shardgate.node.store.NodeStores;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;

/** Passes each request of a restore to the {@link StoreRestorer} of the log that it is for. */
public final class NodeRestorer implements RestoreTarget {
    private final StoreRestorer replicated;
    private final StoreRestorer nonReplicated;

    public NodeRestorer(NodeStores stores, Path scratch) {
        replicated = new StoreRestorer(stores.replicated(), scratch);
        nonReplicated = new StoreRestorer(stores.nonReplicated(), scratch);
    }

    @Override
    public StoreRestore remainderOf(StoreRestore restore) {
        return restorerOf(restore).remainderOf(restore);
    }

    @Override
    public void receive(InputStream upload, long bytes) throws IOException {
        StoreRestore head = StoreRestore.readHead(upload);
        restorerOf(head).receive(head, head.files().get(0), upload);
    }

    @Override
    public void complete(StoreRestore restore) {
        restorerOf(restore).complete(restore);
    }

    private StoreRestorer restorerOf(StoreRestore restore) {
        return restore.replicated() ? replicated : nonReplicated;
    }
}
