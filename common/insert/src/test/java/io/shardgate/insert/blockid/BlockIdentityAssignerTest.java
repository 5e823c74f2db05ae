package io.shardgate.insert.blockid;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.block.Block;
import io.shardgate.block.InputBlock;
import io.shardgate.column.LongColumn;
import io.shardgate.protocol.BlockIdentity;
import io.shardgate.schema.Schema;
import io.shardgate.schema.ddl.SchemaChange;
import io.shardgate.settings.StatementSettings;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.ast.TableName;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import java.time.Clock;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The expected values were computed before columns had IDs. If one changes, retries across an upgrade are stored twice. */
class BlockIdentityAssignerTest {
    private static final TableName TABLE = new TableName("default", "t");
    private static final String TOKEN_OF_ROWS = "42222b33e91cb16b3087dd9b671b7d45";

    private final Schema schema = SchemaChange.apply(
            Schema.INITIAL.upgraded(),
            (Statement.Ddl) SqlParser.statement(
                    "CREATE TABLE t (id UInt64, amount UInt32) ENGINE = ReplicatedMergeTree ORDER BY id"),
            "default",
            (query, known) -> List.of());
    private final List<Field> fields = schema.table(TABLE).columns().fields();

    @Test
    void theTokenOfRowsIsWhatItWasAndIgnoresTheirOrder() {
        assertThat(assign(Map.of(), fields, 1, 2).token()).hasToString(TOKEN_OF_ROWS);
        assertThat(assign(Map.of(), fields, 2, 1).token()).hasToString(TOKEN_OF_ROWS);
        assertThat(assign(Map.of(), fields, 1, 3).token().toString()).isNotEqualTo(TOKEN_OF_ROWS);
    }

    @Test
    void theTokenOfRowsDoesNotDependOnTheCurrentNamesOfTheirColumns() {
        List<Field> renamed = List.of(fields.get(0), new Field("total", SimpleType.UINT32, 2, "amount"));

        assertThat(assign(Map.of(), renamed, 1, 2).token()).hasToString(TOKEN_OF_ROWS);
    }

    @Test
    void aProducersTokenAndTheDigestOfItsRowsAreWhatTheyWere() {
        BlockIdentity identity = assign(Map.of("insert_deduplication_token", "a"), fields, 1, 2);

        assertThat(identity.token()).hasToString("f7fe6fb75fe90d41784a8deaa6955002");
        assertThat(identity.digest()).isEqualTo(1729375897995327288L);
    }

    private BlockIdentity assign(Map<String, String> settings, List<Field> columns, long... ids) {
        Block rows = new Block(
                columns,
                List.of(
                        new LongColumn(ids),
                        new LongColumn(Arrays.stream(ids).map(id -> 10 * id).toArray())),
                ids.length);
        return new BlockIdentityAssigner(
                        TABLE,
                        StatementSettings.DEFAULTS.with(settings),
                        false,
                        true,
                        schema,
                        false,
                        new FailedInsertTokens(Clock.systemUTC()))
                .assign(new RevisedInput(InputBlock.complete(rows), schema.table(TABLE)), 0)
                .identity();
    }
}
