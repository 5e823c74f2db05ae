package io.shardgate.gateway.delivery.background;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.auth.User;
import io.shardgate.format.registry.InputFormat;
import io.shardgate.gateway.delivery.transport.Destination;
import io.shardgate.gateway.fixture.FixedCluster;
import io.shardgate.insert.InsertBody;
import io.shardgate.insert.InsertRequest;
import io.shardgate.insert.InsertSink;
import io.shardgate.insert.Receipt;
import io.shardgate.io.DurableFiles;
import io.shardgate.settings.StatementSettings;
import io.shardgate.sql.ast.TableName;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Nothing is closed between two runs, as after {@code kill -9}. */
class ReceiptStoreTest {
    private static final UUID GATEWAY = new UUID(1, 2);
    private static final Destination SHARD = new Destination(1, "");

    private final FixedCluster cluster = new FixedCluster("id", 1);
    private final List<ReceiptStore> runs = new ArrayList<>();
    private Instant now = Instant.parse("2026-01-01T00:00:00Z");

    @TempDir
    Path folder;

    @AfterEach
    void closeFiles() throws IOException {
        for (ReceiptStore run : runs) {
            run.close();
        }
    }

    @Test
    void aShardsAnswerOutlastsTheProcess() throws IOException {
        ReceiptStore store = restart();
        UUID id = insert(store);
        store.record(SHARD, id, 0, new Receipt.Shard(1, 1, Receipt.State.DUPLICATE, 1, ""));

        assertThat(ReceiptStore.isIssuedBy(GATEWAY, id)).isTrue();
        assertThat(restart().findFor(User.UNRESTRICTED, id))
                .isPresent()
                .isEqualTo(store.findFor(User.UNRESTRICTED, id));
        assertThat(stateOf(restart(), id)).hasValue(Receipt.State.DUPLICATE);
    }

    @Test
    void aPieceThatIsNoLongerParkedAndWhoseFateWasLostIsUnknown() throws IOException {
        ReceiptStore store = restart();
        UUID id = insert(store);
        store.record(SHARD, id, 0, new Receipt.Shard(1, 1, Receipt.State.PARKED, 0, "refused"));

        assertThat(stateOf(restart(), id)).hasValue(Receipt.State.UNKNOWN);
    }

    @Test
    void aLogThatIsCutAnywhereNeverTellsAWrongState() throws IOException {
        ReceiptStore store = restart();
        UUID id = insert(store);
        store.record(SHARD, id, 0, new Receipt.Shard(1, 1, Receipt.State.PARKED, 0, "refused"));
        store.record(SHARD, id, 0, new Receipt.Shard(1, 1, Receipt.State.DISCARDED, 0, "refused"));
        Path file = DurableFiles.list(folder).get(0);
        byte[] whole = Files.readAllBytes(file);

        Set<Optional<Receipt.State>> states = new LinkedHashSet<>();
        for (int length = 0; length <= whole.length; length++) {
            Files.write(file, Arrays.copyOf(whole, length));
            states.add(stateOf(restart(), id));
        }

        assertThat(states)
                .containsExactly(
                        Optional.empty(), Optional.of(Receipt.State.UNKNOWN), Optional.of(Receipt.State.DISCARDED));
    }

    @Test
    void oldReceiptsLeaveTheDisk() throws IOException {
        UUID id = insert(restart());
        now = now.plus(ReceiptStore.KEPT_FOR.multipliedBy(2)).plusSeconds(1);
        ReceiptStore later = restart();
        later.expireLog();

        assertThat(stateOf(later, id)).isEmpty();
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void keepsTheLatestReceiptsInAtMostTwoFiles() throws IOException {
        ReceiptStore store = restart();
        TableName table = FixedCluster.EVENTS;
        int count = ReceiptStore.MAX_KEPT * 5 / 2;
        for (int i = 1; i <= count; i++) {
            store.log(new DeliveryProgress(
                    table, now, new Receipt(new UUID(0, i), table.toString(), 0, List.of(), 0, Set.of(), null), false));
            if (i % 1000 == 0) {
                store.writeLog();
            }
        }

        ReceiptStore next = restart();
        assertThat(DurableFiles.list(folder)).hasSize(2);
        assertThat(stateOf(next, new UUID(0, count - ReceiptStore.MAX_KEPT))).isEmpty();
        assertThat(stateOf(next, new UUID(0, count - ReceiptStore.MAX_KEPT + 1)))
                .isPresent();
    }

    private ReceiptStore restart() throws IOException {
        runs.add(new ReceiptStore(folder, GATEWAY, List.of(), Clock.fixed(now, ZoneOffset.UTC)));
        return runs.get(runs.size() - 1);
    }

    /** Acknowledges an insert of one piece, which has since left its queue. */
    private UUID insert(ReceiptStore store) {
        InsertSink sink = insert -> {
            store.issueId(insert);
            Receipt receipt = insert.receipt(List.of(new Receipt.Shard(1, 1, Receipt.State.QUEUED, 0, "")));
            DeliveryProgress progress = store.track(insert, receipt).orElseThrow();
            progress.add(new DeliveryProgress.QueuedPieces(1, null, new UUID(3, 4), 1, 1));
            store.log(progress);
            store.writeLog();
            return receipt;
        };
        return cluster.insertsInto(sink)
                .fromBody(
                        new InsertRequest(FixedCluster.EVENTS, List.of(), StatementSettings.DEFAULTS, true),
                        InputFormat.named("CSV"),
                        new InsertBody(new ByteArrayInputStream(new byte[] {'1'}), 1, null))
                .id();
    }

    private static Optional<Receipt.State> stateOf(ReceiptStore store, UUID id) {
        return store.findFor(User.UNRESTRICTED, id).map(Receipt::state);
    }
}
