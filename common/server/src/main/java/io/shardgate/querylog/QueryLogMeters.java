package io.shardgate.querylog;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.shardgate.error.ErrorCode;
import io.shardgate.sql.ast.TableName;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/** Counts failures by their table. Only a table that exists is named, so that no client can invent series. */
final class QueryLogMeters {
    private static final int MAX_NAMED_SERIES = 2000;
    private static final TableName NO_TABLE = new TableName("", "");

    private final MeterRegistry registry;
    private final Predicate<TableName> exists;
    private final Counter dropped;
    private final Map<Series, Counter> failures = new ConcurrentHashMap<>();

    private record Series(boolean isInsert, TableName table, int code) {}

    QueryLogMeters(MeterRegistry registry, Predicate<TableName> exists) {
        this.registry = registry;
        this.exists = exists;
        dropped = Counter.builder("shardgate.query.log.dropped")
                .description("Statements that are missing from the query log, for lack of room or a failed write")
                .register(registry);
    }

    void dropped(long statements) {
        dropped.increment((double) statements);
    }

    void failed(StatementDescription statement, int code) {
        Series series = new Series(statement.kind() == QueryKind.INSERT, statement.firstTable(), code);
        // Tables come and go, so even their names need a limit.
        if (!failures.containsKey(series) && (failures.size() >= MAX_NAMED_SERIES || !exists.test(series.table()))) {
            series = new Series(series.isInsert(), NO_TABLE, code);
        }
        failures.computeIfAbsent(series, this::register).increment();
    }

    private Counter register(Series series) {
        return Counter.builder("shardgate.statement.failures")
                .description("Statements and inserts that have failed")
                .tag("kind", series.isInsert() ? "insert" : "other")
                .tag("table", series.table().toString())
                .tag("error", ErrorCode.of(series.code()).name())
                .register(registry);
    }
}
