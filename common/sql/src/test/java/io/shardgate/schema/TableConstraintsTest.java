package io.shardgate.schema;

import static io.shardgate.schema.TestSchemas.name;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.block.Block;
import io.shardgate.column.LongColumn;
import io.shardgate.error.ShardgateException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TableConstraintsTest {
    private final Schema schema = TestSchemas.of(
            "CREATE TABLE t (a Int64, twice ALIAS a * 2, CONSTRAINT small CHECK nullIf(twice, 0) < 10) ENGINE = Null");

    @Test
    void namesTheRowAndItsValues() {
        assertThatThrownBy(() -> check(schema, schema.version(), 4, 5, 6))
                .hasMessage(
                        "Row 102 violates the constraint small of table default.t, CHECK nullIf(twice, 0) < 10. It has a = 5")
                .isInstanceOfSatisfying(
                        ShardgateException.class,
                        refusal -> assertThat(refusal.details())
                                .isEqualTo(Map.of("row", 102L, "column", "a", "value", "5")));
    }

    @Test
    void nullIsAViolation() {
        assertThatThrownBy(() -> check(schema, schema.version(), 0)).hasMessageContaining("a = 0");
    }

    @Test
    void aLaterConstraintDoesNotApplyToRowsThatWereAcceptedBeforeIt() {
        Schema altered = TestSchemas.apply(
                schema, "ALTER TABLE t ADD CONSTRAINT positive CHECK a > 0", "ALTER TABLE t ADD COLUMN b ALIAS a");
        Schema stored = SchemaCodec.decode(SchemaCodec.encode(altered), Schema.INITIAL);

        assertThatCode(() -> check(stored, schema.version(), -1)).doesNotThrowAnyException();
        assertThatThrownBy(() -> check(stored, schema.version() + 1, -1)).hasMessageContaining("positive");
    }

    private static void check(Schema schema, long acceptedAt, long... values) {
        Table table = schema.table(name("t"));
        Block rows = new Block(table.columns().fields(), List.of(new LongColumn(values)), values.length);
        table.constraints().check(rows, acceptedAt, Instant.EPOCH, 100);
    }
}
