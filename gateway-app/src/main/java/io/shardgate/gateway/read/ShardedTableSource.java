package io.shardgate.gateway.read;

import static java.util.stream.Collectors.joining;

import io.shardgate.block.BlockSource;
import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.Replica;
import io.shardgate.concurrent.Cancellation;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.interpreter.Session;
import io.shardgate.interpreter.TableSource;
import io.shardgate.query.context.Relation;
import io.shardgate.query.expression.ExpressionTrees;
import io.shardgate.query.scan.PartVirtualColumn;
import io.shardgate.querylog.QueryOrigin;
import io.shardgate.querylog.QueryTracker;
import io.shardgate.schema.OrdinaryView;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import io.shardgate.settings.SelectSettings;
import io.shardgate.settings.Settings;
import io.shardgate.settings.TableSettings;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Select;
import io.shardgate.sql.ast.TableName;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Reads a table from one replica of each shard. It picks a replica that has caught up with its log, and falls back to a
 * stale one only if the settings allow that.
 */
public final class ShardedTableSource implements TableSource {
    private static final Set<ErrorCode> REPLICA_FAULTS =
            Set.of(ErrorCode.NETWORK_ERROR, ErrorCode.ALL_REPLICAS_ARE_STALE, ErrorCode.KEEPER_EXCEPTION);

    private final ClusterView cluster;
    private final ReplicaQueryClient queries;

    private record Reading(QueryOrigin origin, Cancellation cancellation) {}

    public ShardedTableSource(ClusterView cluster, ReplicaQueryClient queries) {
        this.cluster = cluster;
        this.queries = queries;
    }

    @Override
    public Relation open(Table table, Schema schema, Settings settings, Consumer<Runnable> onClose) {
        return open(table, schema, settings, QueryTracker.NONE, onClose);
    }

    @Override
    public Relation open(Table table, Schema schema, Session session, Consumer<Runnable> onClose) {
        return open(table, schema, session.settings(), session.tracker(), onClose);
    }

    private Relation open(
            Table table, Schema schema, Settings settings, QueryTracker tracker, Consumer<Runnable> onClose) {
        // The shards also stop when the query has timed out, has failed elsewhere or has reached its LIMIT.
        Cancellation isOver = new Cancellation();
        tracker.cancellation().onCancel(isOver::cancel);
        onClose.accept(isOver::cancel);
        Reading reading = new Reading(tracker.origin(), isOver);
        boolean skipsUnavailable = settings.isExplicit(SelectSettings.SKIP_UNAVAILABLE_SHARDS)
                ? settings.get(SelectSettings.SKIP_UNAVAILABLE_SHARDS)
                : table.settings().get(TableSettings.SKIP_UNAVAILABLE_SHARDS);
        TableName local = schema.localNameOf(table.name());
        boolean isOverView = schema.tables().get(local) instanceof OrdinaryView;
        Optional<Relation.MovedKeys> movedKeys = isOverView
                ? Optional.empty()
                : MovedKeyOrder.of(table, schema, cluster.topology().requireRouting());
        // Where the gateway collapses the rows, the shards must not.
        Settings onShards = movedKeys.isPresent() ? settings.with(Map.of(SelectSettings.FINAL.name(), "0")) : settings;
        return new Relation.Sharded(
                table.columns().storedDefinitions(),
                isOverView ? local : schema.storageOf(table.name()).name(),
                cluster.topology().requireDefinition().shards(),
                (shard, select) -> read(
                        shard,
                        isOverView ? withShardNumber(select, shard) : select,
                        onShards,
                        skipsUnavailable,
                        reading),
                movedKeys);
    }

    /** A table knows its shard, but a view has only its own columns. */
    private static Select withShardNumber(Select select, int shard) {
        Field shardNum = PartVirtualColumn.SHARD_NUM.field();
        Expression number = new Expression.Cast(ExpressionTrees.number(shard), shardNum.type());
        return new Select(
                List.of(new Expression.Aliased(number, shardNum.name())),
                select.distinct(),
                select.items(),
                select.from(),
                select.where(),
                select.groupBy(),
                select.having(),
                select.orderBy(),
                select.limitBy(),
                select.limit(),
                select.offset());
    }

    private Optional<BlockSource> read(
            int shard, Select select, Settings settings, boolean skipsUnavailable, Reading reading) {
        List<ShardgateException> faults = new ArrayList<>();
        Optional<BlockSource> result = firstAnswer(
                shard,
                select,
                settings.with(Map.of(SelectSettings.FALLBACK_TO_STALE_REPLICAS.name(), "0")),
                reading,
                faults);
        boolean hasStale = faults.stream().anyMatch(fault -> fault.code() == ErrorCode.ALL_REPLICAS_ARE_STALE);
        if (result.isEmpty() && hasStale && settings.get(SelectSettings.FALLBACK_TO_STALE_REPLICAS)) {
            result = firstAnswer(shard, select, settings, reading, faults);
        }
        if (result.isPresent() || skipsUnavailable) {
            return result;
        }
        String reasons = faults.isEmpty()
                ? "None has registered"
                : faults.stream().map(ShardgateException::message).distinct().collect(joining("; "));
        throw (hasStale ? ErrorCode.ALL_REPLICAS_ARE_STALE : ErrorCode.NETWORK_ERROR)
                .exception("No replica of shard " + shard + " can be read. " + reasons
                        + ". To read without it, set skip_unavailable_shards=1");
    }

    private Optional<BlockSource> firstAnswer(
            int shard, Select select, Settings settings, Reading reading, List<ShardgateException> faults) {
        for (Replica replica : cluster.preferredReplicas(shard)) {
            try {
                return Optional.of(queries.run(replica, select, settings, reading.origin(), reading.cancellation()));
            } catch (ShardgateException failure) {
                // A call that was given up says nothing of the replica, and must not make its shard be skipped.
                reading.cancellation().check();
                if (!REPLICA_FAULTS.contains(failure.code())) {
                    throw failure;
                }
                faults.add(failure);
            }
        }
        return Optional.empty();
    }
}
