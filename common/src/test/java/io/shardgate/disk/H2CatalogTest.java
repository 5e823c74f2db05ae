package io.shardgate.disk;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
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

        try (H2Catalog catalog = new H2Catalog(file)) {
            hurryHousekeeping(file);
            for (int trim = 0; trim < TRIMS; trim++) {
                for (int i = 0; i < ENTRIES_A_TRIM; i++) {
                    catalog.put("log", next++, entry);
                    if (next % ENTRIES_A_SYNC == 0) {
                        catalog.sync();
                    }
                }
                catalog.put("snapshot", 0, snapshot);
                catalog.deleteBelow("log", next - 1);
            }
            long written = next * entry.length + (long) TRIMS * snapshot.length;
            assertThat(Files.size(folder.resolve("catalog.mv.db"))).isLessThan(written);
        }
        try (H2Catalog reopened = new H2Catalog(file)) {
            assertThat(reopened.get("log", next - 1)).contains(entry);
            assertThat(reopened.get("log", next - 2)).isEmpty();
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
