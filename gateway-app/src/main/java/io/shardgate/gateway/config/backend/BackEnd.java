package io.shardgate.gateway.config.backend;

import java.util.stream.Stream;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;

/** What a gateway's shards are. */
public enum BackEnd {
    NODES,
    CLICKHOUSE;

    /**
     * Any sign of ClickHouse chooses it, and its properties then insist on the URLs. Otherwise a misspelt or empty
     * {@code urls} would start a gateway that waits for nodes.
     */
    static BackEnd chosenBy(Environment environment) {
        Binder binder = Binder.get(environment);
        boolean namesClickHouse = binder.bind("shardgate.clickhouse.urls", Bindable.listOf(String.class))
                        .isBound()
                || Stream.of("url", "cluster", "user", "password", "ssl-bundle")
                        .anyMatch(name -> !binder.bind("shardgate.clickhouse." + name, String.class)
                                .orElse("")
                                .isEmpty());
        return namesClickHouse ? CLICKHOUSE : NODES;
    }
}
