package io.shardgate.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.auth.User;
import io.shardgate.cluster.ClusterView;
import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.registry.InputFormat;
import io.shardgate.gateway.delivery.background.ReceiptStore;
import io.shardgate.insert.InsertBody;
import io.shardgate.insert.InsertRequest;
import io.shardgate.insert.Producer;
import io.shardgate.insert.Receipt;
import io.shardgate.protocol.BlockIdentity;
import io.shardgate.schema.Schema;
import io.shardgate.settings.StatementSettings;
import io.shardgate.simulation.model.History;
import io.shardgate.simulation.model.Interval;
import io.shardgate.simulation.model.ModelTable;
import io.shardgate.simulation.model.Row;
import io.shardgate.testkit.runtime.FakeWallClock;
import io.shardgate.testkit.runtime.FaultInjector;
import java.io.ByteArrayInputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** Sends inserts of new IDs, retries them where that is promised to be exact, and records what each was told. */
final class Producers {
    private static final Duration THINKING = Duration.ofMillis(1200);
    private static final int MOST_TRIES = 6;

    private final FaultInjector faults;
    private final SimulatedTables tables;
    private final List<Machine<SimulatedGateway>> gateways;
    private final History history;
    private final List<Sent> sent = new ArrayList<>();
    private final List<UUID> receipts = new ArrayList<>();
    private long nextId;

    /** One insert. Its rows share the list of its tries. */
    private record Sent(
            List<Row> rows, List<Row.Try> tries, Map<String, String> settings, boolean isKeyed, boolean isMalformed) {
        List<Long> ids() {
            return rows.stream().map(Row::id).toList();
        }
    }

    /** What a gateway knew when it took a try. */
    private record GatewayView(int epoch, List<Integer> weights, Schema schema, ClusterView cluster) {
        Row.Try toTry(Interval time, Row.Answer answer) {
            Set<ModelTable> tables =
                    EnumSet.of(SimulatedTables.targetIn(schema), SimulatedTables.targetIn(cluster.schema()));
            return new Row.Try(time, answer, epoch, weights, schema.version(), tables);
        }
    }

    Producers(FaultInjector faults, SimulatedTables tables, List<Machine<SimulatedGateway>> gateways, History history) {
        this.faults = faults;
        this.tables = tables;
        this.gateways = gateways;
        this.history = history;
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
            for (int tries = 1; !send(insert) && mayRetry(insert) && tries < MOST_TRIES; tries++) {
                Deadline.sleep(faults.upTo(THINKING));
            }
        }
    }

    /** Once the queues have drained, a receipt that is still there may not claim that rows wait, or were dropped. */
    void checkReceipts() {
        for (Machine<SimulatedGateway> machine : gateways) {
            ReceiptStore store = machine.running().orElseThrow().receipts();
            for (UUID id : receipts) {
                store.findFor(User.UNRESTRICTED, id)
                        .ifPresent(receipt -> assertThat(receipt.state())
                                .as("the state of %s", receipt)
                                .isIn(Receipt.State.STORED, Receipt.State.DUPLICATE, Receipt.State.UNKNOWN));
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
        boolean hasToken = faults.chance(0.4);
        if (hasToken) {
            settings.put("insert_deduplication_token", ids.toString());
        }
        if (faults.chance(0.2)) {
            settings.putAll(Map.of("max_insert_block_size", "2", "min_insert_block_size_rows", "1"));
        }
        if (faults.chance(0.1)) {
            settings.put("insert_quorum", "2");
        }
        List<Row.Try> tries = new ArrayList<>();
        // The rows of half the inserts expire together, and with them their parts.
        long shared = newExpiry();
        boolean expireTogether = faults.chance(0.5);
        Set<Integer> partitions = ids.stream().map(tables::partitionOf).collect(Collectors.toSet());
        List<Row> rows = ids.stream()
                .map(id -> new Row(
                        id, tables.partitionOf(id), partitions, expireTogether ? shared : newExpiry(), hasToken, tries))
                .toList();
        rows.forEach(history::add);
        Sent insert = new Sent(rows, tries, settings, faults.chance(0.5), faults.chance(0.05));
        sent.add(insert);
        return insert;
    }

    /** Some rows have expired already, and some do within the run. The rest would by a clock that is days ahead. */
    private long newExpiry() {
        Duration expiry = faults.chance(0.8)
                ? Duration.ofDays(3)
                : Duration.ofNanos(faults.now()).plusSeconds(faults.random().nextInt(-10, 10));
        return Duration.ofSeconds(expiry.toSeconds()).toNanos();
    }

    /** Makes one try, and returns whether it was acknowledged. */
    private boolean send(Sent insert) {
        Machine<SimulatedGateway> machine = faults.oneOf(gateways);
        boolean isForeground = faults.chance(0.35);
        Map<String, String> settings = new TreeMap<>(insert.settings);
        settings.put("distributed_foreground_insert", isForeground ? "1" : "0");
        // The insert has no column list, so that the gateway reads the rows into a column that was added.
        InsertRequest request = new InsertRequest(
                SimulatedTables.DISTRIBUTED,
                List.of(),
                StatementSettings.DEFAULTS.with(settings),
                true,
                insert.isKeyed,
                Producer.INTERNAL);
        long begin = faults.now();
        List<GatewayView> begun = new ArrayList<>();
        Row.Answer answer = machine.ask(gateway -> {
                    begun.add(new GatewayView(
                            gateway.cluster().topology().requireRouting().epoch(),
                            gateway.cluster().topology().requireDefinition().weights(),
                            gateway.cluster().schema(),
                            gateway.cluster()));
                    return sendTo(gateway, insert, request, isForeground);
                })
                .orElse(begun.isEmpty() ? Row.Answer.REFUSED : Row.Answer.UNKNOWN);
        faults.record(insert.ids() + " " + settings + " at " + machine + ": " + answer);
        if (!insert.isMalformed) {
            begun.forEach(seen -> insert.tries.add(seen.toTry(new Interval(begin, faults.now()), answer)));
        }
        return answer == Row.Answer.QUEUED || answer == Row.Answer.STORED;
    }

    private Row.Answer sendTo(SimulatedGateway gateway, Sent insert, InsertRequest request, boolean isForeground) {
        String rows = insert.rows.stream().map(Producers::asJson).collect(Collectors.joining())
                + (insert.isMalformed ? "oops\n" : "");
        try {
            Receipt receipt = gateway.inserts()
                    .fromBody(
                            request,
                            InputFormat.named("JSONEachRow"),
                            new InsertBody(new ByteArrayInputStream(rows.getBytes(UTF_8)), rows.length(), null));
            receipts.add(receipt.id());
            return isForeground ? Row.Answer.STORED : Row.Answer.QUEUED;
        } catch (ShardgateException failure) {
            faults.record(insert.ids() + " met " + failure.code());
            assertThat(BlockIdentity.IdempotencyKey.isReuse(failure))
                    .as("a retry is taken for no reuse of its key")
                    .isFalse();
            // A foreground insert that reached the shards reports an outcome for each shard instead.
            return failure.code() == ErrorCode.UNKNOWN_STATUS_OF_INSERT
                            || failure.details().containsKey("shards")
                    ? Row.Answer.UNKNOWN
                    : Row.Answer.REFUSED;
        }
    }

    /** The amount comes under both of its names, as from a producer during a migration. The unknown one is skipped. */
    private static String asJson(Row row) {
        long at = FakeWallClock.START
                .plusNanos(row.expiry())
                .minus(SimulatedTables.RETENTION)
                .getEpochSecond();
        return "{\"id\":" + row.id() + ",\"tag\":" + row.tag() + ",\"at\":" + at + ",\"secret\":"
                + Long.toUnsignedString(row.secret()) + ",\"amount\":" + row.amount() + ",\"total\":" + row.amount()
                + "}\n";
    }
}
