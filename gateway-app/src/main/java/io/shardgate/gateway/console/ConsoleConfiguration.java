package io.shardgate.gateway.console;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.shardgate.concurrent.BackgroundJob;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.gateway.delivery.admin.QueueAdmin;
import io.shardgate.gateway.delivery.admin.QueueStatus;
import java.time.Clock;
import java.util.Set;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The beans that sample the gateway's metrics for the console's charts. */
@Configuration(proxyBeanMethods = false)
class ConsoleConfiguration {
    private static final Set<String> FAILED_OUTCOMES = Set.of("refused", "unavailable", "unknown");

    @Bean
    IngestHistory history(Clock clock, MeterRegistry meters, QueueAdmin queues) {
        return new IngestHistory(
                clock, () -> new IngestHistory.Totals(acceptedRows(meters), failedInserts(meters), backlog(queues)));
    }

    @Bean(initMethod = "wake")
    BackgroundJob historySampling(IngestHistory history, Scheduler scheduler) {
        return new BackgroundJob("Sampling for the console's charts", scheduler, history::sample);
    }

    private static long acceptedRows(MeterRegistry meters) {
        double inserted = meters.find("shardgate.insert.rows").counters().stream()
                .mapToDouble(Counter::count)
                .sum();
        double consumed = meters.find("shardgate.kafka.rows").functionCounters().stream()
                .mapToDouble(FunctionCounter::count)
                .sum();
        return (long) (inserted + consumed);
    }

    private static long failedInserts(MeterRegistry meters) {
        return meters.find("shardgate.inserts").tag("outcome", FAILED_OUTCOMES::contains).timers().stream()
                .mapToLong(Timer::count)
                .sum();
    }

    private static long backlog(QueueAdmin queues) {
        return QueueStatus.total(queues.statuses(), QueueStatus::dataCompressedBytes);
    }
}
