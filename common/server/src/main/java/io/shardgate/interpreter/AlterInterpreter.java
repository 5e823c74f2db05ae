package io.shardgate.interpreter;

import io.shardgate.cluster.GatewayDrain;
import io.shardgate.cluster.membership.DdlExecutor;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import io.shardgate.schema.alter.TypeChecks;
import io.shardgate.schema.column.TypeCheck;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.ast.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Runs the ALTERs that change a table's definition. Most take one version of the schema. One that gives a column a type
 * which may not hold its values takes these steps, and until the last nothing has changed on any shard:
 *
 * <ol>
 *   <li>It puts a {@link TypeCheck} in the schema. From then on, a value that does not fit is not accepted or stored.
 *   <li>The gateways deliver what they have accepted before.
 *   <li>Every shard reads the column in all its parts.
 *   <li>It makes the change, if its check has been in the schema all along.
 * </ol>
 */
final class AlterInterpreter {
    private final DdlExecutor ddl;
    private final GatewayDrain drain;
    private final Consumer<UUID> checkOnShards;

    /** @param checkOnShards runs the check of the table with that ID */
    AlterInterpreter(DdlExecutor ddl, GatewayDrain drain, Consumer<UUID> checkOnShards) {
        this.ddl = ddl;
        this.drain = drain;
        this.checkOnShards = checkOnShards;
    }

    /** @param change applies the statement to a schema */
    void run(Statement.AlterTable alter, Session session, UnaryOperator<Schema> change) {
        TableName name = alter.table().inDatabase(session.database());
        AtomicReference<@Nullable UUID> unchecked = new AtomicReference<>();
        ddl.apply(schema -> {
            Schema after = change.apply(schema);
            boolean needsCheck = TypeChecks.isNeeded(schema.table(name), after.table(name));
            unchecked.set(needsCheck ? schema.table(name).id() : null);
            return needsCheck ? schema : after;
        });
        UUID table = unchecked.get();
        if (table == null) {
            return;
        }
        // The check would hold up a queued value that does not fit, and all that is queued behind it.
        drain.drain(List.of(name));
        try {
            ddl.whileOwningCheckOf(table, owner -> {
                TypeCheck check = begin(name, table, owner, change);
                drain.drain(List.of(name));
                checkOnShards.accept(table);
                ddl.apply(schema -> finish(schema, name, check, change));
            });
        } catch (ShardgateException failure) {
            throw afterEndingCheck(failure);
        }
    }

    private TypeCheck begin(TableName name, UUID id, UUID owner, UnaryOperator<Schema> change) {
        List<TypeCheck> attempts = new ArrayList<>();
        ddl.apply(schema -> {
            Table table = schema.table(name);
            if (!table.id().equals(id)) {
                throw cutShort(name);
            }
            schema.localById(id).checkIsNotChangingTypes();
            TypeCheck check = TypeChecks.of(table, change.apply(schema).table(name), owner, schema.version() + 1);
            attempts.add(check);
            return TypeChecks.with(schema, table, check);
        });
        return attempts.get(attempts.size() - 1);
    }

    private static Schema finish(Schema schema, TableName name, TypeCheck check, UnaryOperator<Schema> change) {
        Table table = schema.table(name);
        Schema after = change.apply(schema);
        if (!check.equals(table.columns().history().check())
                || !check.equals(TypeChecks.of(table, after.table(name), check.owner(), check.since()))) {
            throw cutShort(name);
        }
        return after;
    }

    private static ShardgateException cutShort(TableName table) {
        return ErrorCode.CANNOT_ASSIGN_ALTER.exception("The check of the stored values of " + table
                + " was cut short, by another statement or by the loss of ZooKeeper, and the ALTER has changed"
                + " nothing. Run it again");
    }

    /** Waits until no process has the check, so that the next insert or ALTER does not meet it. */
    private ShardgateException afterEndingCheck(ShardgateException failure) {
        try {
            ddl.apply(UnaryOperator.identity());
        } catch (ShardgateException unreachable) {
            failure.addSuppressed(unreachable);
        }
        return failure;
    }
}
