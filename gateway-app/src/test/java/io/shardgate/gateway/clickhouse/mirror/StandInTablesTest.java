package io.shardgate.gateway.clickhouse.mirror;

import static io.shardgate.gateway.clickhouse.mirror.FakeSystemTables.WINDOWED;
import static io.shardgate.gateway.clickhouse.mirror.MirroredGateway.table;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.block.Block;
import io.shardgate.column.LongColumn;
import io.shardgate.gateway.clickhouse.catalog.ServerCatalog;
import io.shardgate.gateway.clickhouse.encoding.EncodedInsert;
import io.shardgate.gateway.clickhouse.encoding.InsertEncoder;
import io.shardgate.gateway.fixture.FakeMachine;
import io.shardgate.protocol.BlockIdentity;
import io.shardgate.protocol.Piece;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the gateway fills, leaves to ClickHouse and refuses, for tables that it knows only from the system tables. */
class StandInTablesTest {
    private final FakeMachine machine = new FakeMachine();
    private final FakeSystemTables servers = new FakeSystemTables(2);

    @Test
    void defaultsAreLeftToClickHouseUnlessTheKeyNeedsThemOrTheyAreVolatile() {
        declare(
                "id UInt64; half UInt64 DEFAULT intDiv(id, 2); user UInt64 DEFAULT half + 1; plain String;"
                        + " odd String DEFAULT unheardOf(id); hash UInt64 MATERIALIZED cityHash64(user);"
                        + " at DateTime MATERIALIZED now(); day Date DEFAULT toDate(at); dice UInt32 ALIAS rand();"
                        + " roll UInt64 DEFAULT dice % 6; Plain String",
                "hash");
        check(gateway -> {
            assertThat(gateway.columnsSent("events", "{'id':1}")).containsExactly("id", "half", "user", "at", "roll");
            assertThat(gateway.columnsSent("events", "{'id':1,'odd':'','plain':'x'} {'id':1}"))
                    .containsExactly("id", "half", "user", "plain", "odd", "at", "roll", "?odd");
        });
    }

    @Test
    void anUnknownTypeOrFunctionRefusesOnlyTheInsertsThatNeedIt() {
        declare(
                "id UInt64; base UInt64 DEFAULT unheardOf(id); key UInt64 DEFAULT base + 1; v Variant(String, UInt8);"
                        + " state AggregateFunction(sum, UInt64); top SimpleAggregateFunction(unheardOf, UInt8)",
                "key");
        check(gateway -> {
            assertThat(gateway.columnsSent("events", "{'id':1,'key':1,'top':1}"))
                    .containsExactly("id", "key", "top");
            assertThat(gateway.columnsSent("events", "{'base':1} {'key':2}")).containsExactly("base", "key", "?base");
            assertThat(gateway.refusalOf("events", "{'id':1}"))
                    .contains("must know column key, because the sharding key needs it", "unheardOf");
            assertThat(gateway.refusalOf("events", "{'key':1,'v':'x'}")).contains("Variant(String, UInt8)");
            assertThatThrownBy(() -> gateway.insert("events", "CSV", "1,1,1,,,1", Map.of()))
                    .hasMessageContaining("column list");
        });
    }

    @Test
    void aKeyThatCannotBeComputedNeedsANamedShard() {
        declare("id UInt64", "unheardOf(id)");
        check(gateway -> {
            assertThat(gateway.refusalOf("events", "{'id':1}")).contains("sharding key of db.events", "unheardOf");
            assertThat(gateway.refusalOf("local", "{'id':1}")).contains("is not Distributed");
            for (String table : List.of("events", "local")) {
                assertThat(gateway.insert(table, "CSV", "1", Map.of("insert_shard_id", "2")))
                        .hasSize(1);
            }
        });
    }

    @Test
    void theDistributedTablesOwnDefaultsAndConstraintsApply() {
        servers.onEach(server -> server.create(
                        "local",
                        "id UInt64; a UInt8 DEFAULT 1; b UInt8 DEFAULT 2; wide UInt8; seen DateTime DEFAULT now();"
                                + " CONSTRAINT own CHECK id != 7; CONSTRAINT theirs CHECK unheardOf(id)",
                        WINDOWED)
                .create(
                        "events",
                        "id UInt64; a UInt8 DEFAULT 5; b UInt8; wide UInt64; extra UInt8; CONSTRAINT small CHECK a < 9;"
                                + " CONSTRAINT theirs CHECK unheardOf(id)",
                        "Distributed('main', 'db', 'local', id)"));
        check(gateway -> {
            Block rows = gateway.insert("events", "{'id':1}").get(0).rows();
            assertThat(rows.fields()).extracting(Field::name).containsExactly("id", "a", "b", "wide", "seen");
            assertThat(((LongColumn) rows.column("a")).get(0)).isEqualTo(5);
            assertThat(((LongColumn) rows.column("b")).get(0)).isZero();
            assertThat(gateway.refusalOf("events", "{'id':1,'a':9}")).contains("constraint small");
            assertThat(gateway.refusalOf("events", "{'id':7}")).contains("constraint own");
            assertThat(gateway.refusalOf("events", "{'id':1,'wide':300}")).contains("wide is UInt8 on the shards");
            assertThat(gateway.refusalOf("events", "{'id':1,'extra':1}")).contains("missing in the local table");
        });
    }

    @Test
    void aPartitionMustNotDependOnAClockThatOnlyClickHouseReads() {
        String columns = "id UInt64; at DateTime DEFAULT nowInBlock()";
        servers.onEach(
                server -> server.create("local", columns, WINDOWED.replace(" ORDER", " PARTITION BY toDate(at) ORDER"))
                        .create("events", columns, "Distributed('main', 'db', 'local', id)"));
        check(gateway -> {
            assertThat(gateway.refusalOf("events", "{'id':1}")).contains("another partition", "nowInBlock");
            assertThat(gateway.columnsSent("events", "{'id':1,'at':1700000000}"))
                    .containsExactly("id", "at");
        });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            MergeTree ORDER BY id | id | ALTER TABLE db.sums MODIFY SETTING non_replicated_deduplication_window = 10000
            MergeTree PARTITION BY id ORDER BY id SETTINGS non_replicated_deduplication_window = 10 | id | window of 10
            ReplicatedMergeTree ORDER BY id SETTINGS replicated_deduplication_window_seconds = 0 | id | window of 0 seconds
            ReplicatedMergeTree PARTITION BY at ORDER BY id | id | is partitioned by at
            ReplicatedMergeTree PARTITION BY id ORDER BY id | toDate(now()) AS day, day + 1 AS id | is partitioned by id
            Memory | id | has the engine Memory
            """)
    void aTargetThatCannotDropAResendRefusesOnlyTheTablesThatFeedIt(String engine, String selected, String reason) {
        declare("id UInt64", "id");
        servers.onEach(server -> server.create("hub", "id UInt64", "Null")
                .create("sums", "id UInt64; at DateTime DEFAULT now()", engine)
                .createView("first", "id UInt64", "hub", "SELECT id FROM local")
                .createView("second", "id UInt64", "sums", "SELECT " + selected + " FROM hub")
                .create("other_local", "id UInt64", WINDOWED)
                .create("other", "id UInt64", "Distributed('main', 'db', 'other_local', id)"));
        check(gateway -> {
            assertThat(gateway.refusalOf("events", "{'id':1}")).contains("the target of the view db.second", reason);
            assertThat(gateway.mirror.schema().findLocal(table("local"))).isPresent();
            assertThat(gateway.insert("other", "{'id':1}")).hasSize(1);
        });
    }

    @Test
    void aViewOnTheDistributedTableAndAnOldServerAreRefused() {
        declare("id UInt64; a UInt8 DEFAULT 1", "id");
        check(gateway -> {
            servers.server(2).version = "22.8.1";
            gateway.mirror.refresh();
            assertThat(gateway.refusalOf("events", "{'id':2} {'id':2,'a':2}")).contains("before 23.3");
            servers.server(2).version = "22.1.3";
            gateway.mirror.refresh();
            assertThat(gateway.refusalOf("events", "{'id':1}")).contains("Upgrade it to 22.2");
            servers.server(1).createView("view", "id UInt64", "local", "SELECT id FROM events");
            assertThat(gateway.refusalOf("events", "{'id':1}")).contains("The view db.view reads db.events");
        });
    }

    @Test
    void aViewThatTheAccountCannotSeeIsNotTakenToBeSafe() {
        declare("id UInt64", "id");
        servers.server(2)
                .createView("secret", "id UInt64", "sums", "SELECT id FROM local")
                .hidden
                .add("secret");
        check(gateway -> assertThat(gateway.refusalOf("events", "{'id':1}")).contains("cannot see the view db.secret"));
    }

    @Test
    void equalRowsAreARetryAndTheirOrderCountsWhereAViewReplaces() {
        declare("id UInt64; v UInt8", "id");
        check(gateway -> {
            Function<String, BlockIdentity> identity =
                    rows -> gateway.insert("events", rows).get(0).identity();
            String one = "{'id':1,'v':1} {'id':1,'v':2}";
            String other = "{'id':1,'v':2} {'id':1,'v':1}";
            assertThat(identity.apply(one)).isEqualTo(identity.apply(other));
            servers.onEach(server -> server.create("latest", "id UInt64", "Replacing" + WINDOWED)
                    .createView("view", "id UInt64", "latest", "SELECT id FROM local"));
            gateway.mirror.refresh();
            assertThat(identity.apply(one)).isEqualTo(identity.apply(one)).isNotEqualTo(identity.apply(other));
        });
    }

    @Test
    void timesWithoutAZoneAreInTheServers() {
        servers.onEach(server -> server.zone = "Asia/Tokyo");
        declare("at DateTime; times Array(DateTime64(0))", "toHour(at)");
        check(gateway -> {
            for (String row : List.of(
                    "('2024-01-01 09:00:00', ['2024-01-01 09:00:00'])",
                    "(toDateTime('2024-01-01 09:00:00'), [toDateTime64('2024-01-01 09:00:00', 0)])")) {
                Block rows =
                        gateway.insert("events", "Values", row, Map.of()).get(0).rows();
                assertThat(((LongColumn) rows.column("at")).get(0)).isEqualTo(1_704_067_200);
                assertThat(((LongColumn) rows.column("times").children().get(0)).get(0))
                        .isEqualTo(1_704_067_200);
            }
            String typed = "at\ttimes\nDateTime\tArray(DateTime64(0))\n2024-01-01 09:00:00\t[]\n";
            assertThat(gateway.insert("events", "TSVWithNamesAndTypes", typed, Map.of()))
                    .hasSize(1);
        });
    }

    @Test
    void aSessionInUtcIsRefusedWhereTheServerIsInAnotherZone() {
        servers.onEach(server -> server.zone = "Asia/Tokyo");
        declare("at DateTime", "toHour(at)");
        check(gateway -> {
            String row = "2024-01-01 09:00:00";
            assertThatThrownBy(() -> gateway.insert("events", "TSV", row, Map.of("session_timezone", "UTC")))
                    .hasMessageContainingAll("session_timezone", "Asia/Tokyo");
            assertThat(gateway.insert("events", "TSV", row, Map.of("session_timezone", "")))
                    .hasSize(1);
        });
    }

    @Test
    void queuedValuesFollowANewTypeOnlyIfNoneChanges() {
        declare("id UInt64; n Float64", "id");
        check(gateway -> {
            List<Piece> exact = gateway.insert("events", "{'id':0,'n':0.5}");
            List<Piece> inexact = gateway.insert("events", "{'id':0,'n':0.1}");
            Supplier<ServerCatalog> server = () -> {
                gateway.mirror.refresh();
                return gateway.mirror
                        .serverOf(gateway.mirror.topology().replicas().get(0))
                        .orElseThrow();
            };
            declare("id UInt64; n Float32", "id");
            EncodedInsert encoded = InsertEncoder.encode(exact, server.get());
            assertThat(encoded.fields().get(1).type()).isEqualTo(SimpleType.FLOAT32);
            assertThat(encoded.body())
                    .isEqualTo(InsertEncoder.encode(exact, server.get()).body());
            assertThat(encoded.request("t", server.get()).settings())
                    .containsOnlyKeys("async_insert", "insert_deduplication_token");
            assertThatThrownBy(() -> InsertEncoder.encode(inexact, server.get()))
                    .hasMessageContaining("accepted as Float64, and db.local now has Float32");
            declare("id UInt64", "id");
            assertThatThrownBy(() -> InsertEncoder.encode(exact, server.get()))
                    .hasMessageContaining("No such column n");

            Piece withQuorum = gateway.insert("events", "CSV", "0", Map.of("insert_quorum", "2"))
                    .get(0);
            Piece async = gateway.insert("events", "CSV", "0", Map.of("async_insert", "1"))
                    .get(0);
            assertThat(InsertEncoder.canShare(exact.get(0), withQuorum, server.get()))
                    .isFalse();
            assertThat(InsertEncoder.canShare(exact.get(0), async, server.get()))
                    .isTrue();
        });
    }

    private void declare(String columns, String key) {
        servers.onEach(server -> server.create("local", columns, WINDOWED)
                .create("events", columns, "Distributed('main', 'db', 'local', " + key + ")"));
    }

    private void check(Consumer<MirroredGateway> scenario) {
        machine.run(() -> scenario.accept(new MirroredGateway(machine, servers)));
    }
}
