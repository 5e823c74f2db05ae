package io.shardgate.gateway.config;

import io.shardgate.config.OwnUrl;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The {@code shardgate.gateway.*} properties.
 *
 * @param url where the other gateways reach this one; empty for the address that it listens on
 */
@ConfigurationProperties("shardgate.gateway")
record GatewayProperties(@DefaultValue("") String url) {
    GatewayProperties {
        url = OwnUrl.checked("shardgate.gateway.url", url);
    }
}
