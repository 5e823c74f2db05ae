package io.shardgate.gateway.backup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.backup.BackupFile;
import io.shardgate.backup.BackupManifest;
import io.shardgate.backup.StoreSnapshot;
import io.shardgate.gateway.fixture.FixedCluster;
import io.shardgate.schema.DatabaseCopy;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** Which manifests a cluster accepts, and where their stores go. Each shard of a {@link FixedCluster} has the replica a. */
class RestoreLayoutTest {
    private final FixedCluster twoShards = new FixedCluster("id", 1, 1);

    @Test
    void aBackupOfMoreShardsIsRefused() {
        BackupManifest manifest = manifest(store(1, "a", true), store(2, "a", true));

        assertThatThrownBy(() -> RestoreLayout.of(manifest, new FixedCluster("id", 1)))
                .hasMessageStartingWith("The backup has 2 shards, and this cluster 1");
        assertThat(RestoreLayout.of(manifest, new FixedCluster("id", 1, 1, 1)).targets())
                .hasSize(2);
    }

    @Test
    void aReplicaGetsItsNamesakesOwnTablesOrElseThoseOfTheFirstThatIsLeft() {
        RestoreLayout layout = RestoreLayout.of(
                manifest(store(1, "0", false), store(1, "a", false), store(2, "x", false), store(2, "y", false)),
                twoShards);

        assertThat(layout.targets())
                .extracting(target -> target.store().replica())
                .containsExactly("a", "x");
        assertThat(layout.warnings()).hasSize(2).last().asString().contains("Rows that only y had");
    }

    @Test
    void aManifestThatLacksAShardOrHasAStrangersFileIsRefused() {
        BackupFile stranger = new BackupFile(BackupFile.Kind.PART, new UUID(9, 9), "all_0", 1, "00000000", 1, "");

        assertThatThrownBy(() -> check(manifest(store(1, "a", true))))
                .hasMessageContaining("lacks shard 2 of default.events_local");
        assertThatThrownBy(() -> check(manifest(store(1, "a", true), store(1, "b", true))))
                .hasMessageContaining("listed twice");
        assertThatThrownBy(() -> check(manifest(store(1, "a", true, stranger), store(2, "a", true))))
                .hasMessageContaining(stranger.path());
    }

    private static void check(BackupManifest manifest) {
        ManifestChecks.check(manifest, manifest.database().compile());
    }

    private BackupManifest manifest(StoreSnapshot... stores) {
        return new BackupManifest(
                new UUID(0, 1),
                new UUID(0, 2),
                Instant.EPOCH,
                DatabaseCopy.of(twoShards.schema(), "default"),
                twoShards.topology().requireRouting(),
                List.of(stores),
                List.of(),
                List.of(),
                null);
    }

    private static StoreSnapshot store(int shard, String replica, boolean replicated, BackupFile... files) {
        return new StoreSnapshot(shard, replica, replicated, 0, 0, 0, List.of(files), Map.of());
    }
}
