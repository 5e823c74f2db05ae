package io.shardgate.node.reweighting;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.node.state.Change;
import io.shardgate.node.state.Ledger;
import io.shardgate.node.store.Store;
import io.shardgate.node.store.Stores;
import io.shardgate.node.window.Finding;
import io.shardgate.node.window.IndexedWindow;
import io.shardgate.node.window.Probe;
import io.shardgate.node.window.TableWindows;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.WindowKind;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;

/**
 * Asks a shard which of some blocks it has stored in a table. Version 1:
 *
 * <pre>version:1 schemaVersion epoch table:16 count probe…</pre>
 *
 * @param epoch that of the weights by which the asker got the rows
 */
public record IdQuery(long schemaVersion, int epoch, UUID table, List<Probe> probes) {
    private static final int VERSION = 1;

    public byte[] encode() {
        ByteWriter out = new ByteWriter();
        out.writeByte(VERSION);
        out.writeCount(schemaVersion);
        out.writeCount(epoch);
        out.writeUuid(table);
        out.writeAll(probes, probe -> probe.write(out));
        return out.toBytes();
    }

    public static IdQuery decode(byte[] bytes) {
        ByteReader in = new ByteReader("A query for block IDs", bytes);
        in.readVersion(VERSION);
        return new IdQuery(
                in.readCount(), in.readCountUpTo(Integer.MAX_VALUE), in.readUuid(), in.readAll(() -> Probe.read(in)));
    }

    /** Answers for good: before it looks, the shard shuts out the foreground inserts of earlier epochs. */
    public IdAnswer answer(Stores stores) {
        Schema schema = stores.local().cluster().schemaAtLeast(schemaVersion);
        LocalTable asked = schema.localById(table);
        Store store = stores.of(asked, schema);
        store.upgradeIfDue();
        store.change(state -> state.epoch() < epoch ? List.of(new Change.EnterEpoch(epoch)) : List.of());

        Ledger ledger = store.ledger();
        long now = store.expiryTime();
        Supplier<IdAnswer> lookUp = ledger.read(state -> {
            TableWindows windows = new TableWindows(asked, state, ledger.ids(), schema.version(), now);
            List<IndexedWindow> views = Arrays.stream(WindowKind.values())
                    .map(kind -> new IndexedWindow(asked, kind, state, ledger.ids(), schema.version(), now))
                    .toList();
            int current = state.epoch();
            long since = state.epochTime();
            return () -> new IdAnswer(
                    views.stream().allMatch(view -> isAllFrom(since, view)) ? current : 0,
                    probes.stream()
                            .map(probe -> windows.counts(probe) ? windows.find(probe) : Finding.NEW)
                            .toList());
        });
        return lookUp.get();
    }

    private static boolean isAllFrom(long time, IndexedWindow window) {
        return window.size() == 0 || window.oldestTime().orElse(0) > time;
    }
}
