package io.shardgate.e2e.shard;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.cluster.membership.ClusterMembership;
import io.shardgate.cluster.membership.DdlExecutor;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import io.shardgate.schema.alter.TypeChecks;
import io.shardgate.schema.column.TypeCheck;
import io.shardgate.sql.ast.TableName;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ColumnChangesTest {
    private static final String SWAP = "RENAME COLUMN a TO t; RENAME COLUMN b TO a; RENAME COLUMN t TO b";

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @Test
    void partsPiecesAndBlockIdsFollowTheirColumns() {
        Producer gateway = create("id UInt64, extra String, a String, b String, e Enum8('x' = 1), n Nullable(UInt8)");
        String row = "INSERT INTO events VALUES (1, 'old', 'a1', 'b1', 'x', 1)";
        gateway.inForeground().run(row);
        gateway.run(
                "SYSTEM STOP DISTRIBUTED SENDS events; INSERT INTO events VALUES (2, 'old', 'a2', 'b2', 'x', NULL)");

        alterBoth(SWAP);
        gateway.inForeground().run(row);
        alterBoth("DROP COLUMN extra; ADD COLUMN extra String DEFAULT 'new'; MODIFY COLUMN e Enum8('y' = 1);"
                + "MODIFY COLUMN e String, MODIFY COLUMN n UInt16 DEFAULT 7");
        gateway.run("SYSTEM START DISTRIBUTED SENDS events; SYSTEM FLUSH DISTRIBUTED events");

        String query = "SELECT id, a, b, extra, e, n FROM events WHERE e = 'y' AND a LIKE 'b%' ORDER BY id";
        String expected = "1\tb1\ta1\tnew\ty\t1\n2\tb2\ta2\tnew\ty\t7";
        assertThat(gateway.run(query)).isEqualTo(expected);
        gateway.run("OPTIMIZE TABLE events_local FINAL");
        assertThat(gateway.run(query)).isEqualTo(expected);
    }

    @Tag("slow")
    @Test
    void aValueThatDoesNotFitRefusesTheChangeWhereverItIs() {
        Producer gateway = create("id UInt64, n UInt16");
        String narrow = "ALTER TABLE events_local MODIFY COLUMN n UInt8, ADD COLUMN more String";
        gateway.inForeground().run("INSERT INTO events SELECT number, 200 FROM numbers(30)");
        gateway.run("SYSTEM STOP DISTRIBUTED SENDS events; INSERT INTO events VALUES (31, 300)");

        assertThat(gateway.refusalOf(narrow).toString()).contains("may not be stored yet");
        gateway.run("SYSTEM START DISTRIBUTED SENDS events");
        assertThat(gateway.refusalOf(narrow).toString()).contains("from UInt16 to UInt8", "300");
        gateway.run("ALTER TABLE events_local ADD COLUMN kept UInt8; ALTER TABLE events_local UPDATE kept = 1 WHERE 1");
        assertThat(gateway.refusalOf("ALTER TABLE events_local CLEAR COLUMN kept, MODIFY COLUMN n UInt8")
                        .toString())
                .contains("300");
        assertThat(gateway.run("SELECT sum(kept) FROM events_local")).isEqualTo("31");
        gateway.run("ALTER TABLE events_local DETACH PARTITION tuple()");
        assertThat(gateway.refusalOf(narrow).toString()).contains("300");
        assertThat(gateway.run("SHOW CREATE TABLE events_local"))
                .contains("UInt16")
                .doesNotContain("more");

        gateway.inForeground().run("INSERT INTO events VALUES (32, 400)");
        gateway.run("ALTER TABLE events_local DELETE WHERE n > 255;" + narrow
                + "; ALTER TABLE events_local ATTACH PARTITION tuple()");
        assertThat(gateway.run("SELECT sum(n), count() FROM events")).isEqualTo("6000\t30");
        assertThat(gateway.refusalOf("INSERT INTO events VALUES (33, 300)").toString())
                .contains("UInt8");
    }

    @Tag("slow")
    @Test
    void aCheckRefusesOnlyWhatDoesNotFitAndEndsWithItsStatement() {
        Producer gateway = create("id UInt64, n UInt16");
        DdlExecutor ddl = cluster.local().gateway().bean(DdlExecutor.class);
        TableName name = new TableName(cluster.database(), "events_local");
        UUID table = cluster.local()
                .gateway()
                .bean(ClusterMembership.class)
                .schema()
                .table(name)
                .id();
        Consumer<UUID> begin = owner -> ddl.apply(schema -> TypeChecks.with(
                schema,
                schema.table(name),
                new TypeCheck(owner, schema.version() + 1, new TreeMap<>(Map.of(2, "UInt8")), new TreeMap<>())));
        String misfit = "INSERT INTO events_local VALUES (1, 300)";

        ddl.whileOwningCheckOf(table, owner -> {
            begin.accept(owner);
            gateway.run("INSERT INTO events VALUES (2, 200)");
            assertThat(gateway.refusalOf("INSERT INTO events VALUES (1, 300)").toString())
                    .contains("Try again");
            assertThat(cluster.node(1, 1).refusalOf(misfit).toString()).contains("Try again");
            assertThat(gateway.refusalOf("ALTER TABLE events_local UPDATE n = 300 WHERE 1")
                            .toString())
                    .contains("Try again");
        });
        ddl.apply(UnaryOperator.identity());
        cluster.node(1, 1).run(misfit);

        begin.accept(new UUID(0, 1));
        ddl.apply(UnaryOperator.identity());
        cluster.node(1, 1).run("INSERT INTO events_local VALUES (3, 400)");
    }

    @Tag("slow")
    @Test
    void aRetryIsStoredOnceAcrossEveryChange() {
        Producer gateway = create("id UInt64, a String, b UInt8 DEFAULT 1, c Float32, gone Array(String)")
                .inForeground();
        String rows = LongStream.range(0, 12)
                .mapToObj(id -> "{\"id\": " + id + ", \"a\": \"7\", \"c\": 0.1, \"gone\": [\"x\"]}")
                .collect(joining("\n"));
        Runnable send = () -> {
            assertThat(gateway.postRows("events", rows).statusCode()).isEqualTo(200);
            assertThat(cluster.node(1, 1).postRows("events_local", rows).statusCode())
                    .isEqualTo(200);
        };
        send.run();

        for (String change : List.of(
                "MODIFY COLUMN a UInt8, MODIFY COLUMN c Float64 FIRST, MODIFY COLUMN b DEFAULT 2",
                "DROP COLUMN gone, RENAME COLUMN a TO z",
                "ADD COLUMN gone Array(Nullable(String)) AFTER c")) {
            alterBoth(change);
            send.run();
            assertThat(gateway.count("events")).as(change).isEqualTo(24);
        }
    }

    @Tag("slow")
    @Test
    void theDistributedTableMayChangeFirstOrLastAndViewsFollow() {
        Producer gateway = create("id UInt64, a UInt8, gone String").inForeground();
        gateway.run("""
                CREATE TABLE sums (id UInt64, a UInt64) ENGINE = ReplicatedSummingMergeTree ORDER BY id;
                CREATE MATERIALIZED VIEW v TO sums AS SELECT id, sum(a) AS a FROM events_local GROUP BY id;
                CREATE TABLE all_sums AS sums ENGINE = Distributed(my_cluster, currentDatabase(), sums);
                ALTER TABLE events RENAME COLUMN a TO b; INSERT INTO events VALUES (1, 1, 'x');
                ALTER TABLE events_local RENAME COLUMN a TO b; ALTER TABLE events_local RENAME COLUMN b TO c, DROP COLUMN gone;
                ALTER TABLE sums RENAME COLUMN a TO total; INSERT INTO events VALUES (1, 2, 'x');
                ALTER TABLE events RENAME COLUMN b TO c, DROP COLUMN gone; ALTER TABLE all_sums RENAME COLUMN a TO total;
                ALTER TABLE v MODIFY QUERY SELECT id, c * 100 AS total FROM events_local; INSERT INTO events VALUES (1, 4)""");

        assertThat(gateway.run("SELECT sum(c) FROM events")).isEqualTo("7");
        assertThat(gateway.run("SELECT sum(total) FROM all_sums")).isEqualTo("403");
        assertThat(gateway.refusalOf("ALTER TABLE events_local DROP COLUMN c").toString())
                .contains("would break the materialized view");
    }

    private Producer create(String columns) {
        Producer gateway = cluster.gateway();
        gateway.run(
                "CREATE TABLE events_local (" + columns + ") ENGINE = ReplicatedMergeTree ORDER BY id;"
                        + "CREATE TABLE events AS events_local ENGINE = Distributed(my_cluster, currentDatabase(), events_local, rand())");
        return gateway;
    }

    private void alterBoth(String changes) {
        for (String change : changes.split(";", -1)) {
            cluster.gateway().run("ALTER TABLE events_local " + change + "; ALTER TABLE events " + change);
        }
    }
}
