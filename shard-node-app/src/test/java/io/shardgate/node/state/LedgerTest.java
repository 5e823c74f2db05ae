package io.shardgate.node.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.dedup.IdIndex;
import io.shardgate.disk.H2Catalog;
import io.shardgate.disk.RocksStore;
import io.shardgate.node.log.CatalogLog;
import io.shardgate.node.log.Log;
import io.shardgate.node.part.Holdings;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LedgerTest {
    private static final PartName NAME = new PartName(new UUID(1, 2), "all", 0, 7, 1, 0);

    @TempDir
    Path folder;

    @Test
    void anEntryThatIsAppendedButCannotBeAppliedHasAnUnknownOutcomeAndHidesTheState() {
        try (H2Catalog catalog = new H2Catalog(folder.resolve("catalog"), folder);
                RocksStore store = new RocksStore(folder.resolve("ids"))) {
            Log log = new CatalogLog(catalog, "log", CatalogLog.Durability.SYNCED);
            Log copy = new CatalogLog(catalog, "copy", CatalogLog.Durability.UNSYNCED);
            IdIndex ids = new IdIndex(store, 'T');
            Ledger ledger = new Ledger(log, copy, ids, new FailingListener(), Clock.systemUTC());
            Writer writer = new Writer(ledger, new UUID(3, 4), "inserts");
            Part part = new Part(NAME, 1, 1, 1, 0, 0, Span.at(1));
            writer.begin();

            Verdict verdict =
                    writer.commit((state, now) -> Optional.of(new Entry(now, 0, List.of(new Change.AddPart(part)))));

            assertThat(verdict).isInstanceOf(Verdict.Unknown.class);
            assertThat(ledger.restartReason()).isPresent();
            assertThatThrownBy(() -> ledger.read(State::parts)).hasMessageContaining("Restart this node");

            Ledger restarted = new Ledger(log, copy, ids, new Holdings(), Clock.systemUTC());
            restarted.catchUp();
            assertThat(restarted.read(State::parts)).containsExactly(part);
        }
    }

    @Test
    void marksExpireByAnEntryOfTheirOwnAndNotByAnyEntrysTime() {
        State state = new State();
        UUID source = new UUID(5, 6);
        long later = TimeUnit.DAYS.toMicros(100);
        state.apply(
                new Entry(1, 0, List.of(new Change.Upgrade(), new Change.SetMark(source, Mark.NONE.with(1, 2)))),
                0,
                new NoParts());
        state.apply(new Entry(later, 0, List.of()), 0, new NoParts());
        assertThat(state.mark(source).contains(1)).isTrue();
        assertThat(state.expireMarks(TimeUnit.DAYS.toMicros(89))).isEmpty();

        byte[] expiry = EntryCodec.encode(
                new Entry(later + 1, 0, List.of(state.expireMarks(later).orElseThrow())), 0);
        state.apply(EntryCodec.decode(expiry, 0), 0, new NoParts());
        assertThat(state.mark(source)).isEqualTo(Mark.NONE);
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
