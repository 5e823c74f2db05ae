package io.shardgate.node.dedup;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.dedup.BlockId;
import io.shardgate.dedup.BlockIdIndex;
import io.shardgate.dedup.RecordedBlockId;
import io.shardgate.node.log.CatalogLog;
import io.shardgate.node.log.CommitLog;
import io.shardgate.node.state.AppendResult;
import io.shardgate.node.state.BlockIdFilter;
import io.shardgate.node.state.LogEntry;
import io.shardgate.node.state.NoOpPartListener;
import io.shardgate.node.state.ReplicatedStateMachine;
import io.shardgate.node.state.StateChange;
import io.shardgate.node.state.StoreState;
import io.shardgate.rowhash.Hash128;
import io.shardgate.schema.DedupWindowKind;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.SchemaCodec;
import io.shardgate.schema.ddl.SchemaChange;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.ast.TableName;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.store.H2Catalog;
import io.shardgate.store.RocksDbStore;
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
class IndexedDedupWindowTest {
    private static final long SECOND = 1_000_000;

    @TempDir
    Path folder;

    private final Deque<RecordedBlockId> expected = new ArrayDeque<>();
    private Schema schema = Schema.INITIAL.upgraded();
    private ReplicatedStateMachine stateMachine;
    private long now;

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5, 6})
    void aWindowThatIsSetStaysExact(long seed) {
        Random random = new Random(seed);
        try (H2Catalog catalog = new H2Catalog(folder.resolve("catalog"), folder);
                RocksDbStore store = new RocksDbStore(folder.resolve("ids"))) {
            CommitLog log = new CatalogLog(catalog, "log", CatalogLog.Durability.UNSYNCED);
            BlockIdIndex index = new BlockIdIndex(store, 'T');
            stateMachine = new ReplicatedStateMachine(log, log, index, new NoOpPartListener(), Clock.systemUTC());
            define("CREATE TABLE t (k UInt8) ENGINE = ReplicatedMergeTree ORDER BY k SETTINGS"
                    + " replicated_deduplication_window = 12, replicated_deduplication_window_seconds = 40");
            commit(state -> List.of(new StateChange.Upgrade()));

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
                    case 5 ->
                        stateMachine
                                .read(StoreState::windows)
                                .forEach((key, window) -> index.sweep(key, window.first(), 0));
                    case 6 -> stateMachine.snapshot();
                    case 7 ->
                        stateMachine =
                                new ReplicatedStateMachine(log, log, index, new NoOpPartListener(), Clock.systemUTC());
                    default -> insert(random.ints(1 + random.nextInt(8), 0, 40).toArray());
                }
                assertThat(stateMachine.read(this::view).size())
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
        ClearedIdCounter counter = new ClearedIdCounter(BlockIdFilter.wholePartition(partition));
        stateMachine.read(this::view).clear(counter);
        insert(meanwhile);
        commit(state -> view(state).clear(counter));
        expected.removeIf(held -> held.id().partition().equals(partition));
    }

    private void insert(int[] blocks) {
        commit(state -> {
            TableDeduplicator deduplicator =
                    new TableDeduplicator(table(), state, stateMachine.blockIdIndex(), schema.version(), now);
            for (int block : blocks) {
                BlockId id = new BlockId("p" + block % 3, Hash128.of("block").combine(block), 0);
                DedupLookup lookup = new DedupLookup(DedupWindowKind.MAIN, id, false, null, now);
                boolean isHeld = expected.stream().anyMatch(held -> held.id().equals(id));
                assertThat(deduplicator.find(lookup)).isEqualTo(isHeld ? DedupResult.DUPLICATE : DedupResult.NEW);
                if (!isHeld && deduplicator.appliesTo(lookup)) {
                    Runnable unused = deduplicator.record(lookup);
                    expected.addLast(new RecordedBlockId(0, now, id));
                    evict();
                }
            }
            return deduplicator.changes();
        });
    }

    private void evict() {
        expected.removeIf(held -> now - held.time() > 40 * SECOND);
        while (expected.size() > table().limitsOf(DedupWindowKind.MAIN).blocks()) {
            expected.removeFirst();
        }
    }

    private void commit(Function<StoreState, List<StateChange>> changes) {
        assertThat(stateMachine.append(
                        (state, time) -> Optional.of(new LogEntry(now, schema.version(), changes.apply(state)))))
                .isEqualTo(AppendResult.Known.COMMITTED);
    }

    private IndexedDedupWindow view(StoreState state) {
        return new IndexedDedupWindow(
                table(), DedupWindowKind.MAIN, state, stateMachine.blockIdIndex(), schema.version(), now);
    }

    private LocalTable table() {
        return schema.storageOf(new TableName("default", "t"));
    }

    /** Through the stored form, as every process gets it. */
    private void define(String sql) {
        Schema changed = SchemaChange.apply(
                schema, (Statement.Ddl) SqlParser.statement(sql), "default", (query, known) -> List.of());
        schema = SchemaCodec.decode(SchemaCodec.encode(changed), Schema.INITIAL);
    }
}
