package io.shardgate.gateway.backup;

import io.shardgate.backup.BackupFile;
import io.shardgate.backup.BackupManifest;
import io.shardgate.backup.RestoreId;
import io.shardgate.backup.RestorePlan;
import io.shardgate.backup.RestoreTarget;
import io.shardgate.backup.StoreRestore;
import io.shardgate.backup.StoreSnapshot;
import io.shardgate.client.CommandSender;
import io.shardgate.cluster.GatewayDrain;
import io.shardgate.cluster.Replica;
import io.shardgate.cluster.ShardRouting;
import io.shardgate.cluster.membership.ClusterMembership;
import io.shardgate.cluster.membership.DdlExecutor;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ErrorKind;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.kafka.checkpoint.RestoredPositions;
import io.shardgate.schema.DistributedTable;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import io.shardgate.schema.ddl.DatabaseRestoration;
import io.shardgate.schema.history.PendingRestore;
import io.shardgate.sql.ast.TableName;
import java.io.IOException;
import java.io.InputStream;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;

/**
 * Restores a backup in three steps, each of which may be repeated, and at another gateway:
 *
 * <ol>
 *   <li>{@link #begin} reserves hidden tables in the schema, and finds out which files the shards still lack.
 *   <li>The client sends those files through {@link #receive}.
 *   <li>{@link #finish} checks that every log is complete, stores the Kafka positions, and shows all the tables in one
 *       change of the schema. Until then, no statement sees anything of them.
 * </ol>
 */
public final class RestoreCoordinator {
    private final ClusterMembership cluster;
    private final DdlExecutor ddl;
    private final GatewayDrain drain;
    private final CommandSender sender;
    private final Function<Replica, RestoreTarget> replicas;
    private final RestoredPositions positions;
    private final Clock clock;

    public RestoreCoordinator(
            ClusterMembership cluster,
            DdlExecutor ddl,
            GatewayDrain drain,
            CommandSender sender,
            Function<Replica, RestoreTarget> replicas,
            RestoredPositions positions,
            Clock clock) {
        this.cluster = cluster;
        this.ddl = ddl;
        this.drain = drain;
        this.sender = sender;
        this.replicas = replicas;
        this.positions = positions;
        this.clock = clock;
    }

    /** @param unconfirmed the start of a restore whose {@link #finish} the caller has had no answer to */
    public RestorePlan begin(BackupManifest manifest, OptionalLong unconfirmed) {
        DatabaseRestoration restoration = checked(manifest);
        if (unconfirmed.isPresent()) {
            RestoreId id = new RestoreId(manifest.id(), unconfirmed.getAsLong());
            if (isPublished(restoration, id, cluster.schema())) {
                return new RestorePlan(id, List.of(), List.of());
            }
        }
        Schema outcome = published(restoration, cluster.schema(), new RestoreId(manifest.id(), 0));
        RestoreLayout layout = layoutOf(manifest);
        takeOverRouting(manifest.routing());
        RestoreId id = reserve(manifest, restoration);

        List<String> warnings = new ArrayList<>(layout.warnings());
        warnings.addAll(OutsideReferences.ofRestore(outcome, manifest.database().name()));
        if (!keepsBlockIds(manifest)) {
            warnings.add(
                    "This cluster has rows, and has had other shard weights than the backup's. So the block IDs are"
                            + " left out, and a producer's retry from before the backup is stored again");
        }
        List<RestorePlan.Upload> uploads = CommandSender.answersOf(
                sender.callEach(layout.targets(), target -> {
                    Replica replica = target.replicas().get(0);
                    StoreRestore whole = shareOf(target.store(), manifest, id);
                    StoreRestore remainder = replicas.apply(replica).remainderOf(whole);
                    return new RestorePlan.Upload(
                            replica.shard(),
                            replica.name(),
                            BackupFile.bytesOf(whole.files()) - BackupFile.bytesOf(remainder.files()),
                            remainder);
                }),
                "");
        return new RestorePlan(id, uploads, warnings);
    }

    public void receive(int shard, String replica, InputStream upload, long bytes) throws IOException {
        replicas.apply(cluster.topology().requireReplica(shard, replica)).receive(upload, bytes);
    }

    public void finish(BackupManifest manifest, long startMillis) {
        DatabaseRestoration restoration = checked(manifest);
        RestoreId id = new RestoreId(manifest.id(), startMillis);
        if (isPublished(restoration, id, cluster.schema())) {
            return;
        }
        checkPending(manifest, id, cluster.schema());
        CommandSender.answersOf(
                sender.callEach(RestoreLayout.of(manifest, cluster).targets(), target -> {
                    StoreRestore whole = shareOf(target.store(), manifest, id);
                    target.replicas().forEach(replica -> replicas.apply(replica).complete(whole));
                    return target;
                }),
                "");
        positions.retain(table -> cluster.schema().keptIds().contains(table));
        manifest.kafka().forEach(position -> positions.put(id, position));
        ddl.apply(schema -> {
            if (isPublished(restoration, id, schema)) {
                return schema;
            }
            checkPending(manifest, id, schema);
            return published(restoration, schema, id);
        });
    }

    public void abandon(String database) {
        ddl.apply(schema -> DatabaseRestoration.abandon(schema, database));
    }

    /** Compiles the manifest's tables, and checks that the rest of it fits them. */
    private static DatabaseRestoration checked(BackupManifest manifest) {
        DatabaseRestoration restoration = new DatabaseRestoration(manifest.database());
        ManifestChecks.check(manifest, restoration.tables());
        return restoration;
    }

    private Schema published(DatabaseRestoration restoration, Schema schema, RestoreId id) {
        Schema changed = restoration.publish(schema, id::newIdOf);
        cluster.topology().checkViewPlacement(changed);
        changed.all(DistributedTable.class).stream()
                .filter(table -> !schema.tables().containsKey(table.name()))
                .forEach(table -> cluster.topology().checkReplication(table, changed));
        return changed;
    }

    /** A shard that is down from the start is a reason to refuse, and one that fails later a reason to wait. */
    private RestoreLayout layoutOf(BackupManifest manifest) {
        try {
            return RestoreLayout.of(manifest, cluster);
        } catch (ShardgateException failure) {
            boolean isNew = pendingOf(manifest, cluster.schema()).isEmpty();
            throw isNew && failure.code() == ErrorCode.TOO_FEW_LIVE_REPLICAS
                    ? failure.withKind(ErrorKind.CONFLICT)
                    : failure;
        }
    }

    private void takeOverRouting(ShardRouting backup) {
        while (true) {
            ShardRouting own = cluster.topology().requireRouting();
            Schema schema = cluster.schema();
            List<TableName> tables =
                    schema.all(LocalTable.class).stream().map(Table::name).toList();
            boolean isEmpty = tables.isEmpty() && schema.history().detached().isEmpty();
            ShardRouting merged = RoutingMerge.merge(own, backup, isEmpty, clock.instant());
            if (merged.epoch() != own.epoch()) {
                if (own.isChanging()) {
                    throw ErrorCode.UNFINISHED.exception("The shard weights are changing");
                }
                // Rows of the new epoch wait until every gateway has delivered the old one's, so none may be stuck.
                drain.drain(tables);
            }
            if (merged.equals(own) || cluster.replaceRouting(own, merged)) {
                return;
            }
        }
    }

    private RestoreId reserve(BackupManifest manifest, DatabaseRestoration restoration) {
        long now = clock.millis();
        AtomicLong start = new AtomicLong();
        ddl.apply(schema -> {
            start.set(
                    pendingOf(manifest, schema).map(PendingRestore::startMillis).orElse(now));
            RestoreId id = new RestoreId(manifest.id(), start.get());
            published(restoration, schema, id);
            List<UUID> tables = restoration.tables().stream()
                    .map(table -> id.newIdOf(table.id()))
                    .toList();
            return restoration.reserve(
                    schema, new PendingRestore(manifest.database().name(), manifest.id(), start.get(), now, tables));
        });
        return new RestoreId(manifest.id(), start.get());
    }

    private StoreRestore shareOf(StoreSnapshot store, BackupManifest manifest, RestoreId id) {
        boolean keepsBlockIds = keepsBlockIds(manifest);
        return new StoreRestore(
                id,
                cluster.schema().version(),
                store.replicated(),
                Math.max(0, store.timeMicros() - TimeUnit.MILLISECONDS.toMicros(id.startMillis())),
                store.files().stream()
                        .filter(file -> keepsBlockIds || file.kind() != BackupFile.Kind.BLOCK_IDS)
                        .toList(),
                store.marks());
    }

    private boolean keepsBlockIds(BackupManifest manifest) {
        return RoutingMerge.agree(cluster.topology().requireRouting(), manifest.routing());
    }

    private static Optional<PendingRestore> pendingOf(BackupManifest manifest, Schema schema) {
        return DatabaseRestoration.pendingIn(schema, manifest.database().name())
                .filter(pending -> pending.backup().equals(manifest.id()));
    }

    private static void checkPending(BackupManifest manifest, RestoreId id, Schema schema) {
        if (pendingOf(manifest, schema)
                .filter(pending -> pending.startMillis() == id.startMillis())
                .isEmpty()) {
            throw ErrorCode.ABORTED.exception("The restore has been abandoned, or replaced by that of another backup");
        }
    }

    private static boolean isPublished(DatabaseRestoration restoration, RestoreId id, Schema schema) {
        Set<UUID> kept = schema.keptIds();
        return restoration.tables().stream()
                .map(table -> id.newIdOf(table.id()))
                .anyMatch(table -> kept.contains(table) && !schema.isBeingRestored(table));
    }
}
