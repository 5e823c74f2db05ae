package io.shardgate.node.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.block.Block;
import io.shardgate.error.ShardgateException;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WriteFailuresTest {
    private final ShardgateException bug = ShardgateException.of(new IllegalStateException("A bug"));

    private final List<PartitionRows> inputs = Stream.generate(
                    () -> new PartitionRows("all", Block.empty(List.of()), null, null))
            .limit(4)
            .toList();
    private final WriteFailures writeFailures = new WriteFailures();

    @Test
    void blamesOnlyTheRowsThatFailAlone() {
        writeFailures.isolate(inputs, bug, partitionRows -> {
            if (partitionRows.equals(inputs.get(1))) {
                throw bug;
            }
        });
        assertThat(outcomes()).containsExactly("written", "Refused", "written", "written");
    }

    @Test
    void letsSomeThroughOfRowsThatFailOnlyTogether() {
        writeFailures.isolate(inputs, bug, partitionRows -> {});
        assertThat(outcomes()).containsExactly("written", "written", "Deferred", "Deferred");
    }

    @Test
    void refusesNothingForAFaultOfTheDisk() {
        writeFailures.isolate(
                inputs, ShardgateException.of(new IOException("No space left on device")), partitionRows -> {});
        assertThat(outcomes()).containsOnly("Deferred");
    }

    private List<String> outcomes() {
        return inputs.stream()
                .map(partitionRows -> {
                    try {
                        writeFailures.throwIfFailed(partitionRows);
                        return "written";
                    } catch (ShardgateException reason) {
                        return TableWritePreparer.failureOf(reason).getClass().getSimpleName();
                    }
                })
                .toList();
    }
}
