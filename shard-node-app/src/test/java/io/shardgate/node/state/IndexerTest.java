package io.shardgate.node.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.dedup.BlockId;
import io.shardgate.dedup.IdIndex;
import io.shardgate.dedup.RecordedId;
import io.shardgate.dedup.WindowKey;
import io.shardgate.disk.H2Catalog;
import io.shardgate.disk.RocksStore;
import io.shardgate.node.log.CatalogLog;
import io.shardgate.node.log.Log;
import io.shardgate.rows.Hash128;
import io.shardgate.schema.WindowKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IndexerTest {
    private static final WindowKey WINDOW = new WindowKey(new UUID(1, 2), WindowKind.MAIN);

    @TempDir
    Path folder;

    @Test
    void entriesApplyWhileTheIndexCannotBeWrittenAndNoSnapshotDropsTheirIds() throws IOException {
        // A file where the index's folder belongs fails it as a broken disk would.
        Path obstacle = Files.createFile(folder.resolve("ids"));
        try (H2Catalog catalog = new H2Catalog(folder.resolve("catalog"), folder);
                RocksStore store = new RocksStore(obstacle)) {
            Log log = new CatalogLog(catalog, "log", CatalogLog.Durability.SYNCED);
            Ledger ledger = new Ledger(log, log, new IdIndex(store, 'T'), new NoParts(), Clock.systemUTC());
            BlockId id = new BlockId("all", Hash128.of("block"), 0);
            List<Change> changes = List.of(new Change.Upgrade(), new Change.RecordIds(WINDOW, 0, List.of(id)));

            assertThat(ledger.append((state, now) -> Optional.of(new Entry(now, 0, changes))))
                    .isEqualTo(Verdict.Known.COMMITTED);
            assertThat(ledger.read(State::position)).isEqualTo(1);
            assertThatThrownBy(ledger::snapshot).hasMessageContaining("The index in");
            assertThat(log.snapshotAfter(0)).isEmpty();

            Files.delete(obstacle);
            ledger.snapshot();
            assertThat(ledger.ids().find(WINDOW, id.hash(), 0).map(RecordedId::id))
                    .contains(id);
        }
    }
}
