package io.shardgate.gateway.read;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.block.Block;
import io.shardgate.cluster.ClusterDefinition;
import io.shardgate.cluster.InternalReplication;
import io.shardgate.cluster.ShardRouting;
import io.shardgate.cluster.ShardSlots;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.function.eval.EvaluationContext;
import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.query.SchemaQueryDescriber;
import io.shardgate.query.context.Relation;
import io.shardgate.query.scan.PartVirtualColumn;
import io.shardgate.schema.Schema;
import io.shardgate.schema.ddl.SchemaChange;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.ast.TableName;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.type.Field;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MovedKeyOrderTest {
    private static final ShardRouting FIRST = ShardRouting.of(definition(1, 2, 0, 1));

    @Test
    void theShardsCollapseTheirOwnRowsUntilTheWeightsChange() {
        Schema schema = schema("ReplacingMergeTree", "Int64");
        ShardRouting revised = FIRST.withProposal(definition(2, 2, 0, 1));
        ShardRouting proposed = FIRST.withProposal(definition(2, 2, 0, 1, 1));

        assertThat(order(schema, revised)).isEmpty();
        assertThat(order(schema, proposed)).isEmpty();
        assertThat(order(schema, ShardRouting.ofReplaced(FIRST.definition()))).isPresent();
        assertThat(order(schema, changed(FIRST).pruned(Instant.parse("2100-01-01T00:00:00Z"))))
                .isPresent();
        assertThat(order(schema("MergeTree", "Int64"), changed(FIRST))).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"Int8", "Int32", "Int64", "UInt64"})
    void aRowIsAtItsOwnerWhereTheWeightsOfItsTimeRouteIt(String type) {
        ShardRouting routing = changed(ShardRouting.ofReplaced(FIRST.definition()));
        Relation.MovedKeys order =
                order(schema("ReplacingMergeTree", type), routing).orElseThrow();
        Field key = order.columns().get(0).field();
        List<Field> fields = List.of(key, PartVirtualColumn.WEIGHTS_EPOCH.field(), PartVirtualColumn.SHARD_NUM.field());
        CompiledExpression isAtOwner = CompiledExpression.compile(order.isAtOwner(), fields);
        LongColumn keys = new LongColumn(LongStream.range(-8, 8).toArray());

        for (int epoch = 0; epoch <= 1; epoch++) {
            ShardSlots slots =
                    new ShardSlots((epoch == 0 ? FIRST : routing).definition().weights());
            LongColumn unsigned = ShardSlots.toUnsigned(keys, key.type());
            for (int shard : routing.definition().shards()) {
                Block rows =
                        new Block(fields, List.of(keys, repeated(epoch, keys), repeated(shard, keys)), keys.size());
                LongColumn flags = (LongColumn) isAtOwner.evaluate(rows, EvaluationContext.random(Instant.EPOCH, 16));
                for (int row = 0; row < keys.size(); row++) {
                    assertThat(flags.get(row) != 0).isEqualTo(slots.shardOf(unsigned.get(row)) == shard);
                }
            }
        }
    }

    private static Column repeated(long value, Column like) {
        return ColumnLoops.repeat(new LongColumn(new long[] {value}), like.size());
    }

    private static Optional<Relation.MovedKeys> order(Schema schema, ShardRouting routing) {
        return MovedKeyOrder.of(schema.table(new TableName("default", "t")), schema, routing);
    }

    private static ShardRouting changed(ShardRouting routing) {
        return routing.withProposal(definition(9, 2, 0, 1, 4)).forced(Instant.EPOCH, Set.of());
    }

    private static ClusterDefinition definition(long revision, Integer... weights) {
        return new ClusterDefinition(revision, List.of(weights), InternalReplication.AUTO);
    }

    private static Schema schema(String engine, String keyType) {
        Schema schema = Schema.INITIAL.upgraded();
        for (String ddl : List.of(
                "CREATE TABLE local (k " + keyType + ") ENGINE = " + engine + " ORDER BY k",
                "CREATE TABLE t AS local ENGINE = Distributed(my_cluster, default, local, k)")) {
            schema = SchemaChange.apply(
                    schema,
                    (Statement.Ddl) SqlParser.statement(ddl),
                    "default",
                    SchemaQueryDescriber.WITHOUT_SYSTEM_TABLES);
        }
        return schema;
    }
}
