package io.shardgate.gateway.clickhouse.dedup;

import io.shardgate.client.NoResponseException;
import io.shardgate.concurrent.BackgroundJob;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.concurrent.TimeAndRandom;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.clickhouse.client.ClickHouseClient;
import io.shardgate.gateway.clickhouse.client.ClickHouseException;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Warns if another gateway writes to the same cluster without sharing this one's block IDs. Such gateways have nothing in
 * common but ClickHouse, so each leaves its name in a setting of one HTTP session there, and looks whether it stays.
 */
public final class UnsharedGatewayCheck implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(UnsharedGatewayCheck.class);
    private static final Duration PERIOD = Duration.ofSeconds(30);

    private final ClickHouseClient client;
    private final Supplier<Optional<URI>> server;
    private final Map<String, String> session;
    private final String name;
    private final BackgroundJob job;
    private @Nullable URI signedAt;
    private volatile boolean hasFoundOne;

    /**
     * @param server gives the same server on every gateway
     * @param hasZooKeeper gateways that have one all leave the same name
     */
    public UnsharedGatewayCheck(
            ClickHouseClient client,
            Supplier<Optional<URI>> server,
            String cluster,
            boolean hasZooKeeper,
            Scheduler scheduler) {
        this.client = client;
        this.server = server;
        session = Map.of("session_id", "shardgate-gateways-" + cluster, "session_timeout", "90");
        name = hasZooKeeper ? "shared" : TimeAndRandom.current().newId().toString();
        job = new BackgroundJob("Looking for gateways that share no block IDs", scheduler, this::look);
    }

    public void start() {
        job.wake();
    }

    public boolean hasFoundOne() {
        return hasFoundOne;
    }

    @Override
    public void close() {
        job.cancel();
    }

    private Duration look() {
        try {
            Optional<URI> chosen = server.get();
            if (chosen.isPresent()) {
                signAt(chosen.get());
            }
        } catch (NoResponseException | ClickHouseException | ShardgateException failure) {
            LOG.debug("The look for other gateways is put off. {}", failure.getMessage());
        }
        return PERIOD;
    }

    private void signAt(URI chosen) throws NoResponseException, ClickHouseException {
        // A name from before this gateway's first one may be that of its own last run.
        if (chosen.equals(signedAt) && !hasFoundOne) {
            String found = client.query(chosen, "SELECT getSetting('log_comment') AS name", Map.of(), session)
                    .get(0)
                    .text("name");
            if (found.startsWith("shardgate ") && !found.equals("shardgate " + name)) {
                hasFoundOne = true;
                LOG.warn(
                        "Another gateway writes to this ClickHouse cluster and does not share this one's block IDs, so a"
                                + " retry that reaches the other gateway is stored twice. Give all of them the same"
                                + " shardgate.zookeeper.connect");
            }
        }
        client.query(chosen, "SET log_comment = 'shardgate " + name + "'", Map.of(), session);
        signedAt = chosen;
    }
}
