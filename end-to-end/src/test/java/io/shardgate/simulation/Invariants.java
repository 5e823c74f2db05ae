package io.shardgate.simulation;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;

/** The promise, checked against what the replicas hold once everything has drained. */
record Invariants(List<Producers.Sent> sent, long truncatedAtVersion) {
    record Copy(String replica, int shard, List<Long> ids) {}

    void check(List<Copy> copies) {
        for (Copy copy : copies) {
            assertThat(copy.ids()).as("%s doubles no row", copy.replica()).doesNotHaveDuplicates();
        }
        sent.forEach(insert -> insert.ids.forEach(id -> check(insert, id, copies)));
    }

    private void check(Producers.Sent insert, long id, List<Copy> copies) {
        Set<Integer> shards = copies.stream()
                .filter(copy -> copy.ids().contains(id))
                .map(Copy::shard)
                .collect(toSet());
        assertThat(shards).as("row %d is on one shard at most", id).hasSizeLessThan(2);
        assertThat(shards)
                .as("row %d is where the weights of one of its tries put it", id)
                .isSubsetOf(insert.weights.stream()
                        .map(weights -> shardOf(id, weights))
                        .toList());
        if (insert.answer == Producers.Answer.REFUSED) {
            assertThat(shards).as("nothing is left of the refused row %d", id).isEmpty();
        }
        // A TRUNCATE may or may not take the rows that a gateway accepted before it had heard of it.
        if (insert.answer == Producers.Answer.ACKNOWLEDGED && insert.schemaVersion >= truncatedAtVersion) {
            assertThat(copies.stream().filter(copy -> shards.contains(copy.shard())))
                    .as("the acknowledged row %d is on every replica of its shard", id)
                    .isNotEmpty()
                    .allMatch(copy -> copy.ids().contains(id));
        }
    }

    private static int shardOf(long id, List<Integer> weights) {
        long slot = id % weights.stream().mapToInt(weight -> weight).sum();
        int shard = 0;
        while (slot >= 0) {
            slot -= weights.get(shard++);
        }
        return shard;
    }
}
