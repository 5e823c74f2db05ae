package io.shardgate.querylog.tables;

import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.parquet.ColumnBounds;
import io.shardgate.query.prune.PartFilter;
import io.shardgate.query.prune.PartSummary;
import io.shardgate.sql.ast.Expression;
import io.shardgate.type.Field;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Finds how far back a query of the log must read. It cuts the past into spans that grow with their age, and prunes them
 * as a table's parts are pruned.
 */
final class EarliestTime {
    private static final long LAST_SECOND = 0xFFFF_FFFFL;
    private static final long SECONDS_A_DAY = 86_400;
    private static final long MICROS = 1_000_000;

    private EarliestTime() {}

    /** The entries that have ended from one second to another, both included. */
    private record Span(long from, long to) implements PartSummary {
        @Override
        public String partitionId() {
            return "all";
        }

        @Override
        public Optional<List<Column>> partitionValue() {
            return Optional.empty();
        }

        @Override
        public Optional<ColumnBounds> boundsOf(Field column) {
            return switch (column.name()) {
                case "event_date" -> bounds(from / SECONDS_A_DAY, to / SECONDS_A_DAY);
                case "event_time" -> bounds(from, to);
                case "event_time_microseconds" -> bounds(from * MICROS, (to + 1) * MICROS);
                case "query_start_time" -> bounds(0, to);
                case "query_start_time_microseconds" -> bounds(0, (to + 1) * MICROS);
                default -> Optional.empty();
            };
        }

        private static Optional<ColumnBounds> bounds(long min, long max) {
            return Optional.of(new ColumnBounds(new LongColumn(new long[] {min, max}), false));
        }
    }

    static Instant of(List<Expression> conditions, List<Field> fields, Instant now) {
        List<Span> spans = new ArrayList<>();
        for (long to = LAST_SECOND, age = 1; to >= 0; age += 1 + age / 4) {
            long from = Math.max(0, Math.min(to, now.getEpochSecond() - age));
            spans.add(new Span(from, to));
            to = from - 1;
        }
        PartFilter filter = new PartFilter(fields, List.of());
        for (Expression condition : conditions) {
            spans = spans.isEmpty() ? spans : filter.keep(spans, condition);
        }
        return Instant.ofEpochSecond(spans.stream().mapToLong(Span::from).min().orElse(LAST_SECOND));
    }
}
