package io.shardgate.node.config;

import io.shardgate.config.OwnUrl;
import io.shardgate.error.ErrorCode;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The {@code shardgate.node.*} properties.
 *
 * @param shard the shard's number, counted from 1
 * @param replica the name of this replica within its shard
 * @param url where gateways and peers reach this node; empty for the address that the node listens on
 * @param snapshotEntries how many log entries make a snapshot due
 */
@ConfigurationProperties("shardgate.node")
public record NodeProperties(
        int shard,
        @DefaultValue("") String replica,
        @DefaultValue("") String url,
        @DefaultValue("1000") int snapshotEntries) {
    public NodeProperties {
        if (shard < 1 || replica.isBlank()) {
            throw ErrorCode.BAD_ARGUMENTS.exception(
                    "A node needs shardgate.node.shard (a number from 1) and shardgate.node.replica (its name)");
        }
        url = OwnUrl.checked("shardgate.node.url", url);
    }
}
