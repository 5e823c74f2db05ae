package io.shardgate.e2e.tcp;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.e2e.fixture.IdTable;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import io.shardgate.local.ClusterMember;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The JDBC driver of the native protocol, whose revision is the oldest of the tested clients. */
class NativeJdbcTest {
    private static final String WHO = "00112233-4455-6677-8899-aabbccddeeff";
    private static final ZonedDateTime WHEN = ZonedDateTime.parse("2025-03-04T05:06:07Z");

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    /** @param text the value in TabSeparated */
    private record Sample(String type, Object value, String text) {
        Sample(String type, Object value) {
            this(type, value, value.toString());
        }
    }

    @Test
    void everyTypeIsStoredOnceAndReadsBack() throws SQLException {
        Producer gateway = cluster.gateway();
        try (Connection connection = connect(cluster.local().gateway());
                Statement statement = connection.createStatement()) {
            List<Sample> samples = samples(connection);
            gateway.run("""
                    CREATE TABLE events_local (id UInt32, %s) ENGINE = ReplicatedMergeTree ORDER BY id;
                    CREATE TABLE events AS events_local ENGINE = Distributed(my_cluster, {db}, events_local, id)
                    """.formatted(IntStream.range(0, samples.size())
                    .mapToObj(i -> "c" + i + " " + samples.get(i).type())
                    .collect(joining(", "))));
            for (int attempt = 0; attempt < 2; attempt++) {
                insert(connection, 1, samples.stream().map(Sample::value).toList());
            }
            statement.execute("SYSTEM FLUSH DISTRIBUTED events");

            // What the driver has read is sent again, so that HTTP can show it as text.
            List<Object> read = new ArrayList<>();
            try (ResultSet rows = statement.executeQuery("SELECT * EXCEPT id FROM events")) {
                while (rows.next()) {
                    for (int column = 1; column <= samples.size(); column++) {
                        read.add(rows.getObject(column));
                    }
                }
            }
            assertThat(read).hasSameSizeAs(samples);
            insert(connection, 2, read);
            statement.execute("SYSTEM FLUSH DISTRIBUTED events");

            String line = samples.stream().map(Sample::text).collect(joining("\t"));
            assertThat(gateway.run("SELECT * FROM events ORDER BY id")).isEqualTo("1\t" + line + "\n2\t" + line);
        }
    }

    @Test
    void aNodeTakesTheDriversInsertAndKnowsItsRetryOverHttp() throws SQLException {
        IdTable.createDeduplicating(cluster.gateway());
        try (Connection connection = connect(cluster.local().node(1, 1));
                Statement statement = connection.createStatement()) {
            statement.execute(IdTable.insert("events_local", 0, 3));
            cluster.node(1, 2).run(IdTable.insert("events_local", 0, 3));

            assertThat(IdTable.idsAt(cluster.node(1, 1))).containsExactly(0L, 1L, 2L);
            assertThatThrownBy(() -> statement.execute("SELECT * FROM missing"))
                    .hasMessageContaining("missing does not exist");
        }
    }

    private static List<Sample> samples(Connection connection) throws SQLException {
        return List.of(
                new Sample("Int8", Byte.MIN_VALUE),
                new Sample("Int16", Short.MIN_VALUE),
                new Sample("Int32", Integer.MIN_VALUE),
                new Sample("Int64", Long.MIN_VALUE),
                new Sample("UInt8", (short) 254),
                new Sample("UInt16", 65_534),
                new Sample("UInt32", 4_294_967_294L),
                new Sample("UInt64", new BigInteger("18446744073709551614")),
                new Sample("Float32", -1.5f),
                new Sample("Float64", 0.1),
                new Sample("Decimal(9, 2)", new BigDecimal("-1234567.89")),
                new Sample("Decimal(18, 4)", new BigDecimal("12345678901234.5678")),
                new Sample("Decimal(38, 2)", new BigDecimal("1234567890123456789012.25")),
                new Sample("Decimal(76, 2)", new BigDecimal("1234567890123456789012345678901234567890.25")),
                new Sample("String", "né\t", "né\\t"),
                new Sample("FixedString(3)", "abc"),
                new Sample("Date", LocalDate.of(2025, 3, 4)),
                new Sample("Date32", LocalDate.of(1930, 1, 2)),
                new Sample("DateTime", WHEN, "2025-03-04 05:06:07"),
                new Sample("DateTime('Asia/Tokyo')", WHEN, "2025-03-04 14:06:07"),
                new Sample("DateTime64(3, 'UTC')", WHEN.withNano(89_000_000), "2025-03-04 05:06:07.089"),
                new Sample("UUID", UUID.fromString(WHO)),
                new Sample("IPv4", 0xC0000201L, "192.0.2.1"),
                new Sample("IPv6", new BigInteger("20010db8000000000000000000000001", 16), "2001:db8::1"),
                new Sample("Enum8('a' = -1, 'b' = 2)", "b"),
                new Sample("Enum16('a' = -1, 'b' = 300)", "b"),
                new Sample("Array(Int32)", connection.createArrayOf("Int32", new Object[] {1, -2}), "[1,-2]"),
                new Sample("Tuple(Int32, String)", connection.createStruct("Tuple", new Object[] {1, "a"}), "(1,'a')"),
                new Sample("Map(String, Int32)", Map.of("k", 1), "{'k':1}"),
                new Sample("Nullable(String)", null, "\\N"),
                new Sample("Nullable(Int32)", 7),
                new Sample("LowCardinality(String)", "low"));
    }

    private static void insert(Connection connection, long id, List<Object> values) throws SQLException {
        try (PreparedStatement insert =
                connection.prepareStatement("INSERT INTO events VALUES (?" + ", ?".repeat(values.size()) + ")")) {
            insert.setLong(1, id);
            for (int i = 0; i < values.size(); i++) {
                insert.setObject(i + 2, values.get(i));
            }
            insert.addBatch();
            insert.executeBatch();
        }
    }

    /** Picks the driver by its name, because clickhouse-jdbc takes the same URLs. */
    private Connection connect(ClusterMember member) throws SQLException {
        Driver driver = DriverManager.drivers()
                .filter(each -> each.getClass().getName().startsWith("com.github.housepower."))
                .findAny()
                .orElseThrow();
        return driver.connect(
                "jdbc:clickhouse://127.0.0.1:" + member.tcpPort() + "/" + cluster.database(), new Properties());
    }
}
