package io.shardgate.gateway.clickhouse.kafka;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.shardgate.gateway.clickhouse.delivery.settling.InsertSender;
import io.shardgate.gateway.clickhouse.delivery.settling.ShardServers;
import io.shardgate.gateway.delivery.transport.Destination;
import io.shardgate.sql.ast.TableName;
import java.util.UUID;

/**
 * Keeps a partition's senders from one range to the next, so that they can reuse their sessions and baselines. A sender
 * comes back only once its last insert is settled. So no two transfers share one, and no later insert opens a session
 * in which an earlier attempt may still arrive.
 */
final class SenderPool {
    private final InsertSender.Factory factory;
    private final Cache<Key, InsertSender> idle = Caffeine.newBuilder()
            .expireAfterWrite(ShardServers.SESSION_TIMEOUT)
            .executor(Runnable::run)
            .build();

    private record Key(UUID source, Destination destination, TableName table) {}

    SenderPool(InsertSender.Factory factory) {
        this.factory = factory;
    }

    InsertSender take(UUID source, Destination destination, TableName table) {
        InsertSender kept = idle.asMap().remove(new Key(source, destination, table));
        return kept != null ? kept : factory.to(destination, table);
    }

    void giveBack(UUID source, Destination destination, TableName table, InsertSender sender) {
        idle.put(new Key(source, destination, table), sender);
    }
}
