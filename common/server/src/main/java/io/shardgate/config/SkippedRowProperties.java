package io.shardgate.config;

import io.shardgate.insert.skipped.SkippedRowLimits;
import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/** The {@code shardgate.skipped-rows} properties, which bound the bad rows that one process keeps. */
@ConfigurationProperties("shardgate.skipped-rows")
record SkippedRowProperties(
        @DefaultValue("64MB") DataSize tableSize,
        @DefaultValue("512MB") DataSize totalSize,
        @DefaultValue("7d") Duration maxAge) {
    SkippedRowProperties {
        if (tableSize.isNegative() || totalSize.isNegative() || maxAge.isNegative() || maxAge.isZero()) {
            throw new IllegalArgumentException(
                    "shardgate.skipped-rows needs sizes of 0 or more, and a max-age of more than 0");
        }
    }

    SkippedRowLimits toLimits() {
        return new SkippedRowLimits(tableSize.toBytes(), totalSize.toBytes(), maxAge);
    }
}
