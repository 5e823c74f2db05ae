package io.shardgate.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.cluster.ClusterDefinition;
import io.shardgate.cluster.InternalReplication;
import io.shardgate.cluster.ShardRouting;
import io.shardgate.cluster.membership.ClusterClock;
import io.shardgate.cluster.membership.ClusterMembership;
import io.shardgate.cluster.membership.DdlExecutor;
import io.shardgate.cluster.membership.DrainRequest;
import io.shardgate.cluster.membership.DrainRequests;
import io.shardgate.cluster.membership.GatewayRegistry;
import io.shardgate.cluster.membership.MemberRole;
import io.shardgate.cluster.zookeeper.ZnodeStore;
import io.shardgate.concurrent.BackgroundJob;
import io.shardgate.concurrent.Deadline;
import io.shardgate.schema.Schema;
import io.shardgate.schema.SchemaCodec;
import io.shardgate.testkit.disk.FakeDisk;
import io.shardgate.testkit.runtime.EventLoop;
import io.shardgate.testkit.runtime.FakeWallClock;
import io.shardgate.testkit.runtime.FaultInjector;
import io.shardgate.testkit.zookeeper.FakeZooKeeperClient;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import org.apache.zookeeper.Watcher;

/** Changes the schema and the weights, and completes the upgrade. No fault reaches it, so what it did is known. */
final class Operator {
    private static final List<List<Integer>> WEIGHTS =
            List.of(List.of(1, 1), List.of(1, 0), List.of(0, 1), List.of(1, 2), List.of(3, 1));
    private static final String SCHEMA = "/schema";
    private static final String OLD_MEMBER = "/live/" + new UUID(0, 1);

    private final FaultInjector faults;
    private final ZnodeStore znodes;
    private final ClusterMembership cluster;
    private final DdlExecutor ddl;
    private final BackgroundJob drains;
    private final Watcher drainWatcher;

    /** @param hasOldMember whether a process of the older release keeps the cluster in format 1 at first */
    Operator(Machine.Environment environment, ClusterDefinition definition, boolean hasOldMember) {
        faults = environment.faults();
        EventLoop loop = environment.loop();
        FaultInjector fair = new FaultInjector(0);
        UUID folder = new UUID(0, 0);
        znodes = new FakeZooKeeperClient(environment.zooKeeper(), loop, fair, loop.outside(), "operator");
        if (hasOldMember) {
            String sign = "{\"format\":1,\"content\":{\"member\":\"old\",\"schemaVersion\":1000000}}";
            znodes.ensurePath("/live");
            znodes.commit(znodes.createEphemeral(OLD_MEMBER, sign.getBytes(UTF_8)));
        }
        FakeDisk disk = new FakeDisk(environment.root().resolve("operator"), fair);
        try {
            cluster = new ClusterMembership(
                    znodes,
                    disk.catalog(loop.outside()),
                    new ClusterClock(znodes, folder, new FakeWallClock(faults, "operator")),
                    disk.mount(loop.outside()),
                    folder,
                    loop.schedulerFor(loop.outside()));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        cluster.join(new MemberRole.Gateway("operator", definition));
        cluster.awaitJoined(Deadline.NEVER);
        // The operator queues no rows, so no change of the weights need wait for it.
        new GatewayRegistry(znodes).remove(folder);
        ddl = new DdlExecutor(cluster, znodes);
        drains = new BackgroundJob("Answering drains", loop.schedulerFor(loop.outside()), () -> answerDrains(folder));
        drainWatcher = event -> drains.wake();
        drains.wake();
    }

    /** The schema, with every statement that has returned. */
    Schema schema() {
        return cluster.schema();
    }

    /** Returns the schema, after making sure that no change which is still on its way to ZooKeeper can arrive. */
    Schema settledSchema() {
        ZnodeStore.Znode stored = znodes.read(SCHEMA).orElseThrow();
        znodes.commit(znodes.update(SCHEMA, stored.data(), stored));
        return cluster.schemaAtLeast(SchemaCodec.decode(stored.data(), schema()).version());
    }

    /** Applies the statements as one change, and returns the schema's version after it. */
    long define(String statements) {
        return define(schema -> statements);
    }

    long define(Function<Schema, String> statements) {
        long[] version = new long[1];
        ddl.apply(before -> {
            faults.record(statements.apply(before));
            Schema after = SimulatedTables.apply(statements.apply(before), before);
            version[0] = after.version();
            return after;
        });
        return version[0];
    }

    void upgrade() {
        if (znodes.commit(znodes.delete(OLD_MEMBER))) {
            faults.record("The last old process is gone");
        }
    }

    /** A drain waits for every gateway that is alive, and the operator counts as one. */
    private Duration answerDrains(UUID folder) {
        DrainRequests requests = new DrainRequests(znodes);
        requests.all(drainWatcher)
                .forEach(each -> requests.answer(each.id(), new DrainRequest.Answer(folder, List.of())));
        return BackgroundJob.UNTIL_WOKEN;
    }

    /** Proposes other weights, as a gateway does that starts with them. */
    void changeWeights() {
        ShardRouting routing = cluster.topology().requireRouting();
        ClusterDefinition next =
                new ClusterDefinition(routing.latest().revision() + 1, faults.oneOf(WEIGHTS), InternalReplication.AUTO);
        if (cluster.schema().isFormat2() && cluster.replaceRouting(routing, routing.withProposal(next))) {
            faults.record("Proposed: " + next);
        }
    }
}
