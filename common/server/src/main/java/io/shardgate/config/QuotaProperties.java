package io.shardgate.config;

import io.shardgate.auth.Quota;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/** The {@code shardgate.security.users.NAME.quota} properties. */
record QuotaProperties(
        long rowsPerSecond, @DefaultValue("0") DataSize bytesPerSecond) {
    QuotaProperties {
        if (rowsPerSecond < 0 || bytesPerSecond.isNegative()) {
            throw new IllegalArgumentException("A quota cannot be negative. Leave it out, or give 0, for no limit");
        }
    }

    Quota toQuota() {
        return new Quota(rowsPerSecond, bytesPerSecond.toBytes());
    }
}
