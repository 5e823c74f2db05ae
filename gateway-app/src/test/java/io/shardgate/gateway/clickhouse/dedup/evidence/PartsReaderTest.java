package io.shardgate.gateway.clickhouse.dedup.evidence;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.client.NoResponseException;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.clickhouse.client.ClickHouseClient;
import io.shardgate.gateway.clickhouse.client.ClickHouseException;
import io.shardgate.gateway.clickhouse.client.InsertRequest;
import io.shardgate.gateway.clickhouse.client.Row;
import io.shardgate.gateway.fixture.FakeMachine;
import io.shardgate.sql.ast.TableName;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;

/** A replica may lag behind its table's log, and what it has yet to fetch or drop must not be missed. */
class PartsReaderTest {
    private final FakeMachine machine = new FakeMachine();
    private long logPointer = 8;
    private List<Row> queue = List.of();

    private final ClickHouseClient replica = new ClickHouseClient() {
        @Override
        public List<Row> query(URI server, String sql, Map<String, ?> parameters, Map<String, String> settings) {
            if (sql.contains("system.replicas")) {
                return List.of(new Row(Map.of("log_max_index", 7, "log_pointer", logPointer, "is_readonly", 0)));
            }
            return sql.contains("system.replication_queue")
                    ? queue
                    : List.of(new Row(Map.of(
                            "now",
                            100,
                            "uptime",
                            50,
                            "id",
                            "a-b",
                            "engine",
                            "ReplicatedMergeTree",
                            "active_parts",
                            List.of("p_0_4_1 9 90 abc"))));
        }

        @Override
        public void insert(URI server, InsertRequest request, BooleanSupplier shouldCancel) {
            throw new AssertionError("Reading parts inserts nothing");
        }
    };

    private TableParts read() throws NoResponseException, ClickHouseException {
        return new PartsReader(replica, URI.create("ch"), new TableName("db", "t"))
                .all(true)
                .orElseThrow();
    }

    @Test
    void countsAPartThatIsStillToBeFetched() throws Exception {
        queue = List.of(new Row(Map.of("type", "GET_PART", "new_part_name", "p_5_5_0")));
        assertThat(read().parts()).extracting(TableParts.Part::maxBlock).containsExactlyInAnyOrder(4L, 5L);
    }

    @Test
    void putsOffItsAnswerWhileADropMayBeOnItsWay() {
        machine.run(() -> {
            queue = List.of(new Row(Map.of("type", "DROP_RANGE", "new_part_name", "p_0_5_999999999")));
            assertThatThrownBy(this::read).hasMessageContaining("DROP_RANGE").matches(PartsReaderTest::isTransient);
            logPointer = 7;
            assertThatThrownBy(this::read).hasMessageContaining("behind").matches(PartsReaderTest::isTransient);
        });
    }

    private static boolean isTransient(Throwable failure) {
        return ShardgateException.of(failure).isTransient();
    }
}
