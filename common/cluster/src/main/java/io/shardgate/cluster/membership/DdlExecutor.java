package io.shardgate.cluster.membership;

import io.shardgate.cluster.zookeeper.CuratorZnodeStore;
import io.shardgate.cluster.zookeeper.ZnodeStore;
import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.schema.EncodedSchema;
import io.shardgate.schema.Schema;
import io.shardgate.schema.SchemaCodec;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Applies DDL to the whole cluster: it stores the new schema in ZooKeeper and waits for every live member to apply it.
 */
public final class DdlExecutor {
    private static final Logger LOG = LoggerFactory.getLogger(DdlExecutor.class);
    private static final Duration MEMBER_TIMEOUT = Duration.ofSeconds(60);

    private final ClusterMembership membership;
    private final ClusterMetadataStore store;

    public DdlExecutor(ClusterMembership membership, ZnodeStore znodes) {
        this.membership = membership;
        store = new ClusterMetadataStore(znodes);
    }

    /** Stores the changed schema, and returns once every live member has applied it. */
    public void apply(UnaryOperator<Schema> change) {
        Schema after = store(change);
        membership.schemaAtLeast(after.version());
        Deadline deadline = Deadline.after(MEMBER_TIMEOUT);
        for (UUID folder : store.liveFolders(null)) {
            awaitMember(folder, after.version(), deadline);
        }
    }

    /** Stores the changed schema, and waits for no member. */
    Schema store(UnaryOperator<Schema> change) {
        Schema after = null;
        while (after == null) {
            after = attempt(change);
        }
        return after;
    }

    /**
     * Runs a statement that puts a {@link TypeCheck} on a table, and gives it the name of the check's owner. If the
     * check is still there afterwards, it is ended as soon as ZooKeeper can be reached.
     */
    public void whileOwningCheckOf(UUID table, Consumer<UUID> statement) {
        UUID owner = membership.typeChecks().claim(table);
        try {
            statement.accept(owner);
        } finally {
            membership.typeChecks().release(table);
            membership.requestRefresh();
        }
    }

    /** Tries to store the change. Returns the resulting schema, or null if another change was stored first. */
    private @Nullable Schema attempt(UnaryOperator<Schema> change) {
        Optional<ZnodeStore.Znode> node = membership.refresh();
        EncodedSchema current = node.map(stored -> membership.encodedSchema().decode(stored.data()))
                .orElseGet(() -> EncodedSchema.of(Schema.INITIAL));
        Schema before = current.schema();
        Schema after = change.apply(before);
        if (after.version() == before.version()) {
            return before;
        }
        after = after.withHistory(after.history().dated(membership.now()));
        int dropped = after.history().dropped().size();
        byte[] encoded = current.encode(after, CuratorZnodeStore.MAX_DATA_BYTES);
        // Dropped tables give way early, so that they never keep a statement from being stored.
        while (encoded.length > CuratorZnodeStore.MAX_DATA_BYTES
                && !after.history().dropped().isEmpty()) {
            after = after.withHistory(after.history().withoutOldestDropped(dropped / 10 + 1));
            encoded = SchemaCodec.encode(after);
        }
        if (encoded.length > CuratorZnodeStore.MAX_DATA_BYTES) {
            throw ErrorCode.LIMIT_EXCEEDED.exception("The schema would not fit in ZooKeeper's 1 MB, even compressed");
        }
        // Decode it as a test, because no process could follow the cluster past a schema that it cannot read.
        current.decode(encoded);
        if (after.history().dropped().size() < dropped) {
            LOG.warn(
                    "The schema is full, so the {} tables that were dropped first can no longer be undropped",
                    dropped - after.history().dropped().size());
        }
        try {
            return store.replaceSchema(encoded, node) ? after : null;
        } catch (ShardgateException inDoubt) {
            throw inDoubt.withMessage(inDoubt.message() + ". The statement may or may not have been applied");
        }
    }

    private void awaitMember(UUID folder, long version, Deadline deadline) {
        while (true) {
            CompletableFuture<Boolean> changed = new CompletableFuture<>();
            ClusterMetadataStore.LiveMember live =
                    store.liveMember(folder, null).orElse(null);
            if (live == null || live.schemaVersion() >= version) {
                return;
            }
            // Only this second read sets a watch, so that none is left on a znode that is not about to change.
            if (store.liveMember(folder, event -> changed.complete(true)).equals(Optional.of(live))
                    && deadline.await(changed).isEmpty()) {
                throw ErrorCode.TIMEOUT_EXCEEDED.exception("The statement is stored, but " + live.member()
                        + " has not applied it within " + MEMBER_TIMEOUT.toSeconds() + " s");
            }
        }
    }
}
