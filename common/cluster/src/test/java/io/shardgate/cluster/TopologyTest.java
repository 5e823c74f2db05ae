package io.shardgate.cluster;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.schema.DistributedTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.ddl.SchemaChange;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.ast.TableName;
import io.shardgate.sql.parser.SqlParser;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TopologyTest {
    @Test
    void refusesToWriteToOneReplicaOfATableThatDoesNotReplicate() {
        assertThatThrownBy(() -> checkReplication(InternalReplication.TRUE, "MergeTree", 2))
                .hasMessageContaining("default.events_local does not replicate");
    }

    @ParameterizedTest
    @CsvSource({"TRUE, ReplicatedMergeTree, 2", "TRUE, MergeTree, 1", "AUTO, MergeTree, 2", "FALSE, MergeTree, 2"})
    void allowsWhatGivesEveryReplicaAllRows(InternalReplication mode, String engine, int replicas) {
        assertThatCode(() -> checkReplication(mode, engine, replicas)).doesNotThrowAnyException();
    }

    private static void checkReplication(InternalReplication mode, String engine, int replicasPerShard) {
        Schema schema = Schema.INITIAL;
        for (String sql : List.of(
                "CREATE TABLE events_local (id UInt64) ENGINE = " + engine + " ORDER BY id",
                "CREATE TABLE events AS events_local ENGINE = Distributed(my_cluster, default, events_local, id)")) {
            schema = SchemaChange.apply(
                    schema, (Statement.Ddl) SqlParser.statement(sql), "default", (query, known) -> List.of());
        }
        List<Replica> replicas = IntStream.range(0, 2 * replicasPerShard)
                .mapToObj(i -> new Replica(1 + i / replicasPerShard, "r" + i, "", new UUID(0, i)))
                .toList();
        new Topology(new UUID(0, 0), ShardRouting.of(new ClusterDefinition(1, List.of(1, 1), mode)), replicas)
                .checkReplication((DistributedTable) schema.table(new TableName("default", "events")), schema);
    }
}
