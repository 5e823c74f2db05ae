package io.shardgate.query;

import io.shardgate.block.Block;
import io.shardgate.query.context.QueryContext;
import io.shardgate.query.context.Relation;
import io.shardgate.query.planner.QueryPlanner;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import io.shardgate.schema.ddl.SchemaChange;
import io.shardgate.settings.Settings;
import io.shardgate.settings.StatementSettings;
import io.shardgate.sql.ast.Select;
import io.shardgate.sql.ast.TableName;
import io.shardgate.type.Field;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Finds the columns of a query's result from the schema alone, without opening any table.
 *
 * @param systemTables gives the columns of a system table, and nothing for another name
 */
public record SchemaQueryDescriber(Function<TableName, Optional<List<Field>>> systemTables)
        implements SchemaChange.QueryDescriber {
    public static final SchemaQueryDescriber WITHOUT_SYSTEM_TABLES = new SchemaQueryDescriber(name -> Optional.empty());

    @Override
    public List<Field> describe(Select select, Schema schema) {
        return QueryPlanner.plan(
                        select,
                        context(schema, Schema.DEFAULT_DATABASE, StatementSettings.DEFAULTS)
                                .forView())
                .fields();
    }

    /** Describes a query that a session is about to run. */
    public List<Field> describe(Select select, Schema schema, String database, Settings settings) {
        return QueryPlanner.plan(select, context(schema, database, settings)).fields();
    }

    private QueryContext context(Schema schema, String database, Settings settings) {
        return new QueryContext(
                database,
                settings,
                Instant.EPOCH,
                name -> systemTables
                        .apply(name)
                        .<Relation>map(fields -> new Relation.InMemory(Block.empty(fields)))
                        .orElseGet(() -> withoutRows(schema.table(name))));
    }

    private static Relation withoutRows(Table table) {
        return Relation.of(
                table,
                () -> new Relation.Sharded(
                        table.columns().storedDefinitions(),
                        table.name(),
                        List.of(),
                        (shard, select) -> Optional.empty()));
    }
}
