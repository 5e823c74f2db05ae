package io.shardgate.schema;

import io.shardgate.block.Block;
import io.shardgate.error.ErrorCode;
import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.schema.column.RenamedColumns;
import io.shardgate.schema.column.TableColumns;
import io.shardgate.settings.Settings;
import io.shardgate.settings.TableSettings;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.sql.ast.StorageDefinition;
import io.shardgate.sql.ast.TableName;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A table with the Distributed engine. It stores nothing, and spreads its inserts over a local table on every shard.
 */
public record DistributedTable(
        TableDefinition definition,
        TableColumns columns,
        TableConstraints constraints,
        Settings settings,
        String cluster,
        TableName localTable,
        Optional<CompiledExpression> shardingKey,
        InsertRefusals refusals)
        implements Table {
    public static final String ENGINE = "Distributed";

    /** The SQL text of the sharding key, or an empty string if the table has none. */
    public String shardingKeyText() {
        return definition.storage().arguments().stream()
                .skip(3)
                .map(SqlPrinter::print)
                .findFirst()
                .orElse("");
    }

    /** Throws if the local table would refuse one of this table's columns. */
    public void checkColumnsAreIn(LocalTable local) {
        List<Field> sent = columns.sentFields();
        if (RenamedColumns.mayDiffer(columns, local.columns())) {
            sent = RenamedColumns.handOver(
                            Block.empty(sent), columns, definition.history().addedColumns(), local.columns())
                    .fields();
        }
        local.columns().checkHasAll(sent, local.name());
    }

    static DistributedTable of(TableDefinition definition) {
        StorageDefinition storage = definition.storage();
        List<Expression> arguments = storage.arguments();
        TableName localTable = localTableIn(storage, definition.name());
        if (!storage.partitionBy().isEmpty() || storage.orderBy() != null) {
            throw ErrorCode.BAD_ARGUMENTS.exception("PARTITION BY and ORDER BY belong to the local table");
        }
        TableColumns columns = definition.compileColumns();
        return new DistributedTable(
                definition,
                columns,
                TableConstraints.of(definition, columns),
                TableSettings.OF_DISTRIBUTED_TABLES.defaults().with(storage.settings()),
                nameIn(arguments.get(0)),
                localTable,
                arguments.stream().skip(3).findFirst().map(key -> compileKey(key, columns)),
                InsertRefusals.NONE);
    }

    public static TableName localTableIn(StorageDefinition storage, TableName own) {
        List<Expression> arguments = storage.arguments();
        if (arguments.size() < 3 || arguments.size() > 5) {
            throw ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH.exception(
                    "Write the engine as Distributed(cluster, database, table[, sharding key[, storage policy]])");
        }
        return new TableName(nameIn(arguments.get(1)), nameIn(arguments.get(2))).inDatabase(own.database());
    }

    /** Replaces {@code currentDatabase()} in the engine's arguments, because later sessions have other databases. */
    public static StorageDefinition bind(StorageDefinition storage, String database) {
        List<Expression> arguments = new ArrayList<>(storage.arguments());
        arguments.replaceAll(argument ->
                argument instanceof Expression.Call call && call.function().equalsIgnoreCase("currentDatabase")
                        ? new Expression.StringLiteral(database)
                        : argument);
        return storage.withArguments(arguments);
    }

    private static String nameIn(Expression argument) {
        if (argument instanceof Expression.Identifier identifier) {
            return identifier.name();
        }
        if (argument instanceof Expression.StringLiteral text) {
            return text.value();
        }
        throw ErrorCode.BAD_ARGUMENTS.exception("Distributed expects a name, not " + SqlPrinter.print(argument));
    }

    private static CompiledExpression compileKey(Expression expression, TableColumns columns) {
        CompiledExpression key = CompiledExpression.compile(expression, columns.fields());
        if (!key.type().withoutLowCardinality().isInteger() && key.type().withoutLowCardinality() != SimpleType.BOOL) {
            throw ErrorCode.TYPE_MISMATCH.exception(
                    "The sharding key " + SqlPrinter.print(expression) + " has type " + key.type()
                            + ", and must be an integer that cannot be NULL, of at most 64 bits. Hash it, as in cityHash64(…)");
        }
        return key;
    }
}
