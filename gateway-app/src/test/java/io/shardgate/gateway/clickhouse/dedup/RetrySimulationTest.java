package io.shardgate.gateway.clickhouse.dedup;

import static io.shardgate.gateway.clickhouse.dedup.Gateways.routed;
import static io.shardgate.gateway.clickhouse.dedup.Gateways.shard;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.clickhouse.delivery.RetryFilter;
import io.shardgate.gateway.delivery.transport.Destination;
import io.shardgate.protocol.Piece;
import io.shardgate.protocol.PieceOutcome;
import io.shardgate.testkit.runtime.FakeProcess;
import io.shardgate.testkit.runtime.Fault;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Sends each block through several gateways at once, under two sets of weights, while gateways die or stall, disks fail
 * and ZooKeeper's answers get lost. Every row must be stored once, and be there whenever a try is called a duplicate.
 */
class RetrySimulationTest {
    private static final int BLOCKS = 15;
    private static final int ROWS = 6;

    private Gateways world;

    /** One queue of a gateway. Its pieces and its seal stand for what is on the disk, and so survive a crash. */
    private final class Queue {
        final Gateways.Gateway gateway;
        final Destination destination;
        final List<Piece> pieces = new ArrayList<>();
        List<Piece> sealed = List.of();
        Gateways.Seal seal;
        boolean mayHaveSent;
        boolean isDropped;

        Queue(Gateways.Gateway gateway, Destination destination) {
            this.gateway = gateway;
            this.destination = destination;
        }

        void start() {
            FakeProcess process = gateway.process;
            world.loop.schedulerFor(process).execute(() -> {
                while (!pieces.isEmpty()) {
                    try {
                        step();
                    } catch (ShardgateException passing) {
                        world.faults.record(passing.message());
                    }
                    Deadline.sleep(world.faults.upTo(Duration.ofMillis(100)));
                    process.checkAlive();
                }
            });
        }

        private void step() {
            if (seal == null) {
                screen();
            } else if (isDropped) {
                gateway.filter.release(seal.claim());
                seal = null;
            } else if (mayHaveSent) {
                assertThat(gateway.filter.claim(seal.claim()))
                        .as("a claim that was granted stays so")
                        .isTrue();
                gateway.store(seal);
                pieces.removeAll(sealed);
                seal = null;
            } else {
                // A seal is also dropped if its claim gets no answer, or if ClickHouse refuses it.
                isDropped = world.faults.chance(0.2);
                mayHaveSent = gateway.filter.claim(seal.claim()) && !isDropped;
                isDropped = !mayHaveSent;
            }
        }

        private void screen() {
            List<Piece> batch = List.copyOf(pieces.subList(0, Math.min(pieces.size(), 3)));
            List<RetryFilter.Verdict> verdicts = gateway.screen(destination, batch.toArray(Piece[]::new));
            List<Piece> sent = new ArrayList<>();
            for (int i = 0; i < batch.size(); i++) {
                Piece piece = batch.get(i);
                if (verdicts.get(i) instanceof RetryFilter.Send) {
                    sent.add(piece);
                } else if (verdicts.get(i) instanceof RetryFilter.Answer answer
                        && answer.outcome().isDecided()) {
                    assertThat(answer.outcome()).isInstanceOf(PieceOutcome.Applied.class);
                    assertThat(world.table.rows()).containsAll(FakeTable.rowsOf(piece));
                    pieces.remove(piece);
                }
            }
            if (!sent.isEmpty()) {
                seal = world.seal(destination, verdicts);
                sealed = sent;
                mayHaveSent = false;
                isDropped = false;
            }
        }
    }

    static LongStream seeds() {
        return LongStream.range(0, Long.getLong("seeds", 20));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void storesEachRowOnce(long seed) {
        world = new Gateways(seed);
        world.run(() -> {
            List<Queue> queues = new ArrayList<>();
            world.faults.startFaults();
            for (int round = 0; round < 60 || queues.stream().anyMatch(queue -> !queue.pieces.isEmpty()); round++) {
                assertThat(round).as("the rounds that the queues take to drain").isLessThan(2000);
                if (round == 0 || round == 1 || round == 30) {
                    queues.addAll(join("gateway" + round));
                } else if (round == 60) {
                    world.faults.endFaults();
                }
                disturb(queues);
                Deadline.sleep(Duration.ofMillis(200));
            }
            assertThat(world.table.rows().stream().sorted())
                    .containsExactlyElementsOf(
                            LongStream.range(0, BLOCKS * ROWS).boxed().toList());
        });
    }

    /** Starts a gateway that has a try of every block in its queues. */
    private List<Queue> join(String name) {
        Gateways.Gateway gateway = world.sharing(name);
        List<Queue> queues = IntStream.of(1, 2, 3)
                .mapToObj(number -> new Queue(gateway, shard(number)))
                .toList();
        for (long first = 0; first < BLOCKS * ROWS; first += ROWS) {
            Piece block = world.rows(LongStream.range(first, first + ROWS).toArray());
            int epoch = world.faults.random().nextInt(2);
            for (int number = 1; number <= Gateways.WEIGHTS.get(epoch).size(); number++) {
                queues.get(number - 1).pieces.add(routed(block, epoch, number));
            }
        }
        queues.forEach(Queue::start);
        return queues;
    }

    private void disturb(List<Queue> queues) {
        for (Gateways.Gateway gateway :
                queues.stream().map(queue -> queue.gateway).distinct().toList()) {
            if (gateway.process.isDead()) {
                gateway.start();
                queues.stream().filter(queue -> queue.gateway == gateway).forEach(Queue::start);
            }
            gateway.connection.injectFault(0.02);
            gateway.disk.injectFault(gateway.process, 0.05);
            if (world.faults.injects(Fault.PAUSE, 0.03, gateway.disk)) {
                world.loop.pause(gateway.process, world.faults.upTo(Duration.ofSeconds(3)));
            }
        }
    }
}
