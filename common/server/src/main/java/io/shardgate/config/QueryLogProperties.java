package io.shardgate.config;

import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/** The {@code shardgate.query-log} properties, which bound each process's log on disk. */
@ConfigurationProperties("shardgate.query-log")
public record QueryLogProperties(
        @DefaultValue("128MB") DataSize maxSize,
        @DefaultValue("7d") Duration maxAge) {
    public QueryLogProperties {
        if (maxSize.toMegabytes() < 1) {
            throw new IllegalArgumentException("shardgate.query-log.max-size must be 1MB or more, not " + maxSize);
        }
        if (maxAge.toMinutes() < 1 || maxAge.toDays() > 36_500) {
            throw new IllegalArgumentException("shardgate.query-log.max-age must be from 1m to 36500d, not " + maxAge);
        }
    }
}
