package io.shardgate.interpreter.grants;

import io.shardgate.auth.User;
import io.shardgate.query.mutation.MutationBinder;
import io.shardgate.schema.DistributedTable;
import io.shardgate.schema.Schema;
import io.shardgate.sql.ast.Alteration;
import io.shardgate.sql.ast.PartitionCommand;
import io.shardgate.sql.ast.QueryRewriter;
import io.shardgate.sql.ast.Select;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.ast.StorageDefinition;
import io.shardgate.sql.ast.TableName;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Checks the names in a statement against its user's grants. That happens before any of them is looked up, so a refusal
 * is the same whether or not the table exists. A kind of statement that is not listed here needs all tables.
 *
 * @param database the session's
 */
public record StatementGrants(User user, String database, Supplier<Schema> schemas) {
    public void check(Statement statement) {
        if (user.isLimited()
                && !(checkUse(statement)
                        || checkCreation(statement)
                        || checkDefinitionChange(statement)
                        || checkMaintenance(statement))) {
            user.requireAllTables();
        }
    }

    /** Checks a table that is read or described. A system table needs no grant, since it leaves out other tables' rows. */
    public void requireReadable(TableName table) {
        if (!table.inDatabase(database).database().equals(Schema.SYSTEM_DATABASE)) {
            requireName(table);
        }
    }

    /** Like the next three methods, this returns whether the statement is one of its kinds. */
    private boolean checkUse(Statement statement) {
        if (statement instanceof Statement.InsertData insert) {
            requireName(insert.table());
        } else if (statement instanceof Statement.InsertSelect insert) {
            requireName(insert.table());
        } else if (statement instanceof Statement.Describe describe) {
            requireReadable(describe.table());
        } else if (statement instanceof Statement.Exists exists) {
            requireReadable(exists.table());
        } else if (statement instanceof Statement.ShowCreate show) {
            requireReadable(show.table());
        } else if (statement instanceof Statement.ShowTables show) {
            requireVisible(show.database().isEmpty() ? database : show.database());
        } else if (statement instanceof Statement.Use use) {
            requireVisible(use.database());
        } else if (statement instanceof Statement.SetSettings) {
            // It fails if the session's database does not exist.
            requireVisible(database);
        } else {
            // These run as queries, and each table of a query is checked as it is opened.
            return statement instanceof Statement.Query
                    || statement instanceof Statement.ShowDatabases
                    || statement instanceof Statement.KillQuery
                    || statement instanceof Statement.KillMutation;
        }
        return true;
    }

    private boolean checkCreation(Statement statement) {
        if (statement instanceof Statement.CreateDatabase create) {
            requireWhole(create.database());
        } else if (statement instanceof Statement.CreateTable create) {
            requireWithReferences(create.table());
            requireIfNamed(create.like());
            requireLocalTableOf(create.storage(), create.table());
        } else if (statement instanceof Statement.CreateTableAsSelect create) {
            check(create.create());
            requireReadable(create.select());
        } else if (statement instanceof Statement.CreateView create) {
            requireWithReferences(create.view());
            requireIfNamed(create.target());
            requireLocalTableOf(create.storage(), create.view());
            requireWithReferences(create.select());
        } else if (statement instanceof Statement.CreateOrdinaryView create) {
            requireWithReferences(create.view());
            requireWithReferences(create.select());
        } else if (statement instanceof Statement.AttachTable attach) {
            requireWithReferences(attach.table());
        } else if (statement instanceof Statement.UndropTable undrop) {
            requireWithReferences(undrop.table());
        } else {
            return false;
        }
        return true;
    }

    private boolean checkDefinitionChange(Statement statement) {
        if (statement instanceof Statement.DropDatabase drop) {
            requireWhole(drop.database());
        } else if (statement instanceof Statement.RenameDatabase rename) {
            requireWhole(rename.database());
            requireWhole(rename.newName());
        } else if (statement instanceof Statement.DropTable drop) {
            drop.tables().forEach(this::requireWithReferences);
        } else if (statement instanceof Statement.DetachTable detach) {
            requireWithReferences(detach.table());
        } else if (statement instanceof Statement.RenameTables rename) {
            for (Statement.Renaming step : rename.renamings()) {
                requireWithReferences(step.from());
                requireWithReferences(step.to());
            }
        } else if (statement instanceof Statement.ExchangeTables exchange) {
            for (Statement.Exchange step : exchange.exchanges()) {
                requireWithReferences(step.first());
                requireWithReferences(step.second());
            }
        } else if (statement instanceof Statement.AlterTable alter) {
            requireWithReferences(alter.table());
            MutationBinder.subqueriesIn(alter.mutations()).forEach(this::requireReadable);
            for (Alteration alteration : alter.alterations()) {
                if (alteration instanceof Alteration.ModifyQuery modify) {
                    requireWithReferences(modify.select());
                }
            }
        } else {
            return false;
        }
        return true;
    }

    private boolean checkMaintenance(Statement statement) {
        if (statement instanceof Statement.Truncate truncate) {
            requireWithReferences(truncate.table());
        } else if (statement instanceof Statement.AlterPartitions alter) {
            requireWithReferences(alter.table());
            alter.commands().forEach(command -> requireIfNamed(otherTableOf(command)));
        } else if (statement instanceof Statement.Optimize optimize) {
            requireWithReferences(optimize.table());
        } else if (statement instanceof Statement.SyncReplica sync) {
            requireWithReferences(sync.table());
        } else if (statement instanceof Statement.SwitchMerges merges && merges.table() != null) {
            requireWithReferences(merges.table());
        } else if (statement instanceof Statement.FlushDistributed flush) {
            // A queue belongs to the Distributed table alone.
            requireName(flush.table());
        } else if (statement instanceof Statement.SwitchSends sends && sends.table() != null) {
            requireName(sends.table());
        } else {
            return statement instanceof Statement.FlushBuffers;
        }
        return true;
    }

    private static @Nullable TableName otherTableOf(PartitionCommand command) {
        if (command instanceof PartitionCommand.AttachFrom attach) {
            return attach.source();
        }
        if (command instanceof PartitionCommand.Replace replace) {
            return replace.source();
        }
        return command instanceof PartitionCommand.Move move ? move.target() : null;
    }

    private void requireLocalTableOf(@Nullable StorageDefinition storage, TableName table) {
        if (storage != null && storage.engine().equals(DistributedTable.ENGINE)) {
            requireWithReferences(DistributedTable.localTableIn(
                    DistributedTable.bind(storage, database), table.inDatabase(database)));
        }
    }

    private void requireReadable(Select select) {
        QueryRewriter.tablesIn(select).forEach(from -> requireReadable(from.name()));
    }

    private void requireWithReferences(Select select) {
        QueryRewriter.tablesIn(select).forEach(from -> requireWithReferences(from.name()));
    }

    private void requireIfNamed(@Nullable TableName table) {
        if (table != null) {
            requireWithReferences(table);
        }
    }

    private void requireWithReferences(TableName table) {
        new SchemaGrants(user).requireWithReferences(table.inDatabase(database), schemas.get());
    }

    private void requireName(TableName table) {
        if (!user.sees(table.inDatabase(database))) {
            throw user.missingGrant(table.inDatabase(database).toString());
        }
    }

    private void requireVisible(String name) {
        if (!user.seesDatabase(name)) {
            throw user.missingGrant("a table of the database " + name);
        }
    }

    private void requireWhole(String name) {
        if (!user.tables().coversAllOf(name)) {
            throw user.missingGrant(name + ".*");
        }
    }
}
