package io.shardgate.node.window;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.dedup.BlockId;
import io.shardgate.dedup.IdIndex;
import io.shardgate.dedup.RecordedId;
import io.shardgate.disk.H2Catalog;
import io.shardgate.disk.RocksStore;
import io.shardgate.node.log.CatalogLog;
import io.shardgate.node.log.Log;
import io.shardgate.node.state.Change;
import io.shardgate.node.state.Clearing;
import io.shardgate.node.state.Entry;
import io.shardgate.node.state.Ledger;
import io.shardgate.node.state.NoParts;
import io.shardgate.node.state.State;
import io.shardgate.node.state.Verdict;
import io.shardgate.rows.Hash128;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.SchemaChange;
import io.shardgate.schema.SchemaCodec;
import io.shardgate.schema.WindowKind;
import io.shardgate.sql.SqlParser;
import io.shardgate.sql.Statement;
import io.shardgate.sql.TableName;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds a window, on the real log and index, against a plain list of the latest IDs. */
class IndexedWindowTest {
    private static final long SECOND = 1_000_000;

    @TempDir
    Path folder;

    private final Deque<RecordedId> expected = new ArrayDeque<>();
    private Schema schema = Schema.INITIAL.upgraded();
    private Ledger ledger;
    private long now;

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5, 6})
    void aWindowThatIsSetStaysExact(long seed) {
        Random random = new Random(seed);
        try (H2Catalog catalog = new H2Catalog(folder.resolve("catalog"), folder);
                RocksStore store = new RocksStore(folder.resolve("ids"))) {
            Log log = new CatalogLog(catalog, "log", CatalogLog.Durability.UNSYNCED);
            IdIndex index = new IdIndex(store, 'T');
            ledger = new Ledger(log, log, index, new NoParts(), Clock.systemUTC());
            define("CREATE TABLE t (k UInt8) ENGINE = ReplicatedMergeTree ORDER BY k SETTINGS"
                    + " replicated_deduplication_window = 12, replicated_deduplication_window_seconds = 40");
            commit(state -> List.of(new Change.Upgrade()));

            for (int step = 0; step < 400; step++) {
                now += 1 + random.nextLong(2 * SECOND);
                evict();
                switch (random.nextInt(16)) {
                    case 0, 1 -> resize(random.nextInt(5) == 0 ? 0 : random.nextInt(25));
                    case 2, 3 ->
                        clear(
                                "p" + random.nextInt(3),
                                random.ints(random.nextInt(6), 0, 40).toArray());
                    case 4 ->
                        commit(state -> view(state).trim(table -> 0).stream().toList());
                    case 5 -> ledger.read(State::windows).forEach((key, window) -> index.sweep(key, window.first(), 0));
                    case 6 -> ledger.snapshot();
                    case 7 -> ledger = new Ledger(log, log, index, new NoParts(), Clock.systemUTC());
                    default -> insert(random.ints(1 + random.nextInt(8), 0, 40).toArray());
                }
                assertThat(ledger.read(this::view).size())
                        .as("the size at step %d", step)
                        .isEqualTo(expected.size());
            }
        }
    }

    /** No entry is written, as on a shard that is down or idle meanwhile. */
    private void resize(int blocks) {
        define("ALTER TABLE t MODIFY SETTING replicated_deduplication_window = " + blocks);
        evict();
    }

    /** @param meanwhile an insert that gets in between the first count and the entry */
    private void clear(String partition, int[] meanwhile) {
        ClearingCount count = new ClearingCount(Clearing.ofAll(partition));
        ledger.read(this::view).clear(count);
        insert(meanwhile);
        commit(state -> view(state).clear(count));
        expected.removeIf(held -> held.id().partition().equals(partition));
    }

    private void insert(int[] blocks) {
        commit(state -> {
            TableWindows windows = new TableWindows(table(), state, ledger.ids(), schema.version(), now);
            for (int block : blocks) {
                BlockId id = new BlockId("p" + block % 3, Hash128.of("block").and(block), 0);
                Probe probe = new Probe(WindowKind.MAIN, id, false, null, now);
                boolean isHeld = expected.stream().anyMatch(held -> held.id().equals(id));
                assertThat(windows.find(probe)).isEqualTo(isHeld ? Finding.DUPLICATE : Finding.NEW);
                if (!isHeld && windows.counts(probe)) {
                    Runnable unused = windows.record(probe);
                    expected.addLast(new RecordedId(0, now, id));
                    evict();
                }
            }
            return windows.changes();
        });
    }

    private void evict() {
        expected.removeIf(held -> now - held.time() > 40 * SECOND);
        while (expected.size() > table().limitsOf(WindowKind.MAIN).blocks()) {
            expected.removeFirst();
        }
    }

    private void commit(Function<State, List<Change>> changes) {
        assertThat(ledger.append((state, time) -> Optional.of(new Entry(now, schema.version(), changes.apply(state)))))
                .isEqualTo(Verdict.Known.COMMITTED);
    }

    private IndexedWindow view(State state) {
        return new IndexedWindow(table(), WindowKind.MAIN, state, ledger.ids(), schema.version(), now);
    }

    private LocalTable table() {
        return schema.storageOf(new TableName("default", "t"));
    }

    /** Through the stored form, as every process gets it. */
    private void define(String sql) {
        Schema changed = SchemaChange.apply(
                schema, (Statement.Definition) SqlParser.statement(sql), "default", (select, source) -> source);
        schema = SchemaCodec.decode(SchemaCodec.encode(changed), Schema.INITIAL);
    }
}
