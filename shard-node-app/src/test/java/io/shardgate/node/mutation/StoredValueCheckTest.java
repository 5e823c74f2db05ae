package io.shardgate.node.mutation;

import static io.shardgate.node.mutation.MutatingReplica.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.node.fixture.TestShard;
import io.shardgate.node.state.StoreState;
import io.shardgate.node.state.TableState;
import io.shardgate.parquet.PartReader;
import io.shardgate.protocol.MutationCall;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.alter.TypeChecks;
import io.shardgate.schema.column.TypeCheck;
import io.shardgate.type.Field;
import java.io.IOException;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class StoredValueCheckTest {
    @RegisterExtension
    final TestShard shard =
            new TestShard("CREATE TABLE t (k UInt32, n UInt32) ENGINE = ReplicatedSummingMergeTree ORDER BY k");

    @Test
    void readsWhatOlderPartsGetFromADefault() throws IOException {
        MutatingReplica a = new MutatingReplica(shard, "a");
        a.insert(row(1, 200));
        shard.alter(
                "ALTER TABLE t ADD COLUMN twice UInt32 DEFAULT n * 2", "ALTER TABLE t MODIFY COLUMN twice DEFAULT 0");

        beginCheck(a, "n");
        a.call(MutationCall.Action.CHECK_TYPES, "");
        beginCheck(a, "twice");

        assertThatThrownBy(() -> a.call(MutationCall.Action.CHECK_TYPES, "")).hasMessageContainingAll("twice", "400");
    }

    @Test
    void neitherAMergeNorAMutationMakesAValueThatAPassedCheckHasNotSeen() throws IOException {
        MutatingReplica a = new MutatingReplica(shard, "a");
        a.insert(row(1, 200));
        a.insert(row(1, 100));
        long before = shard.schema().version();

        beginCheck(a, "n");
        a.call(MutationCall.Action.CHECK_TYPES, "");

        assertThat(a.store().stateMachine().read(StoreState::schemaVersion)).isGreaterThan(before);
        assertThat(a.table().columns().history().admitsPartsWrittenAt(before)).isFalse();
        assertThatThrownBy(a::optimize).hasMessageContaining("300");
        assertThatThrownBy(() -> a.begin("m", "UPDATE n = 999 WHERE 1")).hasMessageContaining("is changing types");
        shard.alter("ALTER TABLE t MODIFY COLUMN n UInt8");
        assertThat(a.rows()).containsExactly("1 200", "1 100");
    }

    @Test
    void optimizeTakesADroppedColumnOutOfALonePart() throws IOException {
        MutatingReplica a = new MutatingReplica(shard, "a");
        shard.alter("ALTER TABLE t ADD COLUMN secret UInt32");
        a.insert(row(1, 2, 3));
        a.optimize();

        shard.alter("ALTER TABLE t DROP COLUMN secret");
        a.optimize();

        assertThat(a.remainingFiles()).isEqualTo(a.activeFiles());
        try (PartReader file = new PartReader(a.store()
                .files()
                .folder()
                .pathOf(a.state(TableState::parts).get(0).name()))) {
            assertThat(file.fields()).extracting(Field::name).containsExactly("k", "n");
        }
    }

    private void beginCheck(MutatingReplica replica, String column) {
        LocalTable table = replica.table();
        SortedMap<Integer, String> types =
                new TreeMap<>(Map.of(table.columns().ids().idOf(column), "UInt8"));
        shard.change(
                schema -> TypeChecks.with(schema, table, new TypeCheck(new UUID(0, 0), schema.version() + 1, types)));
    }
}
