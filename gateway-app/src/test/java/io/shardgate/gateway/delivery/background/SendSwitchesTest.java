package io.shardgate.gateway.delivery.background;

import static io.shardgate.gateway.fixture.FixedCluster.EVENTS;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.gateway.fixture.FixedCluster;
import io.shardgate.schema.Schema;
import io.shardgate.sql.ast.TableName;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SendSwitchesTest {
    private static final TableName OTHER = new TableName("default", "other");

    private final SendSwitches one = new SendSwitches(List.of(), all -> {});
    private final SendSwitches another = new SendSwitches(List.of(), all -> {});

    @Test
    void theLatestStatementCountsInWhateverOrderItIsHeard() throws IOException {
        one.set(EVENTS, true, 10);
        another.set(null, false, 20);
        one.set(OTHER, true, 30);

        another.merge(one.all());
        one.merge(another.all());

        assertThat(one.all()).isEqualTo(another.all());
        assertThat(one.areStopped(EVENTS)).isFalse();
        assertThat(one.areStopped(OTHER)).isTrue();
    }

    @Test
    void aGatewayWithASlowClockCanUndoWhatItHasHeard() throws IOException {
        one.set(null, true, 1000);
        another.merge(one.all());
        another.set(EVENTS, false, 5);
        one.merge(another.all());

        assertThat(one.areStopped(EVENTS)).isFalse();
        assertThat(one.areStopped(OTHER)).isTrue();
    }

    @Test
    void onlyAGatewayThatHasSeenTheTableEndsItsStopWhenItIsGone() throws IOException {
        one.set(EVENTS, true, 10);
        another.merge(one.all());
        one.startDropped(new FixedCluster("id", 1).schema());

        another.startDropped(Schema.INITIAL);
        assertThat(another.areStopped(EVENTS)).isTrue();

        one.startDropped(Schema.INITIAL);
        another.merge(one.all());
        assertThat(another.areStopped(EVENTS)).isFalse();
    }

    @Test
    void forgetsTheOldestStartsButNoStop() throws IOException {
        one.set(EVENTS, true, 1);
        one.merge(IntStream.range(2, 3000)
                .mapToObj(version -> new SendSwitches.Switch(new TableName("d", "t" + version), false, version))
                .toList());

        assertThat(one.all()).hasSize(1000);
        assertThat(one.areStopped(EVENTS)).isTrue();
    }
}
