package io.shardgate.node.reweighting;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.node.dedup.DedupLookup;
import io.shardgate.node.dedup.DedupResult;
import io.shardgate.node.dedup.IndexedDedupWindow;
import io.shardgate.node.dedup.TableDeduplicator;
import io.shardgate.node.state.ReplicatedStateMachine;
import io.shardgate.node.state.StateChange;
import io.shardgate.node.store.NodeStores;
import io.shardgate.node.store.TableStore;
import io.shardgate.schema.DedupWindowKind;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;

/**
 * Asks a shard which of some block IDs it has recorded for a table. Version 1 is:
 *
 * <pre>version:1 schemaVersion epoch table:16 count probe…</pre>
 *
 * @param epoch the epoch of the weights by which the asking shard got the rows
 */
public record BlockIdQuery(long schemaVersion, int epoch, UUID table, List<DedupLookup> lookups) {
    private static final int VERSION = 1;

    public byte[] encode() {
        ByteWriter out = new ByteWriter();
        out.writeByte(VERSION);
        out.writeVarUInt(schemaVersion);
        out.writeVarUInt(epoch);
        out.writeUuid(table);
        out.writeList(lookups, lookup -> lookup.write(out));
        return out.toBytes();
    }

    public static BlockIdQuery decode(byte[] bytes) {
        ByteReader in = new ByteReader("A query for block IDs", bytes);
        in.readVersion(VERSION);
        return new BlockIdQuery(
                in.readVarUInt(),
                in.readVarUIntUpTo(Integer.MAX_VALUE),
                in.readUuid(),
                in.readList(() -> DedupLookup.read(in)));
    }

    /**
     * Looks the IDs up on this node. The shard first enters the query's epoch, after which it rejects foreground
     * inserts of earlier epochs, so that none of them can make the answer wrong later.
     */
    public BlockIdAnswer answer(NodeStores stores) {
        Schema schema = stores.nonReplicated().cluster().schemaAtLeast(schemaVersion);
        LocalTable asked = schema.localById(table);
        TableStore store = stores.of(asked, schema);
        store.upgradeIfDue();
        store.appendChanges(state -> state.epoch() < epoch ? List.of(new StateChange.EnterEpoch(epoch)) : List.of());

        ReplicatedStateMachine stateMachine = store.stateMachine();
        long now = store.expiryTime();
        Supplier<BlockIdAnswer> lookUp = stateMachine.read(state -> {
            TableDeduplicator deduplicator =
                    new TableDeduplicator(asked, state, stateMachine.blockIdIndex(), schema.version(), now);
            List<IndexedDedupWindow> views = Arrays.stream(DedupWindowKind.values())
                    .map(kind -> new IndexedDedupWindow(
                            asked, kind, state, stateMachine.blockIdIndex(), schema.version(), now))
                    .toList();
            int current = state.epoch();
            long since = state.epochTime();
            return () -> new BlockIdAnswer(
                    views.stream().allMatch(view -> isAllFrom(since, view)) ? current : 0,
                    lookups.stream()
                            .map(lookup -> deduplicator.appliesTo(lookup) ? deduplicator.find(lookup) : DedupResult.NEW)
                            .toList());
        });
        return lookUp.get();
    }

    private static boolean isAllFrom(long time, IndexedDedupWindow window) {
        return window.size() == 0 || window.oldestTime().orElse(0) > time;
    }
}
