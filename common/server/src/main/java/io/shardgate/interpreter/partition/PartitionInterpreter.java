package io.shardgate.interpreter.partition;

import static java.util.Objects.requireNonNull;

import io.shardgate.client.CommandSender;
import io.shardgate.client.InternalRoutes;
import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.GatewayDrain;
import io.shardgate.cluster.Replica;
import io.shardgate.concurrent.TimeAndRandom;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.protocol.PartitionReport;
import io.shardgate.protocol.PartitionRequest;
import io.shardgate.protocol.PartitionRequest.Kind;
import io.shardgate.protocol.PartitionRequest.Step;
import io.shardgate.protocol.ShardCommand;
import io.shardgate.schema.Schema;
import io.shardgate.settings.PartitionSettings;
import io.shardgate.settings.Settings;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.ast.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a statement's commands on partitions, one after the other, on every shard. A command has up to four steps:
 *
 * <ol>
 *   <li>The gateways are drained, if it takes rows from a table to put them elsewhere.
 *   <li>The shards are <i>inspected</i>. A command with a source goes on only if all of them answer.
 *   <li>Each shard <i>runs</i> it, in one entry of its log.
 *   <li>Once the whole statement has succeeded, an {@code ATTACH … FROM} is <i>closed</i>. Until then the same statement
 *       continues its <i>series</i>, and attaches only what is missing. The other commands can simply be run again.
 * </ol>
 */
public final class PartitionInterpreter {
    private static final Logger LOG = LoggerFactory.getLogger(PartitionInterpreter.class);
    private static final String PARTIAL = ". The other nodes have done their part";

    private final ClusterView cluster;
    private final Supplier<Optional<Replica>> self;
    private final CommandSender sender;
    private final GatewayDrain drain;

    /** Replicas that share a log, one of which must run a command, and what they said when they were inspected. */
    private record Owner(List<Replica> replicas, PartitionReport report) {}

    /** One command of one run of a statement. */
    private record Run(PartitionPlan plan, long schemaVersion, UUID id, UUID series) {
        byte[] request(Step step, long inspectedAt) {
            return PartitionRequest.FORMAT.write(
                    new PartitionRequest(step, plan.command(), schemaVersion, id, series, inspectedAt));
        }
    }

    /** @param self gives this process, if it is a node */
    public PartitionInterpreter(
            ClusterView cluster, Supplier<Optional<Replica>> self, CommandSender sender, GatewayDrain drain) {
        this.cluster = cluster;
        this.self = self;
        this.sender = sender;
        this.drain = drain;
    }

    public void run(Statement.AlterPartitions alter, String database, Settings settings) {
        Schema schema = cluster.schema();
        List<PartitionPlan> plans = PartitionPlan.allOf(alter, schema, database, settings);
        if (cluster.topology().replicas().stream()
                        .map(Replica::shard)
                        .distinct()
                        .count()
                > 1) {
            plans.forEach(plan -> plan.checkPlacement(schema));
        }
        List<TableName> drained = plans.stream()
                .filter(plan -> plan.hasSource() || plan.kind() == Kind.DETACH)
                .flatMap(plan -> Stream.of(plan.source().name(), plan.table().name()))
                .distinct()
                .toList();
        if (!drained.isEmpty()) {
            drain.drain(drained);
        }
        List<Run> done = new ArrayList<>();
        for (PartitionPlan plan : plans) {
            UUID id = TimeAndRandom.current().newId();
            Run run = new Run(plan, schema.version(), id, id);
            try {
                if (!schema.isFormat2()) {
                    dropInFormat1(run);
                } else if (plan.hasSource()) {
                    run = transfer(run, settings, done);
                } else {
                    runOnEach(run);
                }
            } catch (ShardgateException failure) {
                throw done.isEmpty()
                        ? failure
                        : failure.withMessage("Command " + (done.size() + 1) + " failed, and those before it stand: "
                                + failure.message());
            }
            done.add(run);
        }
        done.stream().filter(run -> run.plan().kind() == Kind.ATTACH_FROM).forEach(this::close);
    }

    private void dropInFormat1(Run run) {
        PartitionPlan plan = run.plan();
        ShardCommand drop = new ShardCommand(
                ShardCommand.Kind.DROP_PARTITION,
                plan.table().name(),
                requireNonNull(plan.partition()),
                run.schemaVersion());
        sender.sendToAll(InternalRoutes.COMMANDS, drop.encode(), groupsOf(plan));
    }

    /** Each shard goes by itself, so that a partition can be dropped from a full disk while another shard is down. */
    private void runOnEach(Run run) {
        finish(sender.callEach(groupsOf(run.plan()), group -> runAt(inspect(run, group), run)));
    }

    private Run transfer(Run fresh, Settings settings, List<Run> done) {
        PartitionPlan plan = fresh.plan();
        List<Owner> owners;
        try {
            owners = CommandSender.answersOf(
                    sender.callEach(groupsOf(plan), group -> inspectWithSource(fresh, group)), "");
        } catch (ShardgateException failure) {
            throw failure.withMessage(failure.message() + ". Nothing was changed");
        }
        if (plan.kind() == Kind.REPLACE
                && !settings.get(PartitionSettings.ALLOW_REPLACE_FROM_EMPTY)
                && owners.stream().allMatch(owner -> owner.report().sourceRows() == 0)) {
            throw ErrorCode.BAD_ARGUMENTS.exception("Table " + plan.source().name() + " has no rows in partition "
                    + plan.partition() + " on any shard, so this would only drop the partition from "
                    + plan.table().name() + ". If you mean that, use DROP PARTITION or set "
                    + PartitionSettings.ALLOW_REPLACE_FROM_EMPTY.name() + " = 1");
        }
        if (plan.kind() != Kind.ATTACH_FROM
                && plan.source().id().equals(plan.table().id())) {
            return fresh;
        }
        Run run = new Run(
                plan,
                fresh.schemaVersion(),
                fresh.id(),
                unfinishedSeries(owners, done).orElse(fresh.id()));
        finish(sender.callEach(owners, owner -> runAt(owner, run)));
        return run;
    }

    /** A series that one shard knows to be closed has succeeded on all, even if the others have not been told. */
    private static Optional<UUID> unfinishedSeries(List<Owner> owners, List<Run> done) {
        return owners.stream()
                .flatMap(owner -> owner.report().openSeries().stream())
                .filter(series -> owners.stream()
                        .noneMatch(owner -> owner.report().closedSeries().contains(series)))
                .filter(series -> done.stream().noneMatch(run -> run.series().equals(series)))
                .findFirst();
    }

    /**
     * If only the target is Replicated, each replica has a source of its own, and one of them must be chosen. That is this
     * node, or else any of those that have rows, if they have equally many.
     */
    private Owner inspectWithSource(Run run, List<Replica> group) {
        PartitionPlan plan = run.plan();
        if (plan.source().engine().replicated() || group.size() == 1) {
            return inspect(run, group);
        }
        Optional<Replica> own = self.get().filter(group::contains);
        if (own.isPresent()) {
            return inspect(run, List.of(own.get()));
        }
        List<Owner> each =
                group.stream().map(replica -> inspect(run, List.of(replica))).toList();
        List<Owner> holders =
                each.stream().filter(owner -> owner.report().sourceRows() > 0).toList();
        if (holders.stream()
                        .map(owner -> owner.report().sourceRows())
                        .distinct()
                        .count()
                > 1) {
            throw ErrorCode.BAD_ARGUMENTS.exception(
                    "Table " + plan.source().name() + " is not Replicated, and the replicas of shard "
                            + group.get(0).shard()
                            + " have different rows of it. Run this at the node whose rows you want, or use a Replicated source");
        }
        return holders.isEmpty() ? each.get(0) : holders.get(0);
    }

    private Owner inspect(Run run, List<Replica> group) {
        return new Owner(group, send(run.request(Step.INSPECT, 0), group));
    }

    private PartitionReport runAt(Owner owner, Run run) {
        return send(run.request(Step.RUN, owner.report().time()), owner.replicas());
    }

    /**
     * One shard that hears of the success is enough, since the next inspection asks them all. The statement must succeed
     * even if none answers: one may have heard, and a repetition would then double the rows.
     */
    private void close(Run run) {
        List<CommandSender.Outcome<PartitionReport>> outcomes =
                sender.callEach(groupsOf(run.plan()), group -> send(run.request(Step.CLOSE, 0), group));
        if (outcomes.stream().allMatch(outcome -> outcome.failure() != null)) {
            LOG.warn(
                    "No shard has confirmed the end of an ATTACH PARTITION into {}. If the same statement is run again, it may count as a retry",
                    run.plan().table().name(),
                    outcomes.get(0).failure());
        }
    }

    private static void finish(List<CommandSender.Outcome<PartitionReport>> outcomes) {
        try {
            CommandSender.answersOf(outcomes, PARTIAL);
        } catch (ShardgateException failure) {
            throw failure.isTransient()
                    ? failure.withMessage(failure.message() + ". It is safe to run the command again")
                    : failure;
        }
    }

    private PartitionReport send(byte[] request, List<Replica> group) {
        return PartitionReport.FORMAT.read(sender.sendToOne(InternalRoutes.PARTITIONS, request, group));
    }

    private List<List<Replica>> groupsOf(PartitionPlan plan) {
        return sender.ownersOf(plan.table(), cluster.topology().replicas());
    }
}
