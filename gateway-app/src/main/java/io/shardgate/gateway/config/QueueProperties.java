package io.shardgate.gateway.config;

import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * The properties under {@code shardgate.queue}.
 *
 * @param diskReserve how much of the disk the queues leave free
 * @param drainTimeout how long a gateway that is stopping goes on sending
 */
@ConfigurationProperties("shardgate.queue")
record QueueProperties(
        @DefaultValue("128MB") DataSize diskReserve,
        @DefaultValue("20s") Duration drainTimeout) {}
