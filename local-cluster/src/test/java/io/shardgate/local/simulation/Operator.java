package io.shardgate.local.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.cluster.ClusterClock;
import io.shardgate.cluster.ClusterDefinition;
import io.shardgate.cluster.GatewayRegistry;
import io.shardgate.cluster.InternalReplication;
import io.shardgate.cluster.Membership;
import io.shardgate.cluster.Role;
import io.shardgate.cluster.Routing;
import io.shardgate.cluster.SchemaEditor;
import io.shardgate.cluster.Znodes;
import io.shardgate.local.simulation.disk.Volume;
import io.shardgate.local.simulation.keeper.KeeperClient;
import io.shardgate.local.simulation.world.Dice;
import io.shardgate.local.simulation.world.Loop;
import io.shardgate.local.simulation.world.MachineClock;
import io.shardgate.schema.Schema;
import io.shardgate.work.Deadline;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.UUID;

/** Changes the schema and the weights, and completes the upgrade. No fault reaches it, so what it did is known. */
final class Operator {
    private static final List<List<Integer>> WEIGHTS =
            List.of(List.of(1, 1), List.of(1, 0), List.of(0, 1), List.of(1, 2), List.of(3, 1));
    private static final String OLD_MEMBER = "/live/" + new UUID(0, 1);

    private final Dice dice;
    private final Znodes keeper;
    private final Membership cluster;
    private final SchemaEditor editor;
    private long truncatedAtVersion;

    /** @param hasOldMember whether a process of the older release keeps the cluster in format 1 at first */
    Operator(Machine.Site site, ClusterDefinition definition, boolean hasOldMember) {
        dice = site.dice();
        Loop loop = site.loop();
        Dice fair = new Dice(0);
        UUID folder = new UUID(0, 0);
        keeper = new KeeperClient(site.ensemble(), loop, fair, loop.outside(), "operator");
        if (hasOldMember) {
            String sign = "{\"format\":1,\"content\":{\"member\":\"old\",\"schemaVersion\":1000000}}";
            keeper.ensure("/live");
            keeper.commit(keeper.createEphemeral(OLD_MEMBER, sign.getBytes(UTF_8)));
        }
        Volume volume = new Volume(site.root().resolve("operator"), fair);
        try {
            cluster = new Membership(
                    keeper,
                    volume.catalog(loop.outside()),
                    new ClusterClock(keeper, folder, new MachineClock(dice, "operator")),
                    volume.mount(loop.outside()),
                    folder,
                    loop.schedulerFor(loop.outside()));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        cluster.join(new Role.Gateway("operator", definition));
        cluster.awaitJoined(Deadline.NEVER);
        // It queues nothing, so nothing need wait for it.
        new GatewayRegistry(keeper).remove(folder);
        editor = new SchemaEditor(cluster, keeper);
    }

    long truncatedAtVersion() {
        return truncatedAtVersion;
    }

    void define(String statements) {
        dice.note(statements);
        editor.apply(before -> {
            Schema after = Tables.apply(statements, before);
            truncatedAtVersion = statements.startsWith("TRUNCATE") ? after.version() : truncatedAtVersion;
            return after;
        });
    }

    void upgrade() {
        if (keeper.commit(keeper.delete(OLD_MEMBER))) {
            dice.note("The last old process is gone");
        }
    }

    /** Proposes other weights, as a gateway does that starts with them. */
    void changeWeights() {
        Routing routing = cluster.topology().requireRouting();
        ClusterDefinition next =
                new ClusterDefinition(routing.latest().revision() + 1, dice.oneOf(WEIGHTS), InternalReplication.AUTO);
        if (cluster.schema().isUpgraded() && cluster.replaceRouting(routing, routing.proposing(next))) {
            dice.note("Proposed: " + next);
        }
    }
}
