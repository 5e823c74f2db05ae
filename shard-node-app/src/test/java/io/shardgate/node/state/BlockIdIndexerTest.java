package io.shardgate.node.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.dedup.BlockId;
import io.shardgate.dedup.BlockIdIndex;
import io.shardgate.dedup.DedupWindowKey;
import io.shardgate.dedup.RecordedBlockId;
import io.shardgate.node.log.CatalogLog;
import io.shardgate.node.log.CommitLog;
import io.shardgate.rowhash.Hash128;
import io.shardgate.schema.DedupWindowKind;
import io.shardgate.store.H2Catalog;
import io.shardgate.store.RocksDbStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BlockIdIndexerTest {
    private static final DedupWindowKey WINDOW = new DedupWindowKey(new UUID(1, 2), DedupWindowKind.MAIN);

    @TempDir
    Path folder;

    @Test
    void entriesApplyWhileTheIndexCannotBeWrittenAndNoSnapshotDropsTheirIds() throws IOException {
        // A file where the index's folder belongs fails it as a broken disk would.
        Path obstacle = Files.createFile(folder.resolve("ids"));
        try (H2Catalog catalog = new H2Catalog(folder.resolve("catalog"), folder);
                RocksDbStore store = new RocksDbStore(obstacle)) {
            CommitLog log = new CatalogLog(catalog, "log", CatalogLog.Durability.SYNCED);
            ReplicatedStateMachine stateMachine = new ReplicatedStateMachine(
                    log, log, new BlockIdIndex(store, 'T'), new NoOpPartListener(), Clock.systemUTC());
            BlockId id = new BlockId("all", Hash128.of("block"), 0);
            List<StateChange> changes =
                    List.of(new StateChange.Upgrade(), new StateChange.RecordIds(WINDOW, 0, List.of(id)));

            assertThat(stateMachine.append((state, now) -> Optional.of(new LogEntry(now, 0, changes))))
                    .isEqualTo(AppendResult.Known.COMMITTED);
            assertThat(stateMachine.read(StoreState::position)).isEqualTo(1);
            assertThatThrownBy(stateMachine::snapshot).hasMessageContaining("The index in");
            assertThat(log.snapshotAfter(0)).isEmpty();

            Files.delete(obstacle);
            stateMachine.snapshot();
            assertThat(stateMachine.blockIdIndex().find(WINDOW, id.hash(), 0).map(RecordedBlockId::id))
                    .contains(id);
        }
    }
}
