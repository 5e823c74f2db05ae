package io.shardgate.gateway.clickhouse.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.cluster.zookeeper.ZnodeStore;
import io.shardgate.gateway.fixture.FakeMachine;
import io.shardgate.gateway.kafka.checkpoint.ForkRegistry;
import io.shardgate.gateway.kafka.checkpoint.ForkRegistry.Fork;
import io.shardgate.rowhash.Hash128;
import io.shardgate.store.Catalog;
import java.nio.file.Path;
import java.util.Optional;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProgressRegistryTest {
    private static final Hash128 PARTITION = Hash128.of("partition");
    private static final UUID ORIGIN = new UUID(0, 1);

    private final FakeMachine machine = new FakeMachine();

    @Test
    void gatewaysWithZooKeeperGoByTheLatestNoteOfEither(@TempDir Path folder) {
        machine.run(() -> {
            Optional<ZnodeStore> shared = Optional.of(machine.newZooKeeper());
            Catalog catalog = machine.newCatalog(folder.resolve("one"));
            ForkRegistry one = new ProgressRegistry(catalog, shared);
            ForkRegistry other = new ProgressRegistry(machine.newCatalog(folder.resolve("other")), shared);
            assertThat(one.find(PARTITION)).isEmpty();

            one.noteStored(PARTITION, () -> new Fork(ORIGIN, ORIGIN, 10, -1));
            other.noteStored(PARTITION, () -> new Fork(ORIGIN, ORIGIN, 20, -1));
            assertThat(one.find(PARTITION).orElseThrow().offset()).isEqualTo(20);

            ForkRegistry cutOff = new ProgressRegistry(catalog, Optional.empty());
            cutOff.noteStored(PARTITION, () -> new Fork(ORIGIN, ORIGIN, 30, -1));
            assertThat(one.find(PARTITION).orElseThrow().offset()).isEqualTo(30);

            Fork afterTruncation = new Fork(ORIGIN, new UUID(0, 2), 25, -1);
            other.put(PARTITION, afterTruncation);
            assertThat(one.find(PARTITION)).contains(afterTruncation);
        });
    }
}
