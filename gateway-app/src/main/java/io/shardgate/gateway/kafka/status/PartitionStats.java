package io.shardgate.gateway.kafka.status;

import java.time.Clock;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The counters and the last warning of one partition, over all its assignments since the gateway started. It is
 * thread-safe.
 */
public final class PartitionStats {
    private static final Logger LOG = LoggerFactory.getLogger(PartitionStats.class);

    private final String subject;
    private final Clock clock;
    private final Map<PartitionCounter, Long> counts = new ConcurrentHashMap<>();
    private volatile PartitionStatus.@Nullable Warning warning;

    public PartitionStats(String subject, Clock clock) {
        this.subject = subject;
        this.clock = clock;
    }

    public String subject() {
        return subject;
    }

    public void add(PartitionCounter counter, long more) {
        counts.merge(counter, more, Long::sum);
    }

    public Map<PartitionCounter, Long> counts() {
        return Map.copyOf(counts);
    }

    /** Logs and keeps a warning about skipped records. */
    public void warn(String text) {
        LOG.warn("{}: {}", subject, text);
        warning = new PartitionStatus.Warning(clock.instant(), text);
    }

    public Optional<PartitionStatus.Warning> warning() {
        return Optional.ofNullable(warning);
    }
}
