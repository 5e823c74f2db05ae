package io.shardgate.gateway.kafka.status;

import java.time.Clock;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What this gateway has seen of one partition since it started, over all its assignments. Thread-safe. */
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

    /** Reports records that were passed over. */
    public void warn(String text) {
        LOG.warn("{}: {}", subject, text);
        warning = new PartitionStatus.Warning(clock.instant(), text);
    }

    public Optional<PartitionStatus.Warning> warning() {
        return Optional.ofNullable(warning);
    }
}
