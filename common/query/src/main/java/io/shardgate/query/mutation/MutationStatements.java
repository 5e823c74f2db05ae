package io.shardgate.query.mutation;

import io.shardgate.block.Block;
import io.shardgate.block.BlockSource;
import io.shardgate.error.ErrorCode;
import io.shardgate.query.SchemaQueryDescriber;
import io.shardgate.schema.DistributedTable;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import io.shardgate.schema.ViewWithTarget;
import io.shardgate.settings.MutationSettings;
import io.shardgate.settings.Settings;
import io.shardgate.sql.ast.Alteration;
import io.shardgate.sql.ast.MutationCommand;
import io.shardgate.sql.ast.PartitionSelector;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.ast.TtlRule;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;

/** The rules for an ALTER TABLE with mutations that need only a schema. */
public final class MutationStatements {
    private MutationStatements() {}

    /** Adds the MATERIALIZE TTL that follows a change of a TTL, unless the settings turn that off. */
    public static Statement.AlterTable withImpliedMutation(
            Statement.AlterTable alter, Schema schema, String database, Settings settings) {
        Table table = schema.tables().get(alter.table().inDatabase(database));
        if (table == null
                || !settings.get(MutationSettings.MATERIALIZE_TTL)
                || alter.alterations().stream().noneMatch(alteration -> setsTtl(alteration, table))) {
            return alter;
        }
        List<Alteration> all = new ArrayList<>(alter.alterations());
        all.add(new Alteration.Mutate(new MutationCommand.MaterializeTtl(PartitionSelector.ALL)));
        return new Statement.AlterTable(alter.table(), alter.cluster(), all);
    }

    private static boolean setsTtl(Alteration alteration, Table table) {
        if (alteration instanceof Alteration.ModifyColumn modify) {
            return modify.column().ttl() != null
                    && table.columns().positionOf(modify.column().name()) >= 0;
        }
        return alteration instanceof Alteration.ModifyTtl modify
                && modify.rules().stream().anyMatch(TtlRule.Delete.class::isInstance);
    }

    /** Cuts a statement into those that run in turn, each of which changes either the definition or the rows. */
    public static List<Statement.AlterTable> split(Statement.AlterTable alter) {
        List<Statement.AlterTable> steps = new ArrayList<>();
        List<Alteration> all = AlterationOrder.of(alter.alterations());
        int start = 0;
        for (int end = 1; end <= all.size(); end++) {
            if (end == all.size()
                    || (all.get(end) instanceof Alteration.Mutate) != (all.get(start) instanceof Alteration.Mutate)) {
                steps.add(new Statement.AlterTable(alter.table(), alter.cluster(), all.subList(start, end)));
                start = end;
            }
        }
        return steps;
    }

    /**
     * Throws if any step of the statement would be refused, and returns the schema as it would leave it.
     *
     * @param redefine gives the schema after a step that changes the definition
     */
    public static Schema dryRun(
            Statement.AlterTable alter,
            Schema schema,
            String database,
            String user,
            Settings settings,
            SchemaQueryDescriber describer,
            BiFunction<Schema, Statement.AlterTable, Schema> redefine) {
        Schema current = schema;
        for (Statement.AlterTable step : split(alter)) {
            Schema before = current;
            if (step.mutations().isEmpty()) {
                current = redefine.apply(before, step);
            } else {
                MutationBinder.bind(
                        targetOf(step, before, database),
                        step.mutations(),
                        database,
                        user,
                        Instant.EPOCH,
                        select -> BlockSource.of(Block.empty(describer.describe(select, before, database, settings))));
            }
        }
        return current;
    }

    /** Returns the table whose rows the statement changes, or throws with ClickHouse's code if it has none. */
    public static LocalTable targetOf(Statement.AlterTable alter, Schema schema, String database) {
        Table table = schema.table(alter.table().inDatabase(database));
        String refusal;
        ErrorCode code = ErrorCode.NOT_IMPLEMENTED;
        if (table instanceof LocalTable local && local.storesRows()) {
            if (!schema.isFormat2()) {
                throw ErrorCode.SUPPORT_IS_DISABLED.exception(
                        "Rows cannot be deleted or updated until every process has"
                                + " been upgraded. /actuator/health names the processes that the cluster waits for");
            }
            return local;
        } else if (table instanceof DistributedTable distributed) {
            refusal = "is Distributed and has no parts. Name " + distributed.localTable();
        } else if (table instanceof ViewWithTarget view) {
            refusal = "is a view that writes to another table. Name " + schema.localNameOf(view.target());
            code = ErrorCode.INCORRECT_QUERY;
        } else {
            refusal = "stores no rows";
        }
        throw (isDeleteFrom(alter) ? ErrorCode.BAD_ARGUMENTS : code).exception("Table " + table.name() + " " + refusal);
    }

    public static boolean isDeleteFrom(Statement.AlterTable alter) {
        return alter.alterations().get(0) instanceof Alteration.Mutate mutate && mutate.isDeleteFrom();
    }
}
