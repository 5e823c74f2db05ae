package io.shardgate.e2e.conformance;

import static org.assertj.core.api.Assertions.assertThatCode;

import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import java.io.IOException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

class ConformanceTest {
    private static final Pattern ENGINE = Pattern.compile("(ENGINE\\s*=\\s*)((?!Replicated)\\w*MergeTree)");
    private static final Pattern INSERT = Pattern.compile("INSERT INTO (\\w+)");

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    static List<Case> all() throws IOException {
        return Case.all();
    }

    static Stream<Case> ofDeduplicationAndViews() throws IOException {
        return Case.all().stream().filter(each -> each.name().matches("(dedup|views)/.*"));
    }

    static Stream<Case> ofTypesEnginesAndLifecycle() throws IOException {
        return Case.all().stream().filter(each -> each.name().matches("(types|engines|lifecycle)/.*"));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("all")
    void givesTheExpectedResults(Case each) {
        each.checkOn(cluster.gateway(), cluster.node(1, 1));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("ofDeduplicationAndViews")
    @Tag("slow")
    void givesTheSameOnReplicatedTablesWithInsertsAlternatingBetweenReplicas(Case each) {
        int inserts = 0;
        for (JsonNode step : each.steps()) {
            String sql = Case.sqlOf(step);
            inserts += sql.startsWith("INSERT") ? 1 : 0;
            // So a read goes to the replica that did not take the last insert.
            int replica = 1 + (sql.startsWith("INSERT") ? inserts : inserts + 1) % 2;
            Producer server = each.isForGateway() ? cluster.gateway() : cluster.node(2, replica);
            assertThatCode(() -> Case.check(step, onReplicated(sql), server))
                    .as(each.name())
                    .doesNotThrowAnyException();
        }
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("ofTypesEnginesAndLifecycle")
    void givesTheSameThroughTheGatewaysQueueIntoReplicatedTables(Case each) {
        Producer gateway = cluster.gateway();
        boolean isAltered = false;
        for (JsonNode step : each.steps()) {
            String sql = Case.sqlOf(step);
            isAltered |= sql.startsWith("ALTER");
            Matcher insert = INSERT.matcher(sql);
            if (insert.lookingAt()) {
                // The key is constant, because a case expects rows with one sort key to meet in one table.
                gateway.run((isAltered ? "CREATE OR REPLACE TABLE" : "CREATE TABLE IF NOT EXISTS")
                        + " %1$s_all AS %1$s ENGINE = Distributed(default, {db}, %1$s, 1)".formatted(insert.group(1)));
                String distributed = insert.group(1) + "_all";
                Case.check(step, insert.replaceFirst("INSERT INTO " + distributed), gateway);
                gateway.run("SYSTEM FLUSH DISTRIBUTED " + distributed);
            } else {
                Case.check(step, ENGINE.matcher(sql).replaceAll("$1Replicated$2"), gateway);
            }
        }
    }

    private static String onReplicated(String sql) {
        Matcher engine = ENGINE.matcher(sql);
        String renamed = engine.replaceAll("$1Replicated$2").replace("non_replicated_dedup", "replicated_dedup");
        if (!engine.reset().find() || sql.contains("non_replicated_dedup")) {
            return renamed;
        }
        String noWindow = " SETTINGS replicated_deduplication_window = 0";
        return renamed.contains(" SETTINGS ")
                ? renamed.replaceFirst(" SETTINGS ", noWindow + ", ")
                : renamed.replaceFirst("( AS SELECT|$)", noWindow + "$1");
    }
}
