package io.shardgate.querylog.tables;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.block.BlockSource;
import io.shardgate.interpreter.QueryInterpreter;
import io.shardgate.interpreter.Session;
import io.shardgate.query.QueryEngine;
import io.shardgate.querylog.Activity;
import io.shardgate.querylog.LogScan;
import io.shardgate.schema.Schema;
import io.shardgate.sql.parser.SqlParser;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ActivityTablesTest {
    private static final Instant NOW = Instant.parse("2026-01-10T12:00:00Z");

    @TempDir
    Path scratch;

    /** The span that holds a query's bound is read whole, so the scan may begin up to a quarter earlier. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "event_time > now() - INTERVAL 10 MINUTE AND user = 'a' | 600 | 752",
                "event_time_microseconds >= now64(6) - 60 | 60 | 77",
                "query_start_time >= '2026-01-10 11:00:00' | 3600 | 4502",
                "event_date = today() AND has(tables, 'db.t') | 43200 | 54002",
                "toDate(event_time) >= yesterday() | 129600 | 162002",
                "event_time > now() - 60 OR user = 'a' | 1768046400 | 1768046400",
                "event_time < now() - 60 | 1768046400 | 1768046400"
            })
    void readsTheLogOnlyAsFarBackAsTheQueryNeeds(String condition, long least, long most) {
        List<LogScan> scans = new ArrayList<>();
        Activity activity = (Activity) Proxy.newProxyInstance(
                Activity.class.getClassLoader(), new Class<?>[] {Activity.class}, (proxy, method, arguments) -> {
                    scans.add((LogScan) arguments[0]);
                    return new Activity.Gathered<>(List.of(), List.of());
                });
        Clock clock = Clock.fixed(NOW, ZoneOffset.UTC);
        try (QueryEngine engine = new QueryEngine(scratch, List.of(), 64 << 20);
                BlockSource result = new QueryInterpreter(
                                engine,
                                () -> Schema.INITIAL,
                                null,
                                List.of(new ActivityTables(activity, clock, "")),
                                clock)
                        .select(
                                SqlParser.select("SELECT query FROM system.query_log WHERE " + condition),
                                Session.DEFAULT)) {
            result.readAll();
        }

        assertThat(scans).hasSize(1);
        assertThat(Duration.between(scans.get(0).since(), NOW).toSeconds()).isBetween(least, most);
    }
}
