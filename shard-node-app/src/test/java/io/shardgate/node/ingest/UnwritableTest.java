package io.shardgate.node.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.data.Block;
import io.shardgate.error.ShardgateException;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class UnwritableTest {
    private final ShardgateException bug = ShardgateException.of(new IllegalStateException("A bug"));

    private final List<Share> shares = Stream.generate(() -> new Share("all", Block.empty(List.of()), null, null))
            .limit(4)
            .toList();
    private final Unwritable unwritable = new Unwritable();

    @Test
    void blamesOnlyTheRowsThatFailAlone() {
        unwritable.narrowDown(shares, bug, share -> {
            if (share.equals(shares.get(1))) {
                throw bug;
            }
        });
        assertThat(outcomes()).containsExactly("written", "Refused", "written", "written");
    }

    @Test
    void letsSomeThroughOfRowsThatFailOnlyTogether() {
        unwritable.narrowDown(shares, bug, share -> {});
        assertThat(outcomes()).containsExactly("written", "written", "Deferred", "Deferred");
    }

    @Test
    void refusesNothingForAFaultOfTheDisk() {
        unwritable.narrowDown(shares, ShardgateException.of(new IOException("No space left on device")), share -> {});
        assertThat(outcomes()).containsOnly("Deferred");
    }

    private List<String> outcomes() {
        return shares.stream()
                .map(share -> {
                    try {
                        unwritable.check(share);
                        return "written";
                    } catch (ShardgateException reason) {
                        return Inflows.failureOf(reason).getClass().getSimpleName();
                    }
                })
                .toList();
    }
}
