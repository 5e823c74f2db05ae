package io.shardgate.node.ingest;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ShardgateException;
import io.shardgate.insert.FilledBlock;
import io.shardgate.insert.Insert;
import io.shardgate.node.dedup.DedupResult;
import io.shardgate.node.dedup.TableDeduplicator;
import io.shardgate.node.store.NodeStores;
import io.shardgate.node.store.TableStore;
import io.shardgate.rowhash.Hash128;
import io.shardgate.schema.DedupWindowLimits;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.alter.FormerTables;
import io.shardgate.schema.column.ColumnRevision;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Recognises the retry of a direct insert whose first try came before a change of its table's columns. Such a block is
 * identified by the values that it stored, which a dropped column or another default changes. So for as long as a retry
 * may take, the IDs that the block would have had before are looked up too. They are never recorded.
 */
final class EarlierTries {
    /** Each earlier version of a table costs an insert another sort and another hash. */
    private static final int MAX_REVISIONS = 8;

    private final NodeStores stores;

    /** The tables' earlier versions. The time counts from the first insert that this process sees after a revision. */
    private final Cache<Revision, Former> formerTables =
            Caffeine.newBuilder().maximumSize(10_000).executor(Runnable::run).build();

    private record Revision(UUID table, long until) {}

    private record Former(LocalTable table, Deadline end) {}

    /**
     * @param isStored whether the table has every partition of the block under its earlier IDs
     * @param token the latest earlier token. The targets of the table's views know the block by that.
     */
    record Finding(boolean isStored, @Nullable Hash128 token) {}

    EarlierTries(NodeStores stores) {
        this.stores = stores;
    }

    Finding find(FilledBlock block, Insert insert) {
        LocalTable table = insert.localTable();
        List<ColumnRevision> revisions = insert.table().id().equals(table.id())
                ? table.columns().history().revisions()
                : List.of();
        Hash128 token = null;
        for (ColumnRevision revision :
                revisions.subList(Math.max(0, revisions.size() - MAX_REVISIONS), revisions.size())) {
            Former former = formerTables.get(
                    new Revision(table.id(), revision.until()),
                    key -> new Former(
                            (LocalTable) FormerTables.at(revision.until() - 1, table),
                            Deadline.after(DedupWindowLimits.RETRY_TIME)));
            TableWrite write = former.end().hasPassed()
                    ? null
                    : writeTo(former.table(), block, insert).orElse(null);
            if (write != null) {
                if (isStored(write, table, insert.schema())) {
                    return new Finding(true, null);
                }
                token = write.token();
            }
        }
        return new Finding(false, token);
    }

    private static Optional<TableWrite> writeTo(LocalTable former, FilledBlock block, Insert insert) {
        try {
            return block.asLocalInsertInto(former, insert)
                    .map(piece -> TableWrite.of(insert.schema(), former, piece, insert.settings()));
        } catch (ShardgateException refusal) {
            if (refusal.isTransient()) {
                throw refusal;
            }
            return Optional.empty();
        }
    }

    /** A block is committed whole, so an earlier try has left all its IDs or none. */
    private boolean isStored(TableWrite write, LocalTable table, Schema schema) {
        if (!table.deduplicatesContent(table.windowFor(write.settings()))) {
            return false;
        }
        TableStore store = stores.of(table, schema);
        store.checkWritable();
        store.catchUp();
        return store.stateMachine().read(state -> {
            TableDeduplicator windows = new TableDeduplicator(
                    table, state, store.stateMachine().blockIdIndex(), schema.version(), store.expiryTime());
            return write.partitions().stream()
                    .allMatch(rows -> windows.find(requireNonNull(rows.lookup())) == DedupResult.DUPLICATE);
        });
    }
}
