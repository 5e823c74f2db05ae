package io.shardgate.insert.skipped;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.shardgate.error.ErrorCode;
import io.shardgate.io.DurableFiles;
import io.shardgate.rowhash.Hash128;
import io.shardgate.sql.ast.TableName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SkippedRowStoreTest {
    private static final Instant NOW = Instant.parse("2026-03-10T00:00:00Z");
    private static final TableName A = new TableName("d", "a");
    private static final TableName B = new TableName("d", "b");
    private static final TableName C = new TableName("d", "c");

    /** Three of these fit in a table's space, and six in the whole. */
    private static final String LONG = "x".repeat(20_000);

    private static final SkippedRowLimits LIMITS = new SkippedRowLimits(64 << 10, 128 << 10, Duration.ofDays(7));

    @TempDir
    private Path root;

    private MeterRegistry meters;
    private SkippedRowStore store;

    @BeforeEach
    void open() throws IOException {
        meters = new SimpleMeterRegistry();
        store = new SkippedRowStore(root.resolve("skipped"), root, root.resolve("damaged"), LIMITS, meters);
    }

    @Test
    void rowsAndTheirSpaceOutlastARestart() throws IOException {
        BadRows kept = insert(A, "1", LONG, LONG, LONG);
        open();

        assertThat(textsOf(kept)).containsExactly(LONG, LONG, LONG);
        assertThat(insert(A, "2", "y")).isEqualTo(new BadRows(1, 0, null));
    }

    @Test
    void anInsertThatFailsLeavesNothing() throws IOException {
        try (SkippedRowCollector failing = collecting(A, LONG)) {
            failing.prepare(UUID.randomUUID(), Hash128.ZERO, NOW);
        }

        assertThat(store.totals()).isEmpty();
        assertThat(store.space().total()).isZero();
        assertThat(root.resolve("skipped")).isEmptyDirectory();
    }

    @Test
    void aCrashBeforeTheAckLeavesNothing() throws IOException {
        collecting(A, "y").prepare(UUID.randomUUID(), Hash128.ZERO, NOW);
        DurableFiles.recover(root);
        open();

        assertThat(store.totals()).isEmpty();
        assertThat(root.resolve("damaged")).doesNotExist();
    }

    @Test
    void aFullTableEvictsNothingAndSaysWhatItDrops() throws IOException {
        BadRows first = insert(A, "1", LONG, LONG, LONG, LONG, "short");
        BadRows other = insert(B, "1", LONG, LONG, LONG);
        BadRows last = insert(C, "1", "y");

        assertThat(List.of(first, other, last)).extracting(BadRows::keptRows).containsExactly(3L, 3L, 0L);
        assertThat(textsOf(first)).hasSize(3);
        assertThat(store.totals()).extracting(SkippedRowTotals::notKeptRows).containsExactlyInAnyOrder(2L, 0L, 1L);
        assertThat(dropped("full")).isEqualTo(2);

        store.discard(SkippedRowSelection.ofTable(A, null));
        assertThat(insert(C, "1", "y").keptRows()).isOne();
        assertThat(textsOf(other)).hasSize(3);
    }

    @Test
    void aRetryFindsTheFirstTrysRowsThoughTheyFillTheSpace() {
        BadRows first = insert(A, "1", LONG, LONG, LONG);

        assertThat(insert(A, "1", LONG, LONG, LONG)).isEqualTo(first);
        assertThat(store.totals()).singleElement().satisfies(totals -> {
            assertThat(totals.entries()).isOne();
            assertThat(totals.notKeptRows()).isZero();
        });
    }

    @Test
    void twoTriesAtOnceKeepOneCopy() throws IOException {
        try (SkippedRowCollector slow = collecting(A, "y")) {
            slow.prepare(UUID.randomUUID(), Hash128.of("1"), NOW);
            insert(A, "1", "y");
            slow.commit();
        }

        assertThat(DurableFiles.list(root.resolve("skipped"))).hasSize(1);
        assertThat(store.space().total()).isEqualTo(SkippedRowSpace.of(1));
    }

    @Test
    void oldRowsExpireAndAreCounted() throws IOException {
        insert(A, "1", "y", "z");
        store.expire(NOW.plus(Duration.ofDays(6)));
        assertThat(store.totals()).hasSize(1);

        store.expire(NOW.plus(Duration.ofDays(8)));
        assertThat(root.resolve("skipped")).isEmptyDirectory();
        assertThat(dropped("expired")).isEqualTo(2);
    }

    @Test
    void damageIsReportedAndNeverReadAsRows() throws IOException {
        BadRows kept = insert(A, "1", "y", "z");
        Path file = DurableFiles.list(root.resolve("skipped")).get(0);
        byte[] bytes = Files.readAllBytes(file);
        bytes[bytes.length - 1] ^= 1;
        Files.write(file, bytes);
        assertThatThrownBy(() -> textsOf(kept)).hasMessageContaining("a checksum does not match");

        Files.write(file, new byte[3]);
        open();
        assertThat(store.totals()).isEmpty();
        assertThat(root.resolve("damaged")).isNotEmptyDirectory();
    }

    private SkippedRowCollector collecting(TableName table, String... rows) {
        SkippedRowCollector collector = new SkippedRowCollector(
                store, table, "ann", "CSV", () -> new SkippedRowSource(List.of(), Map.of(), new byte[0]));
        for (int row = 0; row < rows.length; row++) {
            collector.skipped(row + 1, "n", ErrorCode.INCORRECT_DATA.exception("Bad"), rows[row].getBytes(UTF_8));
        }
        return collector;
    }

    private BadRows insert(TableName table, String token, String... rows) {
        try (SkippedRowCollector collector = collecting(table, rows)) {
            BadRows promised = collector.prepare(UUID.randomUUID(), Hash128.of(token), NOW);
            collector.commit();
            return promised;
        }
    }

    private List<String> textsOf(BadRows kept) throws IOException {
        String id = kept.location().substring(BadRows.ROUTE.length() + 1);
        SkippedRowFile file = new SkippedRowFile(new LocalSkippedRows(store).open(id));
        List<String> texts = new ArrayList<>();
        for (SkippedRow row = file.nextRow(); row != null; row = file.nextRow()) {
            texts.add(new String(row.text(), UTF_8));
        }
        return texts;
    }

    private double dropped(String cause) {
        return meters.get("shardgate.skipped.dropped.rows")
                .tags("table", A.toString(), "cause", cause)
                .counter()
                .count();
    }
}
