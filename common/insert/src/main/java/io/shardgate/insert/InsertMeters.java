package io.shardgate.insert;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.schema.DistributedTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import io.shardgate.settings.InsertSettings;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** The metrics that count and time inserts, tagged with their mode and their outcome. */
final class InsertMeters {
    private static final Duration[] BUCKETS = LongStream.of(1, 3, 10, 30, 100, 300, 1000, 3000, 10_000, 30_000)
            .mapToObj(Duration::ofMillis)
            .toArray(Duration[]::new);

    private final MeterRegistry registry;
    private final Map<Mode, Function<Outcome, Series>> byMode = new ConcurrentHashMap<>();

    private enum Mode {
        BACKGROUND,
        FOREGROUND,
        CHOSEN_SHARD,
        LOCAL_TABLE
    }

    private enum Outcome {
        QUEUED,
        STORED,
        DUPLICATE,
        CONFLICT,
        REFUSED,
        UNAVAILABLE,
        UNKNOWN
    }

    private record Series(Timer inserts, Counter rows) {}

    InsertMeters(MeterRegistry registry) {
        this.registry = registry;
    }

    Receipt measured(InsertRequest request, Schema schema, Supplier<Receipt> insert) {
        Function<Outcome, Series> seriesOf = byMode.computeIfAbsent(modeOf(request, schema), this::register);
        long start = System.nanoTime();
        try {
            Receipt receipt = insert.get();
            Series series = seriesOf.apply(outcomeOf(receipt));
            series.inserts().record(System.nanoTime() - start, TimeUnit.NANOSECONDS);
            series.rows().increment((double) receipt.rows());
            return receipt;
        } catch (RuntimeException failure) {
            failed(request, schema, start, ShardgateException.of(failure));
            throw failure;
        }
    }

    void failed(InsertRequest request, Schema schema, long startNanos, ShardgateException failure) {
        byMode.computeIfAbsent(modeOf(request, schema), this::register)
                .apply(outcomeOf(failure))
                .inserts()
                .record(System.nanoTime() - startNanos, TimeUnit.NANOSECONDS);
    }

    /**
     * Registers all outcomes of a mode at once, because Prometheus's {@code rate()} misses the event that creates a
     * series.
     */
    private Function<Outcome, Series> register(Mode mode) {
        Map<Outcome, Series> all = new EnumMap<>(Outcome.class);
        for (Outcome outcome : Outcome.values()) {
            Tags tags = Tags.of("mode", label(mode), "outcome", label(outcome));
            Timer inserts = Timer.builder("shardgate.inserts")
                    .description("Inserts, from the end of the upload to the answer")
                    .serviceLevelObjectives(BUCKETS)
                    .tags(tags)
                    .register(registry);
            Counter rows = Counter.builder("shardgate.insert.rows")
                    .description("Rows of acknowledged inserts")
                    .tags(tags)
                    .register(registry);
            all.put(outcome, new Series(inserts, rows));
        }
        return outcome -> requireNonNull(all.get(outcome));
    }

    private static Mode modeOf(InsertRequest request, Schema schema) {
        Table table = schema.tables().get(request.table());
        if (request.settings().get(InsertSettings.SHARD_ID) != 0) {
            return Mode.CHOSEN_SHARD;
        }
        if (table != null && !(table instanceof DistributedTable)) {
            return Mode.LOCAL_TABLE;
        }
        return request.settings().get(InsertSettings.FOREGROUND) ? Mode.FOREGROUND : Mode.BACKGROUND;
    }

    private static Outcome outcomeOf(Receipt receipt) {
        return switch (receipt.state()) {
            case QUEUED, PARKED -> Outcome.QUEUED;
            case STORED -> Outcome.STORED;
            case DUPLICATE -> Outcome.DUPLICATE;
            case CONFLICT -> Outcome.CONFLICT;
            case IN_DOUBT, DISCARDED, FAILED, UNKNOWN -> Outcome.UNKNOWN;
        };
    }

    private static Outcome outcomeOf(ShardgateException failure) {
        if (failure.code() == ErrorCode.UNKNOWN_STATUS_OF_INSERT) {
            return Outcome.UNKNOWN;
        }
        return failure.isTransient() ? Outcome.UNAVAILABLE : Outcome.REFUSED;
    }

    private static String label(Enum<?> value) {
        return value.name().toLowerCase(Locale.ROOT);
    }
}
