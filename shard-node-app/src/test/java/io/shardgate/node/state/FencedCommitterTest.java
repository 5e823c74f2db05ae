package io.shardgate.node.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.node.fixture.ScriptedLog;
import io.shardgate.node.fixture.TestReplica;
import io.shardgate.node.fixture.TestShard;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class FencedCommitterTest {
    @RegisterExtension
    final TestShard shard = new TestShard();

    @Test
    void aFileIsUndecidedUntilItsCommitAndNoNameIsUsedTwice() {
        PartName abandoned = begin();
        PartName added = begin();
        assertThat(isDecided(abandoned)).isFalse();

        assertThat(add(added)).isEqualTo(AppendResult.Known.COMMITTED);

        assertThat(isDecided(abandoned)).isTrue();
        assertThat(active()).containsExactly(added);
        assertThat(List.of(abandoned, added, begin())).doesNotHaveDuplicates();
    }

    @Test
    void theFenceShowsThatAnEntryWhoseAnswerWasLostIsCommitted() {
        PartName part = begin();
        replica().log().lose(ScriptedLog.Loss.ANSWER);

        assertThat(add(part)).isEqualTo(AppendResult.Known.COMMITTED);
        assertThat(active()).containsExactly(part);
    }

    @Test
    void theFenceShutsOutAnEntryWhoseRequestWasLost() {
        PartName part = begin();
        replica().log().lose(ScriptedLog.Loss.REQUEST);

        assertThatThrownBy(() -> add(part)).hasMessageContaining("The connection was lost");

        assertThat(replica().log().deliverLostRequest()).isFalse();
        assertThat(isDecided(part)).isTrue();
        assertThat(active()).isEmpty();
    }

    @Test
    void theOutcomeIsUnknownAndNoCommitBeginsUntilAFenceGetsThrough() {
        PartName part = begin();
        replica().log().lose(ScriptedLog.Loss.REQUEST, ScriptedLog.Loss.REQUEST, ScriptedLog.Loss.REQUEST);

        assertThat(add(part)).isInstanceOf(AppendResult.Unknown.class);
        assertThatThrownBy(this::begin).hasMessageContaining("The connection was lost");
        assertThat(isDecided(part)).isFalse();

        assertThat(begin().commit()).isGreaterThan(part.commit());
        assertThat(isDecided(part)).isTrue();
    }

    @Test
    void aRestartFencesTheCommitThatTheEarlierRunLeftOpen() {
        PartName part = begin();
        replica().losePowerAndRestart();

        PartName next = begin();

        assertThat(isDecided(part)).isTrue();
        assertThat(next.committer()).isEqualTo(part.committer());
        assertThat(next.commit()).isGreaterThan(part.commit());
    }

    @Test
    void aCommitThatAnotherReplicaHasFencedIsNeverAppended() {
        PartName part = begin();
        shard.replica("b")
                .store()
                .appendChanges(state -> List.of(new StateChange.Fence(part.committer(), part.commit())));

        assertThatThrownBy(() -> add(part)).hasMessageContaining("given up as orphans");
        assertThat(active()).isEmpty();
    }

    private TestReplica replica() {
        return shard.replica("a");
    }

    private PartName begin() {
        replica().committer().begin();
        return replica().committer().newPartName(new UUID(1, 2), "all", 0);
    }

    private AppendResult add(PartName name) {
        return replica().committer().commit((state, now) -> {
            Part part = new Part(name, 1, 1, 1, 0, 0, CommitTimeRange.at(now));
            return Optional.of(new LogEntry(now, 0, List.of(new StateChange.AddPart(part))));
        });
    }

    private boolean isDecided(PartName name) {
        return replica().store().stateMachine().read(state -> state.isDecided(name));
    }

    private List<PartName> active() {
        return replica().activeParts().stream().map(Part::name).toList();
    }
}
