package io.shardgate.gateway.config;

import io.shardgate.error.ErrorCode;
import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The properties under {@code shardgate.insert}.
 *
 * @param linger the longest that a foreground batch waits for the producers of the last one
 */
@ConfigurationProperties("shardgate.insert")
record InsertProperties(@DefaultValue("20ms") Duration linger) {
    InsertProperties {
        if (linger.isNegative()) {
            throw ErrorCode.BAD_ARGUMENTS.exception("shardgate.insert.linger must be 0 or more, not " + linger);
        }
    }
}
