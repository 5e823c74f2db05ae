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
import io.shardgate.schema.Schema;
import io.shardgate.schema.alter.TypeChecks;
import io.shardgate.schema.ddl.SchemaChange;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.type.Field;
import java.io.IOException;
import java.util.List;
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

        beginCheck(a, "MODIFY COLUMN n UInt8");
        a.call(MutationCall.Action.CHECK_TYPES, "");
        beginCheck(a, "MODIFY COLUMN twice UInt8");

        assertThatThrownBy(() -> a.call(MutationCall.Action.CHECK_TYPES, "")).hasMessageContainingAll("twice", "400");
    }

    @Test
    void refusesARandomDefaultUntilItsValuesAreStored() throws IOException {
        MutatingReplica a = new MutatingReplica(shard, "a");
        a.insert(row(1, 200));
        shard.alter("ALTER TABLE t ADD COLUMN dice UInt32 DEFAULT rand() % 6");

        beginCheck(a, "MODIFY COLUMN dice UInt8");
        assertThatThrownBy(() -> a.call(MutationCall.Action.CHECK_TYPES, ""))
                .hasMessageContainingAll("dice", "random default");

        a.insert(row(2, 200, 1));
        a.optimize();
        a.call(MutationCall.Action.CHECK_TYPES, "");
    }

    @Test
    void triesTheDefaultThatIsToReplaceNulls() throws IOException {
        MutatingReplica a = new MutatingReplica(shard, "a");
        a.insert(row(1, 200));
        shard.alter("ALTER TABLE t ADD COLUMN maybe Nullable(UInt8)");

        beginCheck(a, "MODIFY COLUMN maybe UInt8 DEFAULT n");
        a.call(MutationCall.Action.CHECK_TYPES, "");
        beginCheck(a, "MODIFY COLUMN maybe UInt8 DEFAULT intDiv(1, n - 200)");

        assertThatThrownBy(() -> a.call(MutationCall.Action.CHECK_TYPES, ""))
                .hasMessageContainingAll("maybe", "its default fails", "Division by zero");
    }

    @Test
    void neitherAMergeNorAMutationMakesAValueThatAPassedCheckHasNotSeen() throws IOException {
        MutatingReplica a = new MutatingReplica(shard, "a");
        a.insert(row(1, 200));
        a.insert(row(1, 100));
        long before = shard.schema().version();

        beginCheck(a, "MODIFY COLUMN n UInt8");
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

    private void beginCheck(MutatingReplica replica, String change) {
        LocalTable table = replica.table();
        shard.change(schema -> {
            Schema after = SchemaChange.apply(
                    schema,
                    (Statement.Ddl) SqlParser.statement("ALTER TABLE t " + change),
                    table.name().database(),
                    (query, known) -> List.of());
            return TypeChecks.with(
                    schema, table, TypeChecks.of(table, after.table(table.name()), new UUID(0, 0), after.version()));
        });
    }
}
