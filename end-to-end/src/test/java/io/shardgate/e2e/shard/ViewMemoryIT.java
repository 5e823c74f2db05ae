package io.shardgate.e2e.shard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.shardgate.block.BlockSource;
import io.shardgate.e2e.fixture.Concurrently;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.interpreter.QueryInterpreter;
import io.shardgate.interpreter.Session;
import io.shardgate.local.LocalCluster;
import io.shardgate.sql.ast.Select;
import io.shardgate.sql.parser.SqlParser;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ViewMemoryIT {
    private static final String VIEW = "SELECT median(id) AS middle FROM events_local";
    private static final int ROWS = 1_000_000;

    @TempDir
    Path root;

    @Test
    void neitherQueriesNorOtherViewsMakeAViewFailThatFitsAlone() throws IOException {
        Map<String, String> properties = Map.of("shardgate.limits.query-memory", "48MB");
        try (LocalCluster cluster = new LocalCluster(root, new LocalCluster.Shape(1, 1), 0, properties).start()) {
            Producer node = Producer.of(cluster.node(1, 1), "default");
            node.run("CREATE TABLE events_local (id UInt64) ENGINE = Null;"
                    + "CREATE MATERIALIZED VIEW middles ENGINE = MergeTree ORDER BY middle AS " + VIEW);
            List<BlockSource> unfinished = exhaust(cluster.node(1, 1).bean(QueryInterpreter.class));

            List<HttpResponse<String>> replies = Concurrently.run(
                    6, insert -> node.send("INSERT INTO events_local SELECT number FROM numbers(" + ROWS + ")"));
            unfinished.forEach(BlockSource::close);

            assertThat(replies).extracting(HttpResponse::body).containsOnly("");
            assertThat(node.count("middles")).isEqualTo(6);
        }
    }

    /** Starts queries and leaves them unread, until there is no memory for another. */
    private static List<BlockSource> exhaust(QueryInterpreter queries) {
        Select heavy = SqlParser.select("SELECT number % 100000 AS k, median(number) FROM numbers(200000) GROUP BY k");
        List<BlockSource> unfinished = new ArrayList<>();
        ShardgateException refusal = catchThrowableOfType(ShardgateException.class, () -> {
            while (unfinished.size() < 50) {
                unfinished.add(queries.select(heavy, Session.DEFAULT));
                unfinished.get(unfinished.size() - 1).next();
            }
        });
        assertThat(refusal.code()).isEqualTo(ErrorCode.MEMORY_LIMIT_EXCEEDED);
        return unfinished;
    }
}
