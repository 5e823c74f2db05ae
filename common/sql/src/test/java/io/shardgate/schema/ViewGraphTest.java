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
    void refusesADistributedTableAtEitherEnd() {
        Schema schema =
                TestSchemas.of(table("a", PLAIN), table("b", PLAIN), table("d", "Distributed(my_cluster, default, b)"));

        assertThatThrownBy(() -> TestSchemas.apply(schema, view("a", "d")))
                .hasMessageContaining("Use default.b instead");
        assertThatThrownBy(() -> TestSchemas.apply(schema, view("d", "a")))
                .hasMessageContaining("Use default.b instead");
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
