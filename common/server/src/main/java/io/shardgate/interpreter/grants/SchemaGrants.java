package io.shardgate.interpreter.grants;

import io.shardgate.auth.User;
import io.shardgate.error.ShardgateException;
import io.shardgate.schema.DistributedTable;
import io.shardgate.schema.MaterializedView;
import io.shardgate.schema.OrdinaryView;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import io.shardgate.sql.ast.TableName;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * Checks a user's grants along the references between tables.
 *
 * <p>A grant on a Distributed table or a materialized view is enough to insert into it and to read it, because the
 * shards do not know who asks. That is safe only since no user can create or change a table that refers, directly or
 * through others, to a table which that user lacks.
 */
public record SchemaGrants(User user) {
    /** The system tables that are the same for every user. A shard would show all rows of any other. */
    private static final Set<TableName> CONSTANT_TABLES =
            Set.of(new TableName(Schema.SYSTEM_DATABASE, "one"), new TableName(Schema.SYSTEM_DATABASE, "numbers"));

    /** Requires a grant on the table, and on every table that it stands for. None of them need exist. */
    void requireWithReferences(TableName start, Schema schema) {
        Set<TableName> seen = new HashSet<>(Set.of(start));
        for (Deque<TableName> open = new ArrayDeque<>(seen); !open.isEmpty(); ) {
            TableName name = open.pop();
            if (!CONSTANT_TABLES.contains(name)
                    && (!user.sees(name) || name.database().equals(Schema.SYSTEM_DATABASE))) {
                throw user.missingGrant(
                        !name.equals(start)
                                ? "the tables behind " + start
                                : name.database().equals(Schema.SYSTEM_DATABASE) ? "all tables" : name.toString());
            }
            Table table = schema.tables().get(name);
            if (table != null) {
                referencesOf(table).stream().filter(seen::add).forEach(open::add);
            }
        }
    }

    /** An ordinary view is read with the reader's grants. The shards cannot do that, so it is checked for them here. */
    public void checkReadOnShards(Table table, Schema schema) {
        if (user.isLimited()
                && table instanceof DistributedTable distributed
                && schema.tables().get(distributed.localTable()) instanceof OrdinaryView) {
            requireWithReferences(table.name(), schema);
        }
    }

    /** Returns the changed schema, if the change touches only the user's tables. A failure names no other table. */
    public Schema apply(Schema before, UnaryOperator<Schema> change) {
        if (!user.isLimited()) {
            return change.apply(before);
        }
        Schema after;
        try {
            after = change.apply(before);
        } catch (ShardgateException failure) {
            // If the change fails without the other tables too, that failure is the one that the user may read.
            Schema own = withOwnTablesOnly(before);
            checkDifference(own, change.apply(own));
            throw concernsOtherTables();
        }
        checkDifference(before, after);
        return after;
    }

    private void checkDifference(Schema before, Schema after) {
        checkMissingFrom(before, after);
        checkMissingFrom(after, before);
    }

    /** Checks the tables of one schema that the other lacks, or has in another form. */
    private void checkMissingFrom(Schema other, Schema schema) {
        for (Table table : schema.all(Table.class, each -> !other.has(each))) {
            Table counterpart = other.tables().get(table.name());
            if (counterpart == null || !counterpart.definition().equals(table.definition())) {
                if (!user.sees(table.name())) {
                    throw concernsOtherTables();
                }
                requireWithReferences(table.name(), schema);
            }
        }
    }

    private Schema withOwnTablesOnly(Schema schema) {
        Map<TableName, Table> own = new HashMap<>(schema.tables());
        own.keySet().removeIf(name -> !user.sees(name));
        return schema.withTables(own);
    }

    private ShardgateException concernsOtherTables() {
        return user.missingGrant("the other tables and views that the change affects");
    }

    private static List<TableName> referencesOf(Table table) {
        if (table instanceof DistributedTable distributed) {
            return List.of(distributed.localTable());
        }
        if (table instanceof OrdinaryView view) {
            return view.reads();
        }
        MaterializedView view = table.definition().view();
        return view == null ? List.of() : List.of(view.source(), view.target());
    }
}
