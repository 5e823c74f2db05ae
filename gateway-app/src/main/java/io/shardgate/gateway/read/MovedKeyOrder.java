package io.shardgate.gateway.read;

import io.shardgate.cluster.ShardRouting;
import io.shardgate.cluster.ShardSlots;
import io.shardgate.collapse.CollapseRule;
import io.shardgate.query.context.Relation;
import io.shardgate.query.expression.ExpressionTrees;
import io.shardgate.query.scan.PartVirtualColumn;
import io.shardgate.schema.DistributedTable;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Expression.Cast;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Says how {@code FINAL} orders the rows of a key that a change of the weights has put on several shards. The row of the
 * later epoch is the newer one. Release 0.1.0 recorded no epochs, and so within an epoch the newer row is the one on the
 * shard that the last weights pick.
 */
final class MovedKeyOrder {
    private static final Expression EPOCH =
            Identifier.of(PartVirtualColumn.WEIGHTS_EPOCH.field().name());
    private static final Expression SHARD =
            Identifier.of(PartVirtualColumn.SHARD_NUM.field().name());

    private MovedKeyOrder() {}

    /** Returns nothing where each shard's own FINAL will do, or where a node may be too old to tell its epochs. */
    static Optional<Relation.MovedKeys> of(Table table, Schema schema, ShardRouting routing) {
        LocalTable local = schema.storageOf(table.name());
        if (!routing.mayHaveMovedKeys() || !schema.isFormat2() || local.collapse() == CollapseRule.NONE) {
            return Optional.empty();
        }
        Expression isAtOwner = table instanceof DistributedTable distributed && isKeyStored(distributed, local)
                ? isAtOwner(distributed, routing)
                : ExpressionTrees.number(0);
        return Optional.of(
                new Relation.MovedKeys(local.columns().storedDefinitions(), Relation.MergeRule.of(local), isAtOwner));
    }

    /** Whether the stored rows still give the sharding key by which they were routed. */
    private static boolean isKeyStored(DistributedTable table, LocalTable local) {
        return table.shardingKey()
                .filter(key -> !key.usesRandomness() && !key.usesClock())
                .filter(key -> key.inputs().stream()
                        .allMatch(column -> typeOf(column, table).equals(typeOf(column, local))))
                .isPresent();
    }

    private static Optional<DataType> typeOf(String column, Table table) {
        return table.columns().fields().stream()
                .filter(field -> field.name().equals(column))
                .map(Field::type)
                .findFirst();
    }

    private static Expression isAtOwner(DistributedTable table, ShardRouting routing) {
        Expression key = new Cast(
                table.definition().storage().arguments().get(3),
                ShardSlots.unsignedTypeOf(table.shardingKey().orElseThrow().type()));
        Expression byPresentWeights = isAtOwner(key, routing.definition().weights());
        return routing.inheritedWeights().isEmpty()
                ? byPresentWeights
                : Call.of(
                        "if",
                        Call.of("greater", EPOCH, ExpressionTrees.number(0)),
                        byPresentWeights,
                        isAtOwner(key, routing.inheritedWeights()));
    }

    /** This is the rule of {@link ShardSlots} in SQL. A shard that the weights do not have owns no slot. */
    private static Expression isAtOwner(Expression key, List<Integer> weights) {
        List<Expression> starts = new ArrayList<>();
        List<Expression> ends = new ArrayList<>();
        int total = 0;
        for (int weight : weights) {
            starts.add(ExpressionTrees.number(total));
            total += weight;
            ends.add(ExpressionTrees.number(total));
        }
        Expression slot = Call.of("modulo", key, ExpressionTrees.number(total));
        return Call.of(
                "and",
                Call.of("greaterOrEquals", slot, Call.of("arrayElement", new Call("array", starts), SHARD)),
                Call.of("less", slot, Call.of("arrayElement", new Call("array", ends), SHARD)));
    }
}
