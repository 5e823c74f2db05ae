package io.shardgate.node.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.dedup.BlockIdIndex;
import io.shardgate.node.log.CatalogLog;
import io.shardgate.node.log.CommitLog;
import io.shardgate.node.part.LocalParts;
import io.shardgate.protocol.AppliedSequences;
import io.shardgate.store.H2Catalog;
import io.shardgate.store.RocksDbStore;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReplicatedStateMachineTest {
    private static final PartName NAME = new PartName(new UUID(1, 2), "all", 0, 7, 1, 0);

    @TempDir
    Path folder;

    @Test
    void anEntryThatIsAppendedButCannotBeAppliedHasAnUnknownOutcomeAndHidesTheState() {
        try (H2Catalog catalog = new H2Catalog(folder.resolve("catalog"), folder);
                RocksDbStore store = new RocksDbStore(folder.resolve("ids"))) {
            CommitLog log = new CatalogLog(catalog, "log", CatalogLog.Durability.SYNCED);
            CommitLog copy = new CatalogLog(catalog, "copy", CatalogLog.Durability.UNSYNCED);
            BlockIdIndex ids = new BlockIdIndex(store, 'T');
            ReplicatedStateMachine stateMachine =
                    new ReplicatedStateMachine(log, copy, ids, new FailingListener(), Clock.systemUTC());
            FencedCommitter committer = new FencedCommitter(stateMachine, new UUID(3, 4), "inserts");
            Part part = new Part(NAME, 1, 1, 1, 0, 0, CommitTimeRange.at(1));
            committer.begin();

            AppendResult result = committer.commit(
                    (state, now) -> Optional.of(new LogEntry(now, 0, List.of(new StateChange.AddPart(part)))));

            assertThat(result).isInstanceOf(AppendResult.Unknown.class);
            assertThat(stateMachine.restartReason()).isPresent();
            assertThatThrownBy(() -> stateMachine.read(StoreState::parts)).hasMessageContaining("Restart this node");

            ReplicatedStateMachine restarted =
                    new ReplicatedStateMachine(log, copy, ids, new LocalParts(), Clock.systemUTC());
            restarted.catchUp();
            assertThat(restarted.read(StoreState::parts)).containsExactly(part);
        }
    }

    @Test
    void idleSourcesExpireByAnEntryOfTheirOwnAndNotByAnyEntrysTime() {
        StoreState state = new StoreState();
        UUID source = new UUID(5, 6);
        long later = TimeUnit.DAYS.toMicros(100);
        state.apply(
                new LogEntry(
                        1,
                        0,
                        List.of(
                                new StateChange.Upgrade(),
                                new StateChange.SetAppliedSequences(source, AppliedSequences.NONE.with(1, 2)))),
                0,
                new NoOpPartListener());
        state.apply(new LogEntry(later, 0, List.of()), 0, new NoOpPartListener());
        assertThat(state.appliedSequences(source).contains(1)).isTrue();
        assertThat(state.expireIdleSources(TimeUnit.DAYS.toMicros(89))).isEmpty();

        byte[] expiry = LogEntryCodec.encode(
                new LogEntry(
                        later + 1, 0, List.of(state.expireIdleSources(later).orElseThrow())),
                0);
        state.apply(LogEntryCodec.decode(expiry, 0), 0, new NoOpPartListener());
        assertThat(state.appliedSequences(source)).isEqualTo(AppliedSequences.NONE);
    }

    private static final class FailingListener implements PartListener {
        @Override
        public void added(Part part) {
            throw new IllegalStateException("A bug");
        }

        @Override
        public void removed(Part part) {}
    }
}
