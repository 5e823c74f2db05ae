package io.shardgate.gateway.backup;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.shardgate.backup.BackupManifest;
import io.shardgate.backup.BackupSource;
import io.shardgate.backup.StoreSnapshot;
import io.shardgate.client.CommandSender;
import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.GatewayDrain;
import io.shardgate.cluster.Replica;
import io.shardgate.cluster.ShardRouting;
import io.shardgate.concurrent.TimeAndRandom;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.kafka.checkpoint.PositionCapture;
import io.shardgate.schema.DatabaseCopy;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Pins a database on every shard, and describes it in a manifest. Inserts go on meanwhile, so each log is pinned at a
 * position of its own. That is enough for views to agree with their sources, since they commit in one entry of one log.
 */
public final class BackupCoordinator {
    private static final Logger LOG = LoggerFactory.getLogger(BackupCoordinator.class);

    private final ClusterView cluster;
    private final GatewayDrain drain;
    private final CommandSender sender;
    private final Function<Replica, BackupSource> replicas;
    private final BiFunction<Schema, String, PositionCapture> kafka;
    private final Clock clock;

    /** The replicas that share a log, in the order in which to try them. */
    private record Owners(List<Replica> replicas, boolean replicated) {}

    /** @param kafka begins to capture the Kafka positions of a database */
    public BackupCoordinator(
            ClusterView cluster,
            GatewayDrain drain,
            CommandSender sender,
            Function<Replica, BackupSource> replicas,
            BiFunction<Schema, String, PositionCapture> kafka,
            Clock clock) {
        this.cluster = cluster;
        this.drain = drain;
        this.sender = sender;
        this.replicas = replicas;
        this.kafka = kafka;
        this.clock = clock;
    }

    /**
     * Returns a backup that has every row which was acknowledged before the call. Its files are pinned under a lease.
     *
     * @param skipsUndelivered whether to go on if a gateway cannot deliver such rows, and say so in the manifest
     */
    public BackupManifest begin(String database, boolean skipsUndelivered) {
        Instant time = clock.instant();
        Schema schema = cluster.schema();
        if (!schema.isFormat2()) {
            throw ErrorCode.SUPPORT_IS_DISABLED.exception(
                    "A backup cannot be taken until every process has been upgraded."
                            + " Finish the upgrade first: /actuator/health names the processes that the cluster waits for");
        }
        schema.checkDatabase(database);
        if (database.equals(Schema.SYSTEM_DATABASE)) {
            throw ErrorCode.BAD_ARGUMENTS.exception("The database system stores nothing that could be backed up");
        }
        String undelivered = drain(schema, database, skipsUndelivered);
        UUID id = TimeAndRandom.current().newId();
        try {
            return pin(id, database, time, undelivered);
        } catch (RuntimeException failure) {
            updateLease(new BackupSource.LeaseRequest(id, true));
            throw failure;
        }
    }

    /** A replica that does not answer lets its lease run out, and then refuses to read. */
    public void updateLease(BackupSource.LeaseRequest request) {
        List<Replica> live =
                cluster.topology().replicas().stream().filter(cluster::isAlive).toList();
        sender
                .callEach(live, replica -> {
                    replicas.apply(replica).updateLease(request);
                    return replica;
                })
                .stream()
                .filter(outcome -> outcome.failure() != null)
                .forEach(outcome -> LOG.debug("A replica missed a change of a backup's lease", outcome.failure()));
    }

    public void read(int shard, String replica, BackupSource.ReadRequest request, OutputStream out) throws IOException {
        replicas.apply(cluster.topology().requireReplica(shard, replica)).read(request, out);
    }

    /** Returns why some rows are undelivered, or null if none is. */
    private @Nullable String drain(Schema schema, String database, boolean skipsUndelivered) {
        try {
            drain.drain(schema.all(LocalTable.class).stream()
                    .map(Table::name)
                    .filter(name -> name.database().equals(database))
                    .toList());
            return null;
        } catch (ShardgateException failure) {
            if (failure.code() != ErrorCode.UNFINISHED) {
                throw failure;
            }
            if (skipsUndelivered) {
                return failure.message();
            }
            throw failure.withMessage(failure.message() + ". With --skip-undelivered, the backup goes on without them");
        }
    }

    private BackupManifest pin(UUID id, String database, Instant time, @Nullable String undelivered) {
        Schema schema = cluster.schema();
        ShardRouting routing = cluster.topology().requireRouting();
        DatabaseCopy before = DatabaseCopy.of(schema, database);
        List<LocalTable> tables = before.compile().stream()
                .filter(LocalTable.class::isInstance)
                .map(LocalTable.class::cast)
                .toList();
        PositionCapture positions = kafka.apply(schema, database);
        List<UUID> ids = tables.stream().map(Table::id).toList();
        List<StoreSnapshot> stores = CommandSender.answersOf(
                sender.callEach(
                        ownersOf(tables, schema, routing),
                        owners -> pinOne(
                                owners,
                                new BackupSource.PinRequest(
                                        id, schema.version(), owners.replicated(), ids, positions.sources()))),
                "");

        // No pinned entry was decided under a newer schema. So if the tables are the same in it, they fit the parts.
        Schema latest = cluster.schemaAtLeast(
                stores.stream().mapToLong(StoreSnapshot::schemaVersion).max().orElse(0));
        latest.checkDatabase(database);
        DatabaseCopy copy = DatabaseCopy.of(latest, database);
        if (!copy.hasTablesOf(before)) {
            throw ErrorCode.UNFINISHED.exception(
                    "A statement has changed the tables of " + database + " while they were being pinned");
        }
        ShardRouting present = cluster.topology().requireRouting();
        if (!routing.isSettled() || present.epoch() != routing.epoch()) {
            throw ErrorCode.UNFINISHED.exception("The shard weights are changing");
        }
        // A shard that the weights do not name yet need not exist for a restore, unless it has rows.
        List<StoreSnapshot> needed = stores.stream()
                .filter(store -> store.shard() <= routing.definition().weights().size()
                        || !store.files().isEmpty())
                .toList();
        return new BackupManifest(
                id,
                cluster.topology().id(),
                time,
                copy,
                routing,
                needed,
                positions.positionsFor(needed),
                OutsideReferences.ofBackup(latest, database),
                undelivered);
    }

    private List<Owners> ownersOf(List<LocalTable> tables, Schema schema, ShardRouting routing) {
        SortedSet<Integer> shards = new TreeSet<>(routing.definition().shards());
        cluster.topology().replicas().forEach(replica -> shards.add(replica.shard()));
        Set<Boolean> kinds = tables.stream().map(schema::isReplicated).collect(toSet());
        List<Owners> owners = new ArrayList<>();
        for (int shard : shards) {
            if (cluster.topology().replicasOf(shard).isEmpty()) {
                throw ErrorCode.UNFINISHED.exception("No replica of shard " + shard + " has joined the cluster");
            }
            if (kinds.contains(true)) {
                owners.add(new Owners(cluster.preferredReplicas(shard), true));
            }
            if (kinds.contains(false)) {
                cluster.topology()
                        .replicasOf(shard)
                        .forEach(replica -> owners.add(new Owners(List.of(replica), false)));
            }
        }
        return owners;
    }

    private StoreSnapshot pinOne(Owners owners, BackupSource.PinRequest request) {
        ShardgateException first = null;
        for (Replica replica : owners.replicas()) {
            try {
                return replicas.apply(replica).pin(request);
            } catch (IOException | ShardgateException failure) {
                first = first == null ? ShardgateException.of(failure) : first;
            }
        }
        ShardgateException failure = requireNonNull(first);
        throw owners.replicated() || cluster.isAlive(owners.replicas().get(0))
                ? failure
                : failure.withMessage(
                        failure.message() + ". Only that replica has its rows of the tables that are not Replicated");
    }
}
