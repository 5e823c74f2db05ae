package io.shardgate.node.mutation;

import static io.shardgate.node.mutation.MutatingReplica.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.node.fixture.TestShard;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The expected rows are those of ClickHouse 26.7 with OPTIMIZE FINAL before and after the mutation. */
class CollapsingMutationTest {
    @RegisterExtension
    final TestShard shard = new TestShard();

    @Test
    void deletingTheLatestVersionDoesNotBringBackAnOlderOne() throws IOException {
        MutatingReplica a = twoParts("Replacing");

        a.mutate("DELETE WHERE n = 2");

        assertThat(a.rows()).containsExactly("2 5");
    }

    @Test
    void aConditionSeesTheSumAndNotItsTerms() throws IOException {
        MutatingReplica a = twoParts("Summing");

        a.mutate("UPDATE n = 100 WHERE n = 3");

        assertThat(a.rows()).containsExactly("1 100", "2 5");
    }

    @Test
    void theNextMergeDropsASumThatWasSetToZero() throws IOException {
        MutatingReplica a = twoParts("Summing");

        a.mutate("UPDATE n = 0 WHERE k = 1");
        a.optimize();

        assertThat(a.rows()).containsExactly("2 5");
    }

    @Test
    void nothingIsMergedWhereTheResultCannotDependOnIt() throws IOException {
        MutatingReplica a = twoParts("Replacing");

        a.mutate("DELETE WHERE n = 4");
        a.mutate("DELETE WHERE k = 2");
        a.mutate("UPDATE n = n * 10 WHERE n = 2");

        assertThat(a.rows()).containsExactly("1 1", "1 20");
    }

    private MutatingReplica twoParts(String engine) throws IOException {
        shard.alter("CREATE TABLE t (k UInt32, n UInt32) ENGINE = Replicated" + engine + "MergeTree ORDER BY k");
        MutatingReplica a = new MutatingReplica(shard, "a");
        a.insert(row(1, 1), row(2, 5));
        a.insert(row(1, 2));
        return a;
    }
}
