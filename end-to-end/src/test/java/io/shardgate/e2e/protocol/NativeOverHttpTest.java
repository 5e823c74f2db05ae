package io.shardgate.e2e.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.e2e.fixture.ClickHouseServer;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Results in Native have the bytes that ClickHouse sends, on both sides of each revision that changed the layout. */
class NativeOverHttpTest {
    private static final String QUERY = """
            SELECT number, toDateTime(number, 'Asia/Tokyo') AS at, [toNullable(number)] AS maybe,
              toLowCardinality(toString(number)) AS word,
              CAST(map('k', word) AS Map(LowCardinality(String), String)) AS labels
            FROM numbers(3) FORMAT Native""";

    @RegisterExtension
    static final ClickHouseServer clickHouse = new ClickHouseServer();

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @Test
    void theLayoutFollowsClientProtocolVersion() {
        for (int revision : List.of(1, 54336, 54337, 54404, 54405, 54453, 54454, 54460)) {
            assertThat(resultOf(cluster.gateway(), revision))
                    .as("revision %d", revision)
                    .isEqualTo(resultOf(clickHouse.in("default"), revision));
        }
    }

    private static String resultOf(Producer server, int revision) {
        return server.with("client_protocol_version", revision).runForBytes(QUERY);
    }
}
