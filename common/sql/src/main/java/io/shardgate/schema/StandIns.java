package io.shardgate.schema;

import io.shardgate.block.Block;
import io.shardgate.collapse.CollapseRule;
import io.shardgate.collapse.Collapser;
import io.shardgate.schema.column.TableColumns;
import io.shardgate.schema.engine.PartitionKey;
import io.shardgate.schema.engine.SortKey;
import io.shardgate.schema.engine.TableEngine;
import io.shardgate.schema.ttl.TableTtl;
import io.shardgate.settings.Settings;
import io.shardgate.settings.TableSettings;
import io.shardgate.sort.SortKeys;
import io.shardgate.sql.ast.SyntaxTraversal;
import io.shardgate.sql.ast.TableName;
import io.shardgate.type.Field;
import java.util.List;
import java.util.function.Function;

/**
 * Makes the tables that stand in for those of ClickHouse servers. A stand-in has only what the way to the queue needs,
 * and none of the checks that our own DDL makes.
 */
public final class StandIns {
    private static final CollapseRule LAST_ROW_WINS = new CollapseRule() {
        @Override
        public Collapser open(List<Field> fields, Function<Block, SortKeys> keys) {
            return NONE.open(fields, keys);
        }

        @Override
        public boolean lastRowWins() {
            return true;
        }
    };

    private StandIns() {}

    /**
     * @param definition has those of the partition key, constraints and window settings that the gateway can use
     * @param isReplicated whether one replica of a shard passes an insert on to the others
     * @param lastRowWins whether the rows reach a table in which their order matters
     */
    public static LocalTable local(
            TableDefinition definition, TableColumns columns, boolean isReplicated, boolean lastRowWins) {
        TableEngine engine = new TableEngine(TableEngine.Family.PLAIN, isReplicated, List.of());
        Settings settings = TableSettings.OF_LOCAL_TABLES
                .defaults()
                .with(definition.storage().settings());
        return new LocalTable(
                definition,
                columns,
                TableConstraints.of(definition, columns),
                settings,
                engine,
                DedupWindowLimits.of(engine, settings),
                new PartitionKey(definition.storage().partitionBy().stream()
                        .flatMap(key -> SyntaxTraversal.elementsOf(key).stream())
                        .map(columns::compile)
                        .toList()),
                new SortKey(List.of()),
                lastRowWins ? LAST_ROW_WINS : CollapseRule.NONE,
                TableTtl.NONE);
    }

    /** @param definition has the sharding key as the engine's fourth argument, if the gateway can compute it */
    public static DistributedTable distributed(
            TableDefinition definition, TableColumns columns, TableName localTable, InsertRefusals refusals) {
        return new DistributedTable(
                definition,
                columns,
                TableConstraints.of(definition, columns),
                TableSettings.OF_DISTRIBUTED_TABLES
                        .defaults()
                        .with(definition.storage().settings()),
                "",
                localTable,
                definition.storage().arguments().stream().skip(3).findFirst().map(columns::compile),
                refusals);
    }
}
