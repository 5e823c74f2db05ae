package io.shardgate.gateway.coordination;

import static io.shardgate.gateway.fixture.FakeMachine.pause;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.cluster.membership.DroppedTableExpiry;
import io.shardgate.cluster.zookeeper.ZnodeStore;
import io.shardgate.gateway.fixture.FakeMachine;
import io.shardgate.schema.history.InactiveTable;
import io.shardgate.schema.history.NameHistory;
import io.shardgate.schema.history.SchemaHistory;
import io.shardgate.sql.ast.TableName;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DroppedTableExpiryTest {
    private static final String TABLE = " (id UInt64) ENGINE = MergeTree ORDER BY id";

    private final FakeMachine machine = new FakeMachine();
    private Duration clockError = Duration.ZERO;

    @TempDir
    Path folder;

    @Test
    void aDroppedTableStaysForAnHourWhateverOneClockShows() {
        machine.run(() -> {
            ZnodeStore znodes = machine.newZooKeeper();
            Clock right = machine.clock();
            FakeGateway other =
                    new FakeGateway(machine, znodes, Files.createDirectory(folder.resolve("right")), right::instant);
            new DroppedTableExpiry(other.cluster, other.ddl, other.clock, machine.scheduler()).start();
            FakeGateway wrong = new FakeGateway(
                    machine,
                    znodes,
                    Files.createDirectory(folder.resolve("wrong")),
                    () -> right.instant().plus(clockError));
            new DroppedTableExpiry(wrong.cluster, wrong.ddl, wrong.clock, machine.scheduler()).start();

            clockError = Duration.ofDays(-8);
            wrong.run("CREATE TABLE t" + TABLE, "CREATE TABLE away" + TABLE, "DROP TABLE t", "DETACH TABLE away");
            clockError = Duration.ofDays(8);
            pause(Duration.ofMinutes(59).toMillis());
            assertThat(wrong.cluster.schema().keptIds()).hasSize(2);

            pause(Duration.ofMinutes(2).toMillis());
            assertThat(wrong.cluster.schema().history().inactive())
                    .map(table -> table.name().table())
                    .containsExactly("away");
        });
    }

    @Test
    void theEarliestDroppedTablesGiveWayWhenTheSchemaIsFull() {
        machine.run(() -> {
            FakeGateway gateway = new FakeGateway(machine, machine.newZooKeeper(), folder, machine.clock()::instant);
            Random random = new Random(1);
            gateway.ddl.apply(schema -> schema.nextVersion()
                    .withHistory(new SchemaHistory(
                            Map.of(),
                            List.of(),
                            IntStream.range(0, 4)
                                    .mapToObj(number -> dropped(number, random))
                                    .toList(),
                            List.of(),
                            List.of())));

            assertThat(gateway.cluster.schema().history().dropped())
                    .map(table -> table.name().table())
                    .containsExactly("t1", "t2", "t3");
        });
    }

    /** Its definition takes 300 kB however it is compressed. */
    private static InactiveTable dropped(int number, Random random) {
        byte[] noise = new byte[300_000];
        random.nextBytes(noise);
        return new InactiveTable(
                new UUID(0, number),
                new TableName("default", "t" + number),
                "MergeTree",
                Base64.getEncoder().encodeToString(noise),
                NameHistory.NONE,
                1,
                0);
    }
}
