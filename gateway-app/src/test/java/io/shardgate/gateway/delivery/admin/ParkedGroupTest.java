package io.shardgate.gateway.delivery.admin;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.gateway.delivery.admin.ParkedPieceAdmin.ParkedPieceStatus;
import io.shardgate.insert.Receipt;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class ParkedGroupTest {
    @Test
    void rowsAndValuesDoNotSplitAGroupButTablesAndNamesDo() {
        List<ParkedGroup> groups = ParkedGroup.of(List.of(
                piece("a", 1, "Row 1, column c1: Cannot read 'x. y' as UInt8. The value is x"),
                piece("a", 2, "Row 20, column c1: Cannot read 'it\\'s' as UInt8. The value is it's"),
                piece("a", 3, "Row 1, column c2: Cannot read 'x' as UInt8"),
                piece("b", 4, "Row 1, column c2: Cannot read 'x' as UInt8")));

        assertThat(groups).extracting(ParkedGroup::pieces).containsExactly(2, 1, 1);
        assertThat(groups.get(0).reason()).startsWith("Row 20");
        assertThat(groups.get(0).oldestQueuedAt()).isEqualTo(Instant.ofEpochSecond(1));
        assertThat(groups.get(0).lastRefusedAt()).isEqualTo(Instant.ofEpochSecond(2));
    }

    @Test
    void anApostropheNeitherJoinsTwoCausesNorSplitsOne() {
        String gone = "The rows' table is gone, and the present db.a does not take them: ";

        List<ParkedGroup> groups = ParkedGroup.of(List.of(
                piece("a", 1, gone + "Row 1, column c1: Cannot read 'x' as UInt8"),
                piece("a", 2, gone + "Row 1, column c2: Cannot read 'x' as UInt8"),
                piece("a", 3, gone + "Row 1, column c2: Cannot read 'y' as UInt8")));

        assertThat(groups).extracting(ParkedGroup::pieces).containsExactly(1, 2);
    }

    private static ParkedPieceStatus piece(String table, int second, String reason) {
        Instant time = Instant.ofEpochSecond(second);
        return new ParkedPieceStatus(
                "id" + second, Receipt.State.PARKED, "db", table, 1, "", null, 1, 10, time, time, 27, reason);
    }
}
