package io.shardgate.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.sql.ast.TableName;
import org.junit.jupiter.api.Test;

class ViewGraphTest {
    private static final String PLAIN = "MergeTree ORDER BY id";
    private static final String REPLICATED = "ReplicatedMergeTree ORDER BY id";

    @Test
    void followsChainsAndListsATableThatIsReachedTwiceOnce() {
        Schema schema = TestSchemas.of(
                table("a", "Null"),
                table("b", PLAIN),
                table("c", "Null"),
                table("d", PLAIN),
                view("a", "b"),
                view("a", "c"),
                view("b", "d"),
                view("c", "d"));
        ViewGraph graph = new ViewGraph(schema);

        assertThat(graph.viewsOn(TestSchemas.name("a")))
                .extracting(view -> view.name().table())
                .containsExactly("a_b", "a_c");
        assertThat(graph.viewsOn(TestSchemas.name("d"))).isEmpty();
        assertThat(graph.reachedFrom(TestSchemas.name("a")))
                .extracting(TableName::table)
                .containsExactly("a", "b", "c", "d");
        assertThat(graph.storingTablesOf(TestSchemas.name("a")))
                .extracting(table -> table.name().table())
                .containsExactly("b", "d");
    }

    @Test
    void aNullTableCommitsInTheLogOfItsTargets() {
        Schema replicated = TestSchemas.of(table("a", "Null"), table("b", REPLICATED), view("a", "b"));
        Schema plain = TestSchemas.of(table("a", "Null"), table("b", PLAIN), view("a", "b"));

        assertThat(replicated.isReplicated(replicated.storageOf(TestSchemas.name("a"))))
                .isTrue();
        assertThat(plain.isReplicated(plain.storageOf(TestSchemas.name("a")))).isFalse();
    }

    @Test
    void refusesTargetsThatWouldCommitInDifferentLogs() {
        Schema schema = TestSchemas.of(table("a", "Null"), table("b", REPLICATED), table("c", PLAIN), view("a", "b"));

        assertThatThrownBy(() -> TestSchemas.apply(schema, view("a", "c")))
                .hasMessageContaining("both must be Replicated or neither");
    }

    @Test
    void refusesACycle() {
        Schema schema = TestSchemas.of(table("a", PLAIN), table("b", PLAIN), view("a", "b"));

        assertThatThrownBy(() -> TestSchemas.apply(schema, view("b", "a"))).hasMessageContaining("would form a cycle");
    }

    @Test
    void aDistributedTableAtEitherEndStandsForItsLocalTable() {
        Schema schema = TestSchemas.of(
                table("a", PLAIN),
                table("b", PLAIN),
                table("all_a", "Distributed(my_cluster, default, a, id)"),
                table("all_b", "Distributed(my_cluster, default, b, id)"),
                view("all_a", "all_b"));

        assertThat(new ViewGraph(schema).reachedFrom(TestSchemas.name("a")))
                .extracting(TableName::table)
                .containsExactly("a", "b");
        assertThatThrownBy(() -> TestSchemas.apply(schema, view("b", "all_a")))
                .hasMessageContaining("would form a cycle");
        assertThatThrownBy(() -> TestSchemas.apply(schema, table("more_a", "Distributed(my_cluster, default, a, id)")))
                .hasMessageContaining("To get both, select from default.a");
    }

    @Test
    void ordinaryViewsFormNoCycleAndFeedNoMaterializedView() {
        Schema schema = TestSchemas.of(
                table("a", PLAIN), "CREATE VIEW v AS SELECT id FROM a", "CREATE VIEW w AS SELECT id FROM v");

        assertThatThrownBy(() -> TestSchemas.apply(schema, "CREATE OR REPLACE VIEW v AS SELECT id FROM w"))
                .hasMessageContaining("would form a cycle");
        assertThatThrownBy(() -> TestSchemas.apply(schema, view("v", "a")))
                .hasMessageContaining("no rows are ever stored in default.v");
        assertThatThrownBy(() -> TestSchemas.apply(schema, view("a", "v")))
                .hasMessageContaining("no rows are ever stored in default.v");
    }

    @Test
    void aChainHasAtMost32Views() {
        Schema schema = TestSchemas.of(table("t0", "Null"));
        for (int i = 1; i <= 32; i++) {
            schema = TestSchemas.apply(schema, table("t" + i, "Null"), view("t" + (i - 1), "t" + i));
        }
        Schema longest = schema;

        assertThatThrownBy(() -> TestSchemas.apply(longest, table("t33", "Null"), view("t32", "t33")))
                .hasMessageContaining("at most 32");
    }

    private static String table(String name, String engine) {
        return "CREATE TABLE " + name + " (id UInt64) ENGINE = " + engine;
    }

    private static String view(String source, String target) {
        return "CREATE MATERIALIZED VIEW " + source + "_" + target + " TO " + target + " AS SELECT id FROM " + source;
    }
}
