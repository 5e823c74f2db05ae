package io.shardgate.gateway.clickhouse.standin;

import static java.util.Objects.requireNonNull;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.clickhouse.catalog.ServerTable;
import io.shardgate.gateway.clickhouse.catalog.SqlText;
import io.shardgate.schema.DistributedTable;
import io.shardgate.schema.InsertRefusals;
import io.shardgate.schema.StandIns;
import io.shardgate.schema.column.TableColumns;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.TableElement;
import io.shardgate.sql.ast.TableName;
import io.shardgate.type.DataType;
import io.shardgate.type.SimpleType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The recipe for the stand-in of a table that producers name. That is always a {@link DistributedTable}, so that its rows
 * are queued: a table that is not Distributed in ClickHouse is its own local table.
 *
 * @param local the local table's declaration, unless no server has that table
 * @param partitionNames the names in the partition keys of the local table and its views' targets
 * @param refusal why the cluster cannot take its inserts, whatever their columns
 * @param canMask whether every replica can fill a default in only some rows of a block
 */
record FrontStandIn(
        TableFacts facts,
        TableName localName,
        ServerTable.@Nullable Declaration local,
        Set<String> partitionNames,
        @Nullable Refusal refusal,
        boolean hasSeveralShards,
        boolean canMask) {

    record Refusal(ErrorCode code, String message) {}

    DistributedTable build() {
        if (refusal != null) {
            return refusing(refusal.code().exception(refusal.message()));
        }
        try {
            return accepting(requireNonNull(local));
        } catch (ShardgateException cannot) {
            return refusing(ErrorCode.NOT_IMPLEMENTED.exception(
                    "The gateway cannot insert into " + facts.name() + ". " + cannot.message()));
        }
    }

    private DistributedTable accepting(ServerTable.Declaration local) {
        ServerTable.Declaration front = facts.declaration();
        boolean isDistributed = front.engine().equals(StandInSchema.DISTRIBUTED);
        String key = isDistributed && hasSeveralShards && front.arguments().size() > 3
                ? front.arguments().get(3)
                : "";
        // The local table's server checks the constraints that both tables have.
        Map<String, String> checks = new TreeMap<>(front.checks());
        checks.values().removeAll(local.checks().values());
        FrontColumns plan = new FrontColumns(
                front,
                local,
                SqlText.of(key + " " + String.join(" ", checks.values())).names(),
                partitionNames,
                facts.zone());

        List<TableElement> constraints = new ArrayList<>();
        checks.forEach((name, condition) -> constraints.add(constraint(plan, name, condition)));
        List<Expression> arguments = new ArrayList<>();
        ShardgateException cannotRoute = isDistributed ? null : notDistributed();
        if (!key.isEmpty()) {
            try {
                Expression parsed = shardingKey(plan, key);
                Stream.of(front.arguments().get(0), localName.database(), localName.table())
                        .forEach(name -> arguments.add(new Expression.StringLiteral(name)));
                arguments.add(parsed);
            } catch (ShardgateException cannot) {
                cannotRoute = ErrorCode.NOT_IMPLEMENTED.exception("The gateway cannot compute the sharding key of "
                        + facts.name() + ", " + key + ": " + cannot.message()
                        + ". Shard by a column that the producer sends, or set insert_shard_id");
            }
        }
        TableColumns columns = plan.build(canMask);
        return StandIns.distributed(
                facts.definition("front", columns.storedDefinitions(), constraints, arguments, List.of()),
                columns,
                localName,
                new InsertRefusals(null, cannotRoute));
    }

    private static Expression shardingKey(FrontColumns plan, String text) {
        ServerExpressions.Parsed key = plan.expressions().parse(text);
        DataType type = key.compiled().type().withoutLowCardinality();
        if (!type.isInteger() && type != SimpleType.BOOL) {
            throw ErrorCode.TYPE_MISMATCH.exception("It has the type " + type + ", not an integer of at most 64 bits");
        }
        plan.require(key.compiled(), "the sharding key");
        return key.syntax();
    }

    private static TableElement constraint(FrontColumns plan, String name, String condition) {
        try {
            plan.require(plan.expressions().parse(condition).compiled(), "the constraint " + name);
            return plan.expressions().check(name, condition);
        } catch (ShardgateException cannot) {
            throw cannot.withMessage("It cannot check the constraint " + name + ": " + cannot.message()
                    + ". Add that constraint to the local table too, where ClickHouse checks it");
        }
    }

    private ShardgateException notDistributed() {
        return ErrorCode.STORAGE_REQUIRES_PARAMETER.exception("Table " + facts.name()
                + " is not Distributed, and the cluster has several shards. Insert into a Distributed table over it,"
                + " or set insert_shard_id");
    }

    /** The table stays in the schema, so that the rows which it has queued are not taken for a dropped table's. */
    private DistributedTable refusing(ShardgateException reason) {
        List<ColumnDefinition> columns = facts.plainColumns();
        return StandIns.distributed(
                facts.definition("front", columns, List.of(), List.of(), List.of()),
                facts.compile(columns),
                localName,
                new InsertRefusals(reason, null));
    }
}
