package io.shardgate.gateway.clickhouse.dedup.evidence;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.sql.ast.TableName;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** The part names here are those that ClickHouse 26.7 shows after each operation. */
class TableFootprintTest {
    private static final String UUID = "a-b";
    private static final long TAKEN_AT = 100;
    private static final long LATER = 200;
    private static final TableParts.Part OURS = TableParts.Part.named("p_5_5_0", false, TAKEN_AT, 55);
    private static final TableFootprint FOOTPRINT = TableFootprint.of(
            new TableName("db", "t"),
            new TableParts(UUID, false, true, true, TAKEN_AT, 0, List.of(OURS)),
            Duration.ofSeconds(2));

    private String incarnation = UUID;
    private boolean isReplicated;
    private boolean removesEmptyParts = true;
    private boolean isPrompt = true;
    private long serverStart;

    private static TableParts.Part later(String name) {
        return TableParts.Part.named(name, false, LATER, 1);
    }

    private static TableParts.Part empty(String name) {
        return TableParts.Part.named(name, true, LATER, 2);
    }

    private Presence given(TableParts.Part... parts) {
        return FOOTPRINT.presenceIn(
                new TableParts(incarnation, isReplicated, removesEmptyParts, true, LATER, serverStart, List.of(parts)),
                "p",
                isPrompt);
    }

    @Test
    void keepsRowsThroughMergesAndMutationsButNotDrops() {
        assertThat(given(OURS)).isEqualTo(Presence.KEPT);
        assertThat(given(later("p_1_9_2"))).isEqualTo(Presence.KEPT);
        assertThat(given(empty("p_5_5_0_7"))).isEqualTo(Presence.KEPT);
        assertThat(given()).isEqualTo(Presence.GONE);
        assertThat(given(later("p_6_9_1"), later("q_1_9_1"))).isEqualTo(Presence.GONE);
    }

    @Test
    void distrustsAnEarlierNeighbourOfADroppedPart() {
        TableParts.Part neighbour = TableParts.Part.named("p_4_4_0", false, TAKEN_AT - 1, 44);
        TableFootprint both = TableFootprint.of(
                FOOTPRINT.table(),
                new TableParts(UUID, false, true, true, TAKEN_AT, 0, List.of(neighbour, OURS)),
                Duration.ofSeconds(2));
        TableParts afterDrop = new TableParts(UUID, false, true, true, LATER, 0, List.of(neighbour));
        assertThat(both.presenceIn(afterDrop, "p", true)).isEqualTo(Presence.UNSURE);
    }

    @Test
    void distrustsNumbersThatAPlainTableMayHaveGivenOutAgain() {
        assertThat(given(later("p_5_5_0"))).isEqualTo(Presence.UNSURE);
        serverStart = 150;
        assertThat(given(OURS)).isEqualTo(Presence.KEPT);
        assertThat(given(later("p_1_9_2"))).isEqualTo(Presence.UNSURE);
        assertThat(given(empty("p_5_5_1"))).isEqualTo(Presence.GONE);
        isReplicated = true;
        assertThat(given(later("p_1_9_2"))).isEqualTo(Presence.KEPT);
    }

    @Test
    void takesAnotherUuidForAnotherTableUnlessAReplicaMayHaveBeenRebuilt() {
        incarnation = "c-d";
        assertThat(given(later("p_1_9_2"))).isEqualTo(Presence.GONE);
        isReplicated = true;
        assertThat(given(later("p_1_9_2"))).isEqualTo(Presence.UNSURE);
    }

    @Test
    void distrustsTheEmptyPartOfADropAndAFootprintThatCameLate() {
        removesEmptyParts = false;
        assertThat(given(empty("p_5_5_1"))).isEqualTo(Presence.GONE);
        assertThat(given(later("p_5_6_2"))).isEqualTo(Presence.UNSURE);
        isPrompt = false;
        assertThat(given(OURS)).isEqualTo(Presence.UNSURE);
        assertThat(given(OURS, TableParts.Part.named("p_1_4_1", false, 50, 3))).isEqualTo(Presence.KEPT);
    }
}
