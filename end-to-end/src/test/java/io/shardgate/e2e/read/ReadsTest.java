package io.shardgate.e2e.read;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import io.shardgate.error.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ReadsTest {
    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @Test
    void finalShowsWhatAMergeWouldLeave() {
        Producer gateway = cluster.gateway().inForeground();
        gateway.run("CREATE TABLE local (k UInt8, v String) ENGINE = ReplicatedReplacingMergeTree ORDER BY k");
        gateway.run("CREATE TABLE t AS local ENGINE = Distributed(my_cluster, {db}, local, k)");
        gateway.run("INSERT INTO t SELECT number, 'old' FROM numbers(4)");
        gateway.run("INSERT INTO t SELECT number, 'new' FROM numbers(3)");

        String unmerged = gateway.run("SELECT * FROM t FINAL ORDER BY k");
        gateway.run("OPTIMIZE TABLE local FINAL");

        assertThat(unmerged)
                .isEqualTo("0\tnew\n1\tnew\n2\tnew\n3\told")
                .isEqualTo(gateway.run("SELECT * FROM t ORDER BY k"));
    }

    @Test
    void aQueryOpensOnlyThePartsThatItsConditionAllows() throws IOException {
        Producer node = cluster.node(1, 1);
        node.run("CREATE TABLE t (day Date, k UInt8) ENGINE = MergeTree PARTITION BY day ORDER BY k");
        node.run("INSERT INTO t VALUES ('2026-01-01', 1), ('2026-01-02', 2)");
        String parts = "SELECT path FROM system.parts WHERE database = '{db}' AND partition_id = '20260101'";
        Path first = Path.of(node.run(parts));
        Path aside = Files.move(first, first.resolveSibling("aside"));
        try {
            assertThat(cluster.gateway().run("SELECT k, _partition_id FROM t WHERE day > '2026-01-01'"))
                    .isEqualTo("2\t20260102");
        } finally {
            Files.move(aside, first);
        }
        assertThat(node.run("SELECT sum(k) FROM t")).isEqualTo("3");
    }

    @Test
    void finalIsRefusedWhereRowsAreNeverCombined() {
        cluster.gateway().run("CREATE TABLE t (k UInt8) ENGINE = MergeTree ORDER BY k");

        assertThat(cluster.gateway().refusalOf("SELECT * FROM t FINAL").code()).isEqualTo(ErrorCode.ILLEGAL_FINAL);
    }

    @Test
    void stockDuckDbReadsAPartFromThePathInSystemParts() throws SQLException {
        Producer node = cluster.node(1, 1);
        node.run("CREATE TABLE t (id UInt64, day Date, price Decimal(9, 2), tags Array(String), ref Nullable(String))"
                + " ENGINE = MergeTree ORDER BY id");
        node.run("INSERT INTO t VALUES (18446744073709551615, '2025-01-30', 19.99, ['é', 'b'], NULL)");
        String path = node.run("SELECT path FROM system.parts WHERE database = '{db}' AND active");

        try (Connection duckDb = DriverManager.getConnection("jdbc:duckdb:");
                PreparedStatement query =
                        duckDb.prepareStatement("SELECT typeof(p), p::VARCHAR FROM read_parquet(?) p")) {
            query.setString(1, path);
            try (ResultSet row = query.executeQuery()) {
                assertThat(row.next()).isTrue();
                assertThat(row.getString(1))
                        .isEqualTo(
                                "STRUCT(id UBIGINT, \"day\" DATE, price DECIMAL(9,2), tags VARCHAR[], \"ref\" VARCHAR)");
                assertThat(row.getString(2))
                        .isEqualTo(
                                "{'id': 18446744073709551615, 'day': 2025-01-30, 'price': 19.99, 'tags': [é, b], 'ref': NULL}");
            }
        }
    }
}
