package io.shardgate.node.merge;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.node.state.CommitTimeRange;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.PartName;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MergePolicyTest {
    private static final int INSERTS = 20_000;

    @ParameterizedTest
    @ValueSource(ints = {2_000, 500_000})
    void rewritesARowOnlyAFewTimesAndKeepsThePartsFew(int insertBytes) {
        List<Part> parts = new ArrayList<>();
        long rewritten = 0;
        int mostParts = 0;
        for (long now = 1; now <= INSERTS; now++) {
            parts.add(part(insertBytes, CommitTimeRange.at(now)));
            List<Part> inputs = now % 5 == 0
                    ? MergePolicy.choose(parts, part -> true, 0, MergePolicy.MAX_PART_BYTES, 12, now)
                    : List.of();
            mostParts = Math.max(mostParts, parts.size());
            if (!inputs.isEmpty()) {
                Part output = part(
                        inputs.stream().mapToLong(Part::bytes).sum(),
                        new CommitTimeRange(
                                inputs.get(0).commitTimes().first(),
                                inputs.get(inputs.size() - 1).commitTimes().last()));
                rewritten += output.bytes();
                inputs.clear();
                inputs.add(output);
            }
        }

        assertThat(rewritten / (double) INSERTS / insertBytes).isBetween(1.0, 5.0);
        assertThat(mostParts).isLessThan(100);
    }

    @Test
    void tidiesAPartitionOnceItIsQuiet() {
        List<Part> parts = List.of(part(1000, CommitTimeRange.at(1)), part(1000, CommitTimeRange.at(2)));

        assertThat(MergePolicy.choose(parts, part -> true, 0, Long.MAX_VALUE, 12, 3))
                .isEmpty();
        assertThat(MergePolicy.choose(parts, part -> true, 0, Long.MAX_VALUE, 12, TimeUnit.HOURS.toMicros(1)))
                .isEqualTo(parts);
    }

    @ParameterizedTest
    @CsvSource({"10, true", "100, false", "1000, false"})
    void startsSoonerWhenPartsComeQuickly(long millisBetweenParts, boolean isMerged) {
        List<Part> parts = LongStream.range(0, 40)
                .mapToObj(index ->
                        part(1000, CommitTimeRange.at(TimeUnit.MILLISECONDS.toMicros(index * millisBetweenParts))))
                .toList();
        long now = parts.get(parts.size() - 1).commitTimes().last();

        assertThat(MergePolicy.choose(parts, part -> true, 0, Long.MAX_VALUE, 12, now))
                .isEqualTo(isMerged ? parts : List.of());
    }

    private static Part part(long bytes, CommitTimeRange commitTimes) {
        return new Part(
                new PartName(new UUID(0, 0), "all", 0, 0, commitTimes.last(), 0),
                bytes / 10,
                bytes,
                5 * bytes,
                0,
                0,
                commitTimes);
    }
}
