package io.shardgate.gateway.clickhouse.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.format.registry.InputFormat;
import io.shardgate.gateway.clickhouse.delivery.settling.InsertSender;
import io.shardgate.gateway.clickhouse.kafka.FakeServers.Fault;
import io.shardgate.gateway.delivery.transport.ReplicaBreakers;
import io.shardgate.gateway.fixture.FakeMachine;
import io.shardgate.gateway.fixture.FakeMirror;
import io.shardgate.gateway.fixture.FixedCluster;
import io.shardgate.gateway.kafka.FakeConsumer;
import io.shardgate.gateway.kafka.FakePartition;
import io.shardgate.gateway.kafka.checkpoint.ForkRegistry;
import io.shardgate.gateway.kafka.delivery.Decisions;
import io.shardgate.gateway.kafka.delivery.Decisions.Decision;
import io.shardgate.gateway.kafka.source.KafkaSource;
import io.shardgate.settings.StatementSettings;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Gateways take turns at one partition. With two shards, even IDs go to the first and odd ones to the second. */
class TokenDeliveryTest {
    private static final KafkaSource SOURCE = new KafkaSource(
            List.of("events"),
            FixedCluster.EVENTS,
            InputFormat.named("JSONEachRow"),
            StatementSettings.DEFAULTS,
            "group",
            null,
            0);
    private static final String COLUMNS =
            "id UInt64, n UInt32, day UInt8 DEFAULT 0, time DateTime64(3) DEFAULT now64(), luck UInt32 DEFAULT rand()";

    private final FakeMachine machine = new FakeMachine();
    private final FakePartition kafka = new FakePartition();
    private final FakeServers servers = new FakeServers();
    private final Decisions decisions = new Decisions();
    private ForkRegistry registry;
    private String replicas = "a";
    private List<Integer> weights = List.of(1, 1);

    @TempDir
    Path scratch;

    @Test
    void eachShardGetsOneInsertAndOnlyAfterKafkaHasItsSeal() {
        run(() -> {
            FakeConsumer gateway = gateway();
            gateway.consumeFor(100);
            produce(0, 6);
            gateway.acceptsCommits = false;
            gateway.consumeFor(1000);
            assertThat(servers.at(1).tokens).isEmpty();

            gateway.acceptsCommits = true;
            gateway.consumeAll();
            assertStoredOnce(6);
            assertThat(servers.at(1).tokens).hasSize(1);
            assertThat(kafka.commits)
                    .extracting(commit -> commit.metadata().contains("\"seal\""))
                    .containsExactly(false, true, false);
        });
    }

    @Test
    void aNewOwnerRepeatsTheInsertDespiteOtherPollsColumnsAndWeights() {
        run(() -> {
            kafka.produce(
                    "{\"id\":0}",
                    "{\"id\":1,\"later\":\"no number\"}",
                    "{\"id\":2,\"n\":7}",
                    "{\"id\":3,\"luck\":1,\"n\":2,\"day\":0}");
            loseAnswerOfShardTwo();
            produce(4, 10);

            weights = List.of(1, 0);
            FakeConsumer next = gateway("first String, " + COLUMNS + ", later UInt8");
            next.pollRecords = 1;
            next.consumeAll();

            assertThat(servers.at(1).ids).containsExactly(0L, 2L, 4L, 5L, 6L, 7L, 8L, 9L);
            assertThat(servers.at(2).ids).containsExactly(1L, 3L);
            assertThat(servers.at(2).tokens)
                    .hasSize(2)
                    .containsOnly(servers.at(2).tokens.get(0));
        });
    }

    @Test
    void aRangeOfTheOnlyShardStaysThereWhenASecondIsAdded() {
        run(() -> {
            weights = List.of(1);
            produce(0, 4);
            servers.at(1).fault = Fault.LOSES_ANSWER;
            gateway().awaitPause("No answer");
            servers.at(1).fault = Fault.NONE;

            weights = List.of(1, 1);
            gateway().consumeAll();
            assertThat(servers.at(1).ids).containsExactly(0L, 1L, 2L, 3L);
            assertThat(servers.at(2).ids).isEmpty();
        });
    }

    @Test
    void aSealThatAnEarlierBuildCommittedGivesTheSameRowsAndToken() {
        run(() -> {
            produce(0, 6);
            kafka.commits.add(new OffsetAndMetadata(0, """
                    shardgate:{"format":1,"content":{"epoch":0,"source":"4f3600fb-7277-26de-abc0-21d256d71706","offs\
                    et":0,"mayBeRewound":true,"range":{"end":6,"routing":{"revision":1,"weights":[1,1],"internalRepl\
                    ication":"auto"},"shardingKey":"id","schemaVersion":1,"clockMicros":1767225600315349,"leaderEpoc\
                    h":null,"seal":"ARwhIbDM2/SmyJw6iY506cUFHRM0iEe/f+uDygABAuTzt7AIAAABBqdb7GKQC7O5IgIyYeOhWJuF6FlX\
                    AAAB6T+s/T/Gm5Dk+Q2GWFkdIgDIAQAA"},"leaderEpoch":null,"origin":"4f3600fb-7277-26de-abc0-21d256d7\
                    1706","retiring":false}}"""));
            gateway().consumeAll();

            assertThat(servers.at(1).ids).isEmpty();
            assertThat(servers.at(2).ids).containsExactly(1L, 3L, 5L);
            assertThat(servers.at(2).tokens).containsExactly("shardgate-kafka-41a918891a33c083fd1253a2286731fa");
        });
    }

    @Test
    void whileOneShardIsDownTheOthersWindowsMayMoveOnAndRetentionMayPass() {
        run(() -> {
            produce(0, 6);
            servers.at(2).fault = Fault.DOWN;
            gateway().awaitPause("Shard 2: Connection refused");
            servers.at(1).takeBlocks(1000);
            servers.at(2).takeBlocks(1000);
            servers.at(2).fault = Fault.NONE;
            kafka.firstOffset = 2;

            gateway().consumeAll();
            assertThat(servers.at(1).ids).containsExactly(0L, 2L, 4L);
            assertThat(servers.at(2).ids).containsExactly(3L, 5L);
        });
    }

    @Test
    void aFormerOwnerThatSendsLateStoresNothing() {
        run(() -> {
            produce(0, 6);
            servers.at(2).fault = Fault.DELAYS_ONE;
            FakeConsumer former = gateway();
            former.consumeUntil(() -> servers.at(2).isDelaying);
            former.consumeFor(1500);
            // The first shard's confirmation has been committed by now, though the second has not answered.
            servers.at(1).takeBlocks(1000);

            gateway().consumeAll();
            servers.at(2).takeBlocks(1000);
            servers.at(2).isDelaying = false;
            FakeMachine.pauseUntil(() -> servers.at(2).tokens.size() == 2);
            assertStoredOnce(6);
        });
    }

    @ParameterizedTest
    @CsvSource({"LOSES_ANSWER, SKIP, 3", "LOSES_ANSWER, RESEND, 6", "LOSES_REQUEST, SKIP, 0", "LOSES_REQUEST, RESEND, 3"
    })
    void anInsertThatLeftTheWindowWaitsForTheOperator(Fault fault, Decision decision, int rows) {
        run(() -> {
            produce(0, 6);
            servers.at(2).fault = fault;
            gateway().awaitPause("No answer");
            servers.at(2).fault = Fault.NONE;
            servers.at(2).takeBlocks(FakeServers.WINDOW);

            FakeConsumer next = gateway();
            String reason = next.awaitPause("in doubt");
            assertThat(reason).startsWith("Shard 2, offsets 0 to 5: ").contains("its dedup window holds 200");
            next.consumeFor(2000);
            assertThat(servers.at(2).tokens).hasSize(1);

            decide(reason, decision);
            next.consumeAll();
            assertThat(servers.at(1).ids).hasSize(3);
            assertThat(servers.at(2).ids).hasSize(rows);
            assertThat(next.stats.warning().orElseThrow().text()).contains("offsets 0 to 5 at shard 2");
            assertThat(decisions.decide(idIn(reason), decision)).isFalse();
        });
    }

    @Test
    void anOpenInsertThatCompactionChangedIsInDoubtUntilSkipped() {
        run(() -> {
            produce(0, 6);
            loseAnswerOfShardTwo();
            kafka.values.set(3, null);

            FakeConsumer next = gateway();
            decide(next.awaitPause("the records now give other rows"), Decision.SKIP);
            next.consumeAll();
            assertStoredOnce(6);
        });
    }

    @Test
    void anOpenInsertWhoseValuesChangedGoesOnOnceTheTableIsAsBefore() {
        run(() -> {
            produce(0, 6);
            loseAnswerOfShardTwo();

            gateway(COLUMNS.replace("n UInt32", "n UInt32 DEFAULT rand()"))
                    .awaitPause("the records now give other rows");
            gateway(COLUMNS.replace("DEFAULT 0", "DEFAULT 1")).awaitPause("the records now give other rows");
            gateway().consumeAll();
            assertStoredOnce(6);
        });
    }

    @Test
    void aColumnThatWasJustAddedIsNotSkipped() {
        run(() -> {
            FakeMirror mirror = new FakeMirror("n UInt32, id UInt64 DEFAULT n", replicas, weights);
            mirror.columns = "n UInt32, later UInt8, id UInt64 DEFAULT n + later";
            kafka.produce("{\"n\":2,\"later\":5}");
            gateway(mirror).consumeAll();

            assertThat(servers.at(2).ids).containsExactly(7L);
        });
    }

    @Test
    void ephemeralColumnsThatAreNamedSoTakeTheRecordsMetadata() {
        run(() -> {
            kafka.produce("{\"n\":0}", "{\"n\":0,\"_offset\":5}", "{\"n\":0}");
            gateway(
                            "n UInt8, _topic String EPHEMERAL, _offset UInt32 EPHEMERAL, id UInt64 DEFAULT _offset + length(_topic)")
                    .consumeAll();

            assertThat(servers.at(1).ids).containsExactly(6L, 8L);
            assertThat(servers.at(2).ids).containsExactly(7L);
        });
    }

    @Test
    void rowsThatWouldMoveBetweenShardsAreInDoubt() {
        run(() -> {
            kafka.produce("{\"n\":0}", "{\"n\":1}");
            servers.at(2).fault = Fault.DOWN;
            gateway("id UInt64 DEFAULT n, n UInt32").awaitPause("refused");
            servers.at(2).fault = Fault.NONE;

            gateway("id UInt64 DEFAULT n + 1, n UInt32").awaitPause("which shards get rows");
            assertThat(servers.at(2).ids).isEmpty();
        });
    }

    @Test
    void anInsertThatWroteNothingIsEncodedAnewAfterAColumnIsDropped() {
        run(() -> {
            produce(0, 6);
            servers.at(2).fault = Fault.LACKS_A_COLUMN;
            gateway().awaitPause("No such column");
            servers.at(2).fault = Fault.NONE;

            gateway("id UInt64").consumeAll();
            assertStoredOnce(6);
        });
    }

    @Test
    void tooManyPartitionsAreSplitAlsoWhenOwnersChangeAtEveryCommit() {
        run(() -> {
            LongStream.range(0, 500).forEach(day -> kafka.produce("{\"id\":" + 1000 * day + "}"));
            servers.at(1).fault = Fault.LOSES_REQUEST;
            gateway().awaitPause("No answer");
            servers.at(1).fault = Fault.NONE;
            for (int owners = 0; kafka.lastCommit().offset() < 500; owners++) {
                assertThat(owners).isLessThan(50);
                int commits = kafka.commits.size();
                gateway()
                        .consumeUntil(() -> kafka.commits.size() > commits + 2
                                || kafka.lastCommit().offset() == 500);
            }
            assertThat(servers.at(1).ids).hasSize(500).doesNotHaveDuplicates().isSorted();
        });
    }

    @Test
    void aRefusedRecordIsFoundAndHoldsBackOnlyItsShard() {
        run(() -> {
            produce(0, 100);
            servers.at(2).constraint = id -> id != 41;
            FakeConsumer gateway = gateway();
            String reason = gateway.awaitPause("offset 41");
            assertThat(reason).contains("Constraint is violated", "dead-letter-topic");
            assertThat(servers.at(1).ids).hasSize(50);
            assertThat(servers.at(2).ids).hasSize(20);

            decide(reason, Decision.SKIP);
            gateway.consumeAll();
            assertThat(servers.at(2).ids)
                    .hasSize(49)
                    .doesNotHaveDuplicates()
                    .doesNotContain(41L)
                    .isSorted();
        });
    }

    @Test
    void aRecordThatIsStoredInPartIsNoDeadLetter() {
        run(() -> {
            replicas = "ab";
            kafka.produce("{\"id\":0}{\"id\":1}");
            servers.named("2b").constraint = id -> false;
            FakeConsumer gateway = gateway();
            gateway.awaitPause("Some rows of the record at offset 0 are stored");

            servers.named("2b").constraint = id -> true;
            gateway.consumeAll();
            assertStoredOnce(2);
            assertThat(servers.named("2b").ids).containsExactly(1L);
        });
    }

    @Test
    void aFailingViewPausesAndTheSameInsertCompletesItLater() {
        run(() -> {
            produce(0, 6);
            servers.at(2).fault = Fault.VIEW_FAILS;
            FakeConsumer gateway = gateway();
            gateway.awaitPause("while pushing to view");
            gateway.consumeFor(2000);

            servers.at(2).fault = Fault.NONE;
            gateway.consumeAll();
            assertStoredOnce(6);
            assertThat(servers.at(2).tokens).containsOnly(servers.at(2).tokens.get(0));
        });
    }

    @Test
    void requestsThatDoNotFitTheMetadataWaitForALaterRound() {
        run(() -> {
            weights = Collections.nCopies(100, 1);
            produce(0, 100);
            gateway().consumeAll();

            assertThat(IntStream.rangeClosed(1, 100))
                    .allMatch(shard -> servers.at(shard).ids.equals(List.of(shard - 1L)));
            assertThat(kafka.commits)
                    .hasSizeGreaterThan(3)
                    .allMatch(commit -> commit.metadata().length() <= 4096);
        });
    }

    @Test
    void offsetsThatAreSetBackAreNotStoredAgain() {
        run(() -> {
            produce(0, 6);
            gateway().consumeAll();
            produce(6, 8);
            kafka.commits.add(new OffsetAndMetadata(1));

            FakeConsumer next = gateway();
            next.consumeAll();
            assertStoredOnce(8);
            assertThat(next.stats.warning().orElseThrow().text()).contains("Offsets 1 to 5 are not read again");
        });
    }

    private void run(FakeMachine.Scenario scenario) {
        machine.run(() -> {
            registry = new ProgressRegistry(machine.newCatalog(scratch), Optional.empty());
            scenario.run();
        });
    }

    private FakeConsumer gateway() {
        return gateway(COLUMNS);
    }

    private FakeConsumer gateway(String columns) {
        return gateway(new FakeMirror(columns, replicas, weights));
    }

    private FakeConsumer gateway(FakeMirror mirror) {
        InsertSender.Factory senders = new InsertSender.Factory(servers, mirror, new ReplicaBreakers(machine.clock()));
        TokenDelivery delivery =
                new TokenDelivery(mirror, senders, decisions, new MemoryBudget(1 << 30), machine.scheduler());
        return new FakeConsumer(machine, kafka, SOURCE, mirror, delivery, registry, scratch);
    }

    private void produce(long from, long to) {
        LongStream.range(from, to).forEach(id -> kafka.produce("{\"id\":" + id + "}"));
    }

    private void loseAnswerOfShardTwo() {
        servers.at(2).fault = Fault.LOSES_ANSWER;
        gateway().awaitPause("No answer");
        servers.at(2).fault = Fault.NONE;
    }

    private void decide(String reason, Decision decision) {
        assertThat(decisions.decide(idIn(reason), decision)).isTrue();
    }

    private static String idIn(String reason) {
        Matcher route = Pattern.compile("/api/v1/kafka/paused/(\\w+)/").matcher(reason);
        assertThat(route.find()).as(reason).isTrue();
        return route.group(1);
    }

    private void assertStoredOnce(long ids) {
        for (int shard : List.of(1, 2)) {
            assertThat(servers.at(shard).ids)
                    .containsExactlyElementsOf(LongStream.range(0, ids)
                            .filter(id -> id % 2 == shard - 1)
                            .boxed()
                            .toList());
        }
    }
}
