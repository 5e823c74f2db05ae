package io.shardgate.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class H2CatalogTest {
    private static final int TRIMS = 30;
    private static final int ENTRIES_A_TRIM = 1000;
    private static final int ENTRIES_A_SYNC = 100;

    @TempDir
    Path folder;

    @Test
    void aLogThatIsTrimmedReusesItsSpace() throws Exception {
        Path file = folder.resolve("catalog");
        byte[] entry = randomBytes(1200);
        byte[] snapshot = randomBytes(300_000);
        long next = 0;

        try (H2Catalog catalog = new H2Catalog(file, folder)) {
            hurryHousekeeping(file);
            for (int trim = 0; trim < TRIMS; trim++) {
                for (int i = 0; i < ENTRIES_A_TRIM; i++) {
                    Catalog.Item item = new Catalog.Item("log", next++, entry);
                    if (next % ENTRIES_A_SYNC == 0) {
                        catalog.putSynced(List.of(item));
                    } else {
                        catalog.put(item);
                    }
                }
                catalog.put(new Catalog.Item("snapshot", 0, snapshot));
                catalog.deleteBelow("log", next - 1);
            }
            long written = next * entry.length + (long) TRIMS * snapshot.length;
            assertThat(Files.size(folder.resolve("catalog.mv.db"))).isLessThan(written);
        }
        try (H2Catalog reopened = new H2Catalog(file, folder)) {
            assertThat(reopened.get("log", next - 1)).contains(entry);
            assertThat(reopened.get("log", next - 2)).isEmpty();
        }
    }

    @Test
    void goesOnAfterH2HasClosedItself() throws SQLException {
        Path file = folder.resolve("catalog");
        try (H2Catalog catalog = new H2Catalog(file, folder.resolve("damaged"))) {
            catalog.putSynced(List.of(new Catalog.Item("log", 0, randomBytes(10))));
            shutDown(file);

            catalog.putSynced(List.of(new Catalog.Item("log", 1, randomBytes(20))));

            assertThat(catalog.get("log", 0)).contains(randomBytes(10));
            assertThat(catalog.get("log", 1)).contains(randomBytes(20));
            assertThat(catalog.restartReason()).isEmpty();
        }
    }

    @Test
    void asksForARestartIfItsFileIsLostWhileInUse() throws SQLException, IOException {
        Path file = folder.resolve("catalog");
        try (H2Catalog catalog = new H2Catalog(file, folder.resolve("damaged"))) {
            catalog.putSynced(List.of(new Catalog.Item("log", 0, randomBytes(10))));
            shutDown(file);
            Files.write(folder.resolve("catalog.mv.db"), new byte[0]);

            assertThatThrownBy(() -> catalog.get("log", 0)).hasMessageContaining("restart this process");
            assertThat(catalog.restartReason()).isPresent();
        }
    }

    /** Wherever the damage is, the catalog opens, works, and gives nothing that was not stored. */
    @Test
    void opensWithAnyOfItsBlocksZeroed() throws IOException {
        try (H2Catalog catalog = new H2Catalog(folder.resolve("whole"), folder)) {
            for (int number = 0; number < 8; number++) {
                catalog.putSynced(List.of(new Catalog.Item("log", number, randomBytes(100 + number))));
            }
        }
        byte[] whole = Files.readAllBytes(folder.resolve("whole.mv.db"));
        int setAside = 0;
        for (int start = 0; start < whole.length; start += 4096) {
            byte[] damaged = whole.clone();
            Arrays.fill(damaged, start, Math.min(whole.length, start + 8192), (byte) 0);
            Files.write(folder.resolve(start + ".mv.db"), damaged);
            try (H2Catalog catalog = new H2Catalog(folder.resolve("" + start), folder.resolve("damaged" + start))) {
                catalog.putSynced(List.of(new Catalog.Item("other", 0, randomBytes(1))));
                for (int number = 0; number < 8; number++) {
                    byte[] stored = randomBytes(100 + number);
                    assertThat(catalog.get("log", number).orElse(stored)).isEqualTo(stored);
                }
                setAside += catalog.damageReports().size();
            }
        }
        assertThat(setAside).isPositive();
    }

    /** This leaves H2 as a failed write does. */
    private static void shutDown(Path file) throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:h2:file:" + file);
                Statement statement = connection.createStatement()) {
            statement.execute("SHUTDOWN IMMEDIATELY");
        }
    }

    private static byte[] randomBytes(int length) {
        byte[] bytes = new byte[length];
        new Random(length).nextBytes(bytes);
        return bytes;
    }

    /** H2 otherwise keeps what it has outdated for 45 seconds, and tidies its file a few times a second. */
    private static void hurryHousekeeping(Path file) throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:h2:file:" + file);
                Statement statement = connection.createStatement()) {
            statement.execute("SET RETENTION_TIME 0");
            statement.execute("SET WRITE_DELAY 1");
        }
    }
}
