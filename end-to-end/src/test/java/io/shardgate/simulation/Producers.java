package io.shardgate.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.registry.InputFormat;
import io.shardgate.insert.InsertBody;
import io.shardgate.insert.InsertRequest;
import io.shardgate.protocol.BlockIdentity;
import io.shardgate.settings.StatementSettings;
import io.shardgate.testkit.runtime.FaultInjector;
import java.io.ByteArrayInputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** Sends inserts of new IDs, retries them where that is promised to be exact, and remembers what each was told. */
final class Producers {
    private static final Duration THINKING = Duration.ofMillis(1200);
    private static final int MOST_TRIES = 6;

    private final FaultInjector faults;
    private final SimulatedTables tables;
    private final List<Machine<SimulatedGateway>> gateways;
    private final List<Sent> sent = new ArrayList<>();
    private long nextId;

    /** What a producer was told, in order from the weakest promise to the strongest. */
    enum Answer {
        /** The producer was told that nothing was stored. */
        REFUSED,
        UNKNOWN,
        ACKNOWLEDGED
    }

    /** One insert, with all of its tries. */
    static final class Sent {
        final List<Long> ids;
        final Map<String, String> settings;
        final boolean isKeyed;
        final boolean isMalformed;

        /** The weights that a gateway had at some try. */
        final Set<List<Integer>> weights = new HashSet<>();

        Answer answer = Answer.REFUSED;

        /** The gateway's schema version at the last try that was acknowledged. */
        long schemaVersion;

        private Sent(List<Long> ids, Map<String, String> settings, boolean isKeyed, boolean isMalformed) {
            this.ids = ids;
            this.settings = settings;
            this.isKeyed = isKeyed;
            this.isMalformed = isMalformed;
        }
    }

    Producers(FaultInjector faults, SimulatedTables tables, List<Machine<SimulatedGateway>> gateways) {
        this.faults = faults;
        this.tables = tables;
        this.gateways = gateways;
    }

    List<Sent> sent() {
        return sent;
    }

    void produceUntil(Deadline end) {
        while (!end.hasPassed()) {
            // Some inserts come in bursts, so that they share fsyncs, batches and commits.
            Deadline.sleep(faults.chance(0.3) ? Duration.ofMillis(1) : faults.upTo(THINKING));
            // An earlier insert comes again, as from a producer that has restarted or never saw its answer.
            Sent insert = !sent.isEmpty() && faults.chance(0.3) ? faults.oneOf(sent) : null;
            if (insert == null || !mayRetry(insert)) {
                insert = newInsert();
            }
            for (int tries = 1;
                    send(insert) != Answer.ACKNOWLEDGED && mayRetry(insert) && tries < MOST_TRIES;
                    tries++) {
                Deadline.sleep(faults.upTo(THINKING));
            }
        }
    }

    private boolean mayRetry(Sent insert) {
        return !insert.isMalformed && tables.deduplicates(insert.settings.containsKey("insert_deduplication_token"));
    }

    private Sent newInsert() {
        List<Long> ids = LongStream.range(nextId, nextId + 1 + faults.random().nextInt(4))
                .boxed()
                .toList();
        nextId += ids.size();
        Map<String, String> settings = new TreeMap<>();
        if (faults.chance(0.4)) {
            settings.put("insert_deduplication_token", ids.toString());
        }
        if (faults.chance(0.2)) {
            settings.putAll(Map.of("max_insert_block_size", "2", "min_insert_block_size_rows", "1"));
        }
        if (faults.chance(0.1)) {
            settings.put("insert_quorum", "2");
        }
        Sent insert = new Sent(ids, settings, faults.chance(0.5), faults.chance(0.05));
        sent.add(insert);
        return insert;
    }

    private Answer send(Sent insert) {
        Machine<SimulatedGateway> machine = faults.oneOf(gateways);
        Map<String, String> settings = new TreeMap<>(insert.settings);
        settings.put("distributed_foreground_insert", faults.chance(0.35) ? "1" : "0");
        // The insert has no column list, so that the gateway reads the rows into a column that was added.
        InsertRequest request = new InsertRequest(
                SimulatedTables.DISTRIBUTED,
                List.of(),
                StatementSettings.DEFAULTS.with(settings),
                false,
                insert.isKeyed);
        String rows = insert.ids.stream().map(id -> "{\"id\":" + id + "}\n").collect(Collectors.joining())
                + (insert.isMalformed ? "oops\n" : "");
        Answer answer = machine.serve(gateway -> sendTo(gateway, insert, request, rows))
                .flatMap(open -> Deadline.NEVER.await(open.exceptionally(died -> Answer.UNKNOWN)))
                .orElse(Answer.REFUSED);
        faults.record(insert.ids + " " + settings + " at " + machine + ": " + answer);
        if (!insert.isMalformed) {
            insert.answer = Collections.max(List.of(insert.answer, answer));
        }
        return answer;
    }

    private Answer sendTo(SimulatedGateway gateway, Sent insert, InsertRequest request, String rows) {
        try {
            long schemaVersion = gateway.cluster().schema().version();
            insert.weights.add(gateway.cluster().topology().requireDefinition().weights());
            gateway.inserts()
                    .fromBody(
                            request,
                            InputFormat.named("JSONEachRow"),
                            new InsertBody(new ByteArrayInputStream(rows.getBytes(UTF_8)), rows.length(), null));
            insert.schemaVersion = Math.max(insert.schemaVersion, schemaVersion);
            return Answer.ACKNOWLEDGED;
        } catch (ShardgateException failure) {
            faults.record(insert.ids + " met " + failure.code());
            assertThat(BlockIdentity.IdempotencyKey.isReuse(failure))
                    .as("a retry is taken for no reuse of its key")
                    .isFalse();
            // A foreground insert that reached the shards reports an outcome for each shard instead.
            return failure.code() == ErrorCode.UNKNOWN_STATUS_OF_INSERT
                            || failure.details().containsKey("shards")
                    ? Answer.UNKNOWN
                    : Answer.REFUSED;
        }
    }
}
