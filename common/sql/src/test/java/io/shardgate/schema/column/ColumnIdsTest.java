package io.shardgate.schema.column;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.schema.Schema;
import io.shardgate.schema.SchemaCodec;
import io.shardgate.schema.TestSchemas;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class ColumnIdsTest {
    private static final String CREATE = "CREATE TABLE t (a UInt8, b UInt8) ENGINE = MergeTree ORDER BY a";
    private static final String[] ALTERS = {
        "ALTER TABLE t ADD COLUMN c UInt8 FIRST",
        "ALTER TABLE t ADD COLUMN d UInt8, ADD COLUMN e UInt8 AFTER a",
        "ALTER TABLE t ADD COLUMN f UInt8 AFTER c, ADD COLUMN IF NOT EXISTS b UInt8"
    };

    @Test
    void aSchemaOfRelease010GetsIdsInTheOrderOfCreation() throws IOException {
        // The first table is from the archive of that release. The second has columns that were added in the middle.
        Schema schema = TestSchemas.fromJson("""
                {"format": 1, "content": {"version": 28, "databases": ["default"], "tables": [
                  {"id": "e6fc347f-1f41-4a68-b2e5-8e1826dcd2b2",
                   "sql": "CREATE TABLE default.widened (id UInt64, note String) ENGINE = ReplicatedMergeTree ORDER BY id",
                   "addedColumns": {"note": 23}},
                  {"id": "919ea325-6a56-44cd-850f-f87ed7b850e4",
                   "sql": "CREATE TABLE default.t (y UInt8, a UInt8, x UInt8, b UInt8) ENGINE = MergeTree ORDER BY a",
                   "addedColumns": {"y": 28, "x": 25}}]}}""");

        assertThat(idsOf(schema, "widened")).isEqualTo("id=1 note=2");
        assertThat(idsOf(schema, "t")).isEqualTo("y=4 a=1 x=3 b=2");
        assertThat(idsOf(reloaded(schema.upgraded()), "t")).isEqualTo("y=4 a=1 x=3 b=2");
    }

    @Test
    void addColumnKeepsEveryIdAndTakesTheNext() {
        Schema schema = TestSchemas.apply(TestSchemas.of(CREATE), ALTERS);

        assertThat(idsOf(schema, "t")).isEqualTo("c=3 f=6 a=1 e=4 b=2 d=5");
        assertThat(idsOf(reloaded(schema), "t")).isEqualTo("c=3 f=6 a=1 e=4 b=2 d=5");
    }

    @Test
    void theIdsSurviveAnOlderReleaseThatStoresTheSchemaWithoutThem() throws IOException {
        Schema schema = TestSchemas.apply(Schema.INITIAL, CREATE);
        for (String alter : ALTERS) {
            Schema altered = TestSchemas.apply(schema, alter);
            String older = TestSchemas.toJson(altered).replaceAll(",\"columnIds\":.*?\"originalNames\":\\{}", "");
            schema = TestSchemas.fromJson(older);

            assertThat(older).startsWith("{\"format\":1").doesNotContain("columnIds");
            assertThat(idsOf(schema, "t")).isEqualTo(idsOf(altered, "t"));
        }
    }

    @Test
    void theIdOfADroppedColumnIsNotReused() throws IOException {
        Schema dropped = TestSchemas.withHistory("renamed UInt8", "[1]", "{\"1\": \"a\", \"2\": \"b\"}");

        Schema schema = reloaded(TestSchemas.apply(dropped, "ALTER TABLE t ADD COLUMN b UInt8, ADD COLUMN a UInt8"));

        assertThat(idsOf(schema, "t")).isEqualTo("renamed=1 b=3 a=4");
        assertThat(schema.table(TestSchemas.name("t"))
                        .definition()
                        .history()
                        .columnIds()
                        .originalNames())
                .containsExactly("a", "b", "b", "a");
    }

    @Test
    void truncateKeepsTheIdsAndEveryNewTableHasItsOwn() {
        Schema schema = TestSchemas.of(
                CREATE,
                ALTERS[0],
                "TRUNCATE TABLE t",
                "CREATE TABLE spread AS t ENGINE = Distributed(my_cluster, default, t)",
                "CREATE TABLE source AS t",
                "CREATE MATERIALIZED VIEW v TO t AS SELECT * FROM source");

        assertThat(idsOf(schema, "t")).isEqualTo("c=3 a=1 b=2");
        assertThat(idsOf(schema, "spread")).isEqualTo("c=1 a=2 b=3");
        assertThat(idsOf(reloaded(schema), "v")).isEqualTo("c=1 a=2 b=3");
        assertThat(idsOf(TestSchemas.apply(schema, "DROP TABLE t", "CREATE TABLE t AS source"), "t"))
                .isEqualTo("c=1 a=2 b=3");
    }

    private static Schema reloaded(Schema schema) {
        return SchemaCodec.decode(SchemaCodec.encode(schema), Schema.INITIAL);
    }

    private static String idsOf(Schema schema, String table) {
        return schema.table(TestSchemas.name(table)).columns().fields().stream()
                .map(field -> field.name() + "=" + field.id())
                .collect(joining(" "));
    }
}
