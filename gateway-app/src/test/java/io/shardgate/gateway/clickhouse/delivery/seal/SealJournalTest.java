package io.shardgate.gateway.clickhouse.delivery.seal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.binary.Crc32c;
import io.shardgate.binary.LittleEndian;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.clickhouse.delivery.settling.Baseline;
import io.shardgate.gateway.delivery.transport.Destination;
import io.shardgate.sql.ast.TableName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SealJournalTest {
    private static final UUID SOURCE = new UUID(0, 1);
    private static final Destination SHARD = new Destination(2, "ch-1.example:9000");
    private static final TableName TABLE = new TableName("a/b", "..");
    private static final byte[] BODY = {1, 2, 3, 0, 0};

    private SealFolder folder;

    /** The file with one stored seal, synced. */
    private byte[] before;

    /** The same with a second seal after its fsync. */
    private byte[] after;

    @BeforeEach
    void writeTwoSeals(@TempDir Path root) throws IOException {
        folder = new SealFolder(root, SHARD, TABLE);
        SealJournal journal = open();
        journal.begin(seal(1), BODY);
        journal.marks().add(seal(1));
        journal.end();
        journal.sync();
        before = Files.readAllBytes(folder.journal());
        journal.begin(seal(2), BODY);
        after = Files.readAllBytes(folder.journal());
    }

    @Test
    void readsBackItsFolderMarksAndSeal() throws IOException {
        assertThat(SealFolder.in(folder.root())).containsExactly(folder);
        SealJournal journal = open();
        journal.sync();
        assertThat(journal.seal()).contains(seal(2));
        assertThat(journal.body().orElseThrow()).isEqualTo(BODY);
        assertThat(List.of(1L, 2L))
                .filteredOn(number -> journal.marks().contains(SOURCE, number))
                .containsExactly(1L);
    }

    @Test
    void takesASealThatACrashHasCutShortForNeverSent() throws IOException {
        for (int length = before.length; length < after.length; length++) {
            byte[] torn = Arrays.copyOf(after, length);
            System.arraycopy(before, 0, torn, 0, before.length);
            for (byte[] found : List.of(torn, Arrays.copyOf(torn, after.length))) {
                Files.write(folder.journal(), found);
                assertThat(open().seal()).as("%d bytes", length).isEmpty();
            }
        }
    }

    @Test
    void neverTakesADamagedSealForNeverSent() throws IOException {
        for (int at = 0; at < after.length; at++) {
            byte[] flipped = after.clone();
            flipped[at] ^= 0x10;
            for (byte[] found : List.of(flipped, Arrays.copyOf(after, at))) {
                Files.write(folder.journal(), found);
                SealJournal journal = open();
                assertThat(journal.seal()).as("at byte %d", at).isPresent();
                if (journal.phase() != SealJournal.Phase.LOST) {
                    assertThat(journal.seal()).as("at byte %d", at).contains(seal(2));
                    assertThat(journal.body().orElse(BODY)).isEqualTo(BODY);
                }
            }
        }
    }

    @Test
    void refusesANewerVersionAndLeavesItsFile() throws IOException {
        after[16] = 2;
        LittleEndian.writeInt(after, 12, Crc32c.of(after, 16, 30));
        Files.write(folder.journal(), after);
        assertThatThrownBy(this::open)
                .isInstanceOfSatisfying(
                        ShardgateException.class,
                        refusal -> assertThat(refusal.code()).isEqualTo(ErrorCode.UNKNOWN_FORMAT_VERSION));
        assertThat(folder.journal()).hasBinaryContent(after);
    }

    private SealJournal open() throws IOException {
        return new SealJournal(folder, Instant.EPOCH);
    }

    private static Seal seal(long number) {
        Baseline baseline = new Baseline(
                SHARD, TABLE, "a", 7, Instant.EPOCH, List.of(new Baseline.Position(1, 2, false, 1000, 40)));
        return new Seal(
                "token" + number,
                SOURCE,
                List.of(new Seal.Member(number, SOURCE, 0, 5, 4)),
                List.of(),
                baseline,
                Instant.EPOCH,
                "INSERT",
                Map.of("async_insert", "0"),
                Map.of("id", "UInt8"),
                Crc32c.of(BODY));
    }
}
