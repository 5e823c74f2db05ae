package io.shardgate.e2e.delivery;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shardgate.cluster.membership.DdlExecutor;
import io.shardgate.e2e.fixture.Concurrently;
import io.shardgate.e2e.fixture.IdTable;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import io.shardgate.format.registry.InputFormat;
import io.shardgate.insert.InsertBody;
import io.shardgate.insert.InsertRequest;
import io.shardgate.insert.InsertService;
import io.shardgate.schema.Schema;
import io.shardgate.schema.ddl.SchemaChange;
import io.shardgate.settings.StatementSettings;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.ast.TableName;
import io.shardgate.sql.parser.SqlParser;
import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Outages that are only hard because of how much waits. {@code bench/backlog.py} times them. */
class ScaleIT {
    private static final int TINY_INSERTS = 100_000;
    private static final int TABLES = 200;
    private static final int PRODUCERS = 100;

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @Test
    void drainsTinyInsertsInLargeBatchesWhileNewOnesGoOn() {
        Producer gateway = cluster.gateway();
        IdTable.create(gateway);
        cluster.stopShard(1);
        AtomicInteger next = new AtomicInteger();
        Concurrently.run(PRODUCERS, producer -> insertUpTo(TINY_INSERTS, next));
        assertThat(IdTable.queued(gateway, 1, "data_files")).isEqualTo(String.valueOf(TINY_INSERTS));
        long transactionsBefore = zooKeeper().getZxid();

        cluster.startShard(1);
        next.set(TINY_INSERTS);
        insertUpTo(TINY_INSERTS + 100, next);
        IdTable.awaitDrained(gateway);

        assertThat(cluster.node(1, 2).run("SELECT count(), uniqExact(id) FROM events_local"))
                .isEqualTo("100100\t100100");
        assertThat(zooKeeper().getZxid() - transactionsBefore).isLessThan(TINY_INSERTS / 200);
    }

    @Test
    void acceptsInsertsIntoHundredsOfTablesAndRecoversWhenEverySessionExpires() {
        Producer gateway = cluster.gateway();
        IdTable.create(gateway);
        defineAtOnce(forEachTable(
                "CREATE TABLE local# AS events_local; CREATE TABLE all# AS events_local"
                        + " ENGINE = Distributed(my_cluster, " + cluster.database() + ", local#, id)",
                ";"));

        for (int from = 0; from < 9; from += 3) {
            for (int table = 0; table < TABLES; table++) {
                gateway.run(IdTable.insert("all" + table, from, from + 3));
                if (table == TABLES / 2) {
                    List.copyOf(zooKeeper().getZKDatabase().getSessions()).forEach(zooKeeper()::expire);
                }
            }
        }
        IdTable.awaitDrained(gateway);

        for (int shard = 1; shard <= TestCluster.SHARDS; shard++) {
            String own = (shard - 1) + "\n" + (shard + 2) + "\n" + (shard + 5);
            for (int replica = 1; replica <= TestCluster.REPLICAS; replica++) {
                Producer node = cluster.node(shard, replica);
                await().ignoreExceptions()
                        .untilAsserted(
                                () -> assertThat(node.run(forEachTable("SELECT id FROM local# ORDER BY id", ";")))
                                        .isEqualTo(forEachTable(own, "\n")));
            }
        }
    }

    /** Each insert is one row for shard 1. They skip HTTP, which would take most of the test's time. */
    private boolean insertUpTo(int end, AtomicInteger next) {
        InsertService inserts = cluster.local().gateway().bean(InsertService.class);
        InsertRequest request = new InsertRequest(
                new TableName(cluster.database(), "events"), List.of(), StatementSettings.DEFAULTS, false);
        for (int number = next.getAndIncrement(); number < end; number = next.getAndIncrement()) {
            byte[] row = (TestCluster.SHARDS * number + "\n").getBytes(UTF_8);
            inserts.fromBody(request, InputFormat.TSV, new InsertBody(new ByteArrayInputStream(row), row.length, null));
        }
        return true;
    }

    /** As one change of the schema, since every member reads all of it again after each. */
    private void defineAtOnce(String statements) {
        cluster.local().gateway().bean(DdlExecutor.class).apply(before -> {
            Schema schema = before;
            for (String sql : statements.split(";", -1)) {
                schema = SchemaChange.apply(
                        schema,
                        (Statement.Ddl) SqlParser.statement(sql),
                        cluster.database(),
                        (query, known) -> List.of());
            }
            return schema;
        });
    }

    private static String forEachTable(String text, String separator) {
        return IntStream.range(0, TABLES)
                .mapToObj(table -> text.replace("#", String.valueOf(table)))
                .collect(joining(separator));
    }

    private ZooKeeperServer zooKeeper() {
        return cluster.local().zooKeeper().server();
    }
}
