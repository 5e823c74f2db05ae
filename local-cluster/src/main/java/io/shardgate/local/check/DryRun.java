package io.shardgate.local.check;

import io.shardgate.error.ShardgateException;
import io.shardgate.format.registry.InputFormat;
import io.shardgate.interpreter.ClusterNames;
import io.shardgate.interpreter.Session;
import io.shardgate.interpreter.StatementValidator;
import io.shardgate.interpreter.partition.PartitionPlan;
import io.shardgate.query.SchemaQueryDescriber;
import io.shardgate.query.mutation.MutationStatements;
import io.shardgate.schema.DistributedViewEnds;
import io.shardgate.schema.Schema;
import io.shardgate.schema.ddl.SchemaChange;
import io.shardgate.schema.ddl.TableFromQuery;
import io.shardgate.settings.RequestLimits;
import io.shardgate.sql.ast.Select;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Runs statements as a cluster of several shards with default properties would, on a schema in memory. */
final class DryRun {
    private static final SchemaQueryDescriber DESCRIBER = SchemaQueryDescriber.WITHOUT_SYSTEM_TABLES;

    private final List<String> clusterAliases = new ArrayList<>();
    private Schema schema = Schema.INITIAL.upgraded();
    private Session session = Session.DEFAULT;

    /** Runs the statement, or returns why it is refused. */
    Optional<ShardgateException> run(String sql) {
        return Refusal.of(() -> {
            Statement statement = SqlParser.statement(sql);
            schema = after(statement, session);
            session = session.after(statement);
        });
    }

    /** Returns why the statement would be refused, and changes nothing. */
    Optional<ShardgateException> refusal(String sql) {
        return Refusal.of(() -> after(SqlParser.statement(sql), session));
    }

    /** Scripts often leave the creation of their database to the program that runs them. */
    void assumeDatabase(String name) {
        run("CREATE DATABASE IF NOT EXISTS " + name);
    }

    /** Accepts this name for the cluster from now on, and returns its refusal if it was not accepted before. */
    Optional<ShardgateException> assumeCluster(String name) {
        Optional<ShardgateException> refusal =
                Refusal.of(() -> validator().clusterNames().check(name));
        refusal.ifPresent(unused -> clusterAliases.add(name));
        return refusal;
    }

    private Schema after(Statement statement, Session given) {
        if (statement instanceof Statement.WithSettings wrapper) {
            return after(wrapper.statement(), given.withSettings(wrapper.settings()));
        }
        validator().checkCluster(statement);

        if (statement instanceof Statement.AlterTable alter
                && !alter.mutations().isEmpty()) {
            return MutationStatements.dryRun(
                    alter,
                    schema,
                    given.database(),
                    given.user().name(),
                    given.settings(),
                    DESCRIBER,
                    (before, step) -> changedBy(step, before, given));
        }
        if (statement instanceof Statement.Ddl definition) {
            return changedBy(definition, schema, given);
        }
        if (statement instanceof Statement.CreateTableAsSelect create) {
            return changedBy(
                    TableFromQuery.declared(create, describe(create.select(), given), schema, given.database()),
                    schema,
                    given);
        }
        if (statement instanceof Statement.Query query) {
            describe(query.select(), given.withSettings(query.settings()));
        } else if (statement instanceof Statement.InsertSelect insert) {
            schema.table(insert.table().inDatabase(given.database()));
            describe(insert.select(), given.withSettings(insert.settings()));
        } else if (statement instanceof Statement.AlterPartitions alter) {
            PartitionPlan.allOf(alter, schema, given.database(), given.settings())
                    .forEach(plan -> plan.checkPlacement(schema));
        } else if (statement instanceof Statement.InsertData insert) {
            Session own = given.withSettings(insert.settings());
            schema.table(insert.table().inDatabase(own.database()));
            InputFormat.named(insert.format());
        }
        schema.checkDatabase(given.after(statement).database());
        return schema;
    }

    private Schema changedBy(Statement.Ddl definition, Schema before, Session given) {
        Schema changed = SchemaChange.apply(before, definition, given.database(), DESCRIBER);
        validator().checkChange(before, changed);
        StatementValidator.checkDependencies(definition, given.settings(), before, changed);
        DistributedViewEnds.misplacement(changed).ifPresent(refusal -> {
            throw refusal;
        });
        return changed;
    }

    private List<Field> describe(Select select, Session given) {
        return DESCRIBER.describe(select, schema, given.database(), given.settings());
    }

    private StatementValidator validator() {
        return new StatementValidator(
                new ClusterNames(ClusterNames.STANDARD, clusterAliases), RequestLimits.DEFAULTS.columns());
    }
}
