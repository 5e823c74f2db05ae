package io.shardgate.gateway.routing;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.cluster.ShardSlots;
import io.shardgate.gateway.fixture.FixedCluster;
import io.shardgate.insert.InsertSink;
import io.shardgate.insert.PieceSpool;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ShardRouterTest {
    @Test
    void aRowGoesToTheShardThatOwnsItsKeyModuloTheTotalWeight() {
        assertThat(route(new FixedCluster("id", 2, 0, 1), Map.of(), 0, 1, 2, 3, 4, 5))
                .containsExactly(entry(1, List.of(0L, 1L, 3L, 4L)), entry(3, List.of(2L, 5L)));
    }

    @Test
    void aShardWithoutRowsGetsAPieceOnlyIfTheProducerGaveAToken() {
        FixedCluster cluster = new FixedCluster("id", 1, 1, 1);

        assertThat(route(cluster, Map.of(), 4)).containsExactly(entry(2, List.of(4L)));
        assertThat(route(cluster, Map.of("insert_deduplication_token", "t"), 4))
                .containsExactly(entry(1, List.of()), entry(2, List.of(4L)), entry(3, List.of()));
    }

    @Test
    void insertShardIdOverridesTheKey() {
        FixedCluster cluster = new FixedCluster("id", 1, 1);

        assertThat(route(cluster, Map.of("insert_shard_id", "2"), 0, 1, 2))
                .containsExactly(entry(2, List.of(0L, 1L, 2L)));
        assertThatThrownBy(() -> route(cluster, Map.of("insert_shard_id", "3"), 0))
                .hasMessageContaining("numbered from 1 to 2");
    }

    @Test
    void aRetryIsRoutedAlikeEvenByARandomKey() {
        FixedCluster cluster = new FixedCluster("rand()", 1, 1, 1);
        long[] ids = LongStream.range(0, 100).toArray();

        assertThat(route(cluster, Map.of(), ids)).containsOnlyKeys(1, 2, 3).isEqualTo(route(cluster, Map.of(), ids));
    }

    @Test
    void severalShardsNeedAKeyUnlessOneIsToBePicked() {
        FixedCluster cluster = new FixedCluster("", 1, 1);

        assertThatThrownBy(() -> route(cluster, Map.of(), 0)).hasMessageContaining("no sharding key");
        assertThat(route(cluster, Map.of("insert_distributed_one_random_shard", "1"), 0, 1, 2)
                        .values())
                .containsExactly(List.of(0L, 1L, 2L));
    }

    /** Returns the IDs in each shard's piece. */
    private static Map<Integer, List<Long>> route(FixedCluster cluster, Map<String, String> settings, long... ids) {
        Map<Integer, List<Long>> routed = new TreeMap<>();
        InsertSink sink = insert -> {
            ShardRouter router = new ShardRouter(
                    insert,
                    new ShardSlots(cluster.topology().requireDefinition().weights()));
            // The spool stays empty, so it never touches its folder.
            try (PieceSpool spool = new PieceSpool(Path.of("unused"))) {
                insert.readInto(
                        spool,
                        (block, toSpool) ->
                                router.route(block, (piece, shard) -> routed.put(shard, FixedCluster.idsIn(piece))));
            }
            return insert.receipt(List.of());
        };
        cluster.insert(sink, settings, ids);
        return routed;
    }
}
