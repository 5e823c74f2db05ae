package io.shardgate.gateway.clickhouse.dedup;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.gateway.clickhouse.client.ClickHouseClient;
import io.shardgate.gateway.clickhouse.client.InsertRequest;
import io.shardgate.gateway.clickhouse.client.Row;
import io.shardgate.gateway.fixture.FakeMachine;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UnsharedGatewayCheckTest {
    private final FakeMachine machine = new FakeMachine();

    /** One session's setting. */
    private final ClickHouseClient session = new ClickHouseClient() {
        private String comment = "";

        @Override
        public List<Row> query(URI server, String sql, Map<String, ?> parameters, Map<String, String> settings) {
            comment = sql.startsWith("SET") ? sql.split("'", -1)[1] : comment;
            return List.of(new Row(Map.of("name", comment)));
        }

        @Override
        public void insert(URI server, InsertRequest request, BooleanSupplier shouldCancel) {
            throw new AssertionError("The check inserts nothing");
        }
    };

    private UnsharedGatewayCheck runFor40Seconds(boolean hasZooKeeper) {
        UnsharedGatewayCheck check = new UnsharedGatewayCheck(
                session, () -> Optional.of(URI.create("ch")), "main", hasZooKeeper, machine.scheduler());
        check.start();
        FakeMachine.pause(40_000);
        return check;
    }

    @ParameterizedTest
    @CsvSource({"false,false,true", "true,false,true", "true,true,false"})
    void findsAnotherGatewayUnlessBothHaveZooKeeper(boolean firstHas, boolean secondHas, boolean isFound) {
        machine.run(() -> assertThat(List.of(runFor40Seconds(firstHas), runFor40Seconds(secondHas)))
                .allMatch(check -> check.hasFoundOne() == isFound));
    }

    @Test
    void doesNotTakeItsOwnLastRunForAnotherGateway() {
        machine.run(() -> {
            runFor40Seconds(false).close();
            assertThat(runFor40Seconds(false).hasFoundOne()).isFalse();
        });
    }
}
