package io.shardgate.schema.ddl;

import io.shardgate.concurrent.TimeAndRandom;
import io.shardgate.error.ErrorCode;
import io.shardgate.io.FileNameEscaper;
import io.shardgate.schema.DedupWindowKind;
import io.shardgate.schema.DistributedTable;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.OrdinaryView;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import io.shardgate.schema.TableDefinition;
import io.shardgate.schema.TableHistory;
import io.shardgate.schema.ViewGraph;
import io.shardgate.schema.ViewWithTarget;
import io.shardgate.schema.column.ColumnExpressions;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.Select;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.ast.StorageDefinition;
import io.shardgate.sql.ast.TableElement;
import io.shardgate.sql.ast.TableName;
import io.shardgate.type.Field;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/** Applies one DDL statement to a schema. */
public final class SchemaChange {
    /** A name becomes a folder's name, and file systems allow 255 bytes for that. */
    private static final int MAX_ESCAPED_NAME = 200;

    private final Schema before;
    private final String database;
    private final SortedSet<String> databases;
    private final Map<TableName, Table> tables;

    /** Works out the result columns of a view's query, whose tables are all named with their databases. */
    @FunctionalInterface
    public interface QueryDescriber {
        List<Field> describe(Select select, Schema schema);
    }

    private SchemaChange(Schema before, String database) {
        this.before = before;
        this.database = database;
        databases = new TreeSet<>(before.databases());
        tables = new HashMap<>(before.tables());
    }

    /** Returns the next version of the schema, or the same schema if the statement changes nothing. */
    public static Schema apply(
            Schema schema, Statement.Ddl statement, String currentDatabase, QueryDescriber describer) {
        SchemaChange change = new SchemaChange(schema, currentDatabase);
        change.apply(statement, describer);
        if (change.databases.equals(schema.databases()) && change.tables.equals(schema.tables())) {
            return schema;
        }
        Schema changed = new Schema(schema.version() + 1, schema.upgradedAt(), change.databases, change.tables);
        new ViewGraph(changed).check();
        if (!schema.isFormat2()) {
            Format1Guard.check(schema, changed);
        }
        return changed;
    }

    private void apply(Statement.Ddl statement, QueryDescriber describer) {
        if (statement instanceof Statement.RenameDatabase
                || statement instanceof Statement.RenameTables
                || statement instanceof Statement.ExchangeTables
                || statement instanceof Statement.DetachTable
                || statement instanceof Statement.AttachTable
                || statement instanceof Statement.UndropTable) {
            throw ErrorCode.NOT_IMPLEMENTED.exception("This statement is not supported");
        }
        if (statement instanceof Statement.CreateDatabase create) {
            createDatabase(create);
        } else if (statement instanceof Statement.DropDatabase drop) {
            dropDatabase(drop);
        } else if (statement instanceof Statement.CreateTable create) {
            createTable(create);
        } else if (statement instanceof Statement.DropTable drop) {
            find(drop.table(), drop.ifExists()).ifPresent(table -> drop(table, drop.onlyView()));
        } else if (statement instanceof Statement.Truncate truncate) {
            find(truncate.table(), truncate.ifExists()).ifPresent(this::truncate);
        } else if (statement instanceof Statement.AlterTable alter) {
            alter(alter);
        } else if (statement instanceof Statement.CreateOrdinaryView create
                && canCreate(create.view().inDatabase(database), create.mode())) {
            put(ViewDefinitionFactory.of(create, before, database, describer));
        } else if (statement instanceof Statement.CreateView create
                && canCreate(create.view().inDatabase(database), create.mode())) {
            put(ViewDefinitionFactory.of(create, before, database, describer));
        }
    }

    private void createDatabase(Statement.CreateDatabase create) {
        checkName(create.database());
        boolean exists = create.database().equals(Schema.SYSTEM_DATABASE) || !databases.add(create.database());
        if (exists && !create.ifNotExists()) {
            throw ErrorCode.DATABASE_ALREADY_EXISTS.exception("Database " + create.database() + " already exists");
        }
    }

    private void dropDatabase(Statement.DropDatabase drop) {
        if (Set.of(Schema.DEFAULT_DATABASE, Schema.SYSTEM_DATABASE).contains(drop.database())) {
            throw ErrorCode.BAD_ARGUMENTS.exception("The database " + drop.database() + " cannot be dropped");
        }
        if (!drop.ifExists()) {
            before.checkDatabase(drop.database());
        }
        databases.remove(drop.database());
        tables.keySet().removeIf(name -> name.database().equals(drop.database()));
    }

    private void createTable(Statement.CreateTable create) {
        TableName name = create.table().inDatabase(database);
        if (!canCreate(name, create.mode())) {
            return;
        }
        List<ColumnDefinition> columns = ColumnExpressions.withInferredTypes(create.columns());
        List<TableElement> elements = create.elements();
        StorageDefinition storage = create.storage();
        if (create.like() != null) {
            TableDefinition template =
                    before.table(create.like().inDatabase(database)).definition();
            storage = storage == null ? template.storage() : storage;
            boolean hasParts = storage.engine().endsWith("MergeTree");
            if (columns.isEmpty()) {
                columns = template.columns();
                elements = template.elements().stream()
                        .filter(element -> hasParts || element.kind() == TableElement.Kind.CONSTRAINT)
                        .toList();
            }
        }
        if (storage == null) {
            throw ErrorCode.INCORRECT_QUERY.exception("Table " + name + " needs an ENGINE");
        }
        if (storage.engine().equals(OrdinaryView.ENGINE)) {
            throw ErrorCode.INCORRECT_QUERY.exception(
                    "Table " + name + " cannot have the engine View. Give it another ENGINE, or use CREATE VIEW");
        }
        storage = DistributedTable.bind(storage, database);
        if (columns.isEmpty() && storage.engine().equals(DistributedTable.ENGINE)) {
            columns = before.table(DistributedTable.localTableIn(storage, name))
                    .definition()
                    .columns();
        }
        put(new TableDefinition(
                TimeAndRandom.current().newId(),
                name,
                columns,
                elements,
                storage,
                create.comment(),
                TableHistory.ofNewTable(before, columns),
                null));
    }

    /** Whether a table of this name is to be created. Throws if the name is invalid, or is taken and must not be. */
    private boolean canCreate(TableName name, Statement.CreateMode mode) {
        checkName(name.table());
        before.checkDatabase(name.database());
        if (name.database().equals(Schema.SYSTEM_DATABASE)) {
            throw ErrorCode.READONLY.exception("The database system cannot be changed");
        }
        if (mode == Statement.CreateMode.REPLACE) {
            before.table(name);
        }
        if (tables.containsKey(name) && mode == Statement.CreateMode.CREATE) {
            throw ErrorCode.TABLE_ALREADY_EXISTS.exception("Table " + name + " already exists");
        }
        return !tables.containsKey(name) || mode != Statement.CreateMode.IF_NOT_EXISTS;
    }

    private void drop(Table table, boolean onlyView) {
        if (onlyView && !(table instanceof OrdinaryView) && table.definition().view() == null) {
            throw ErrorCode.INCORRECT_QUERY.exception("Table " + table.name() + " is not a view. Use DROP TABLE");
        }
        tables.remove(table.name());
    }

    private void truncate(Table table) {
        if (table instanceof OrdinaryView view) {
            throw view.holdsNoRows();
        }
        if (table instanceof DistributedTable distributed) {
            throw ErrorCode.NOT_IMPLEMENTED.exception("TRUNCATE of a Distributed table would discard acknowledged rows"
                    + " from its queues. To empty it, flush it and truncate " + distributed.localTable());
        }
        if (table instanceof ViewWithTarget view) {
            throw ErrorCode.NOT_IMPLEMENTED.exception(
                    "The view " + view.name() + " holds no rows. Truncate " + view.target());
        }
        put(table.definition().withId(TimeAndRandom.current().newId()));
    }

    private void alter(Statement.AlterTable alter) {
        Table table = before.table(alter.table().inDatabase(database));
        if (table instanceof OrdinaryView) {
            throw ErrorCode.NOT_IMPLEMENTED.exception(
                    "The view " + table.name() + " cannot be altered. Use CREATE OR REPLACE VIEW");
        }
        TableDefinition original = table.definition();
        TableDefinition definition = TableAlteration.apply(original, alter.alterations());
        if (!definition.equals(original)) {
            // The IDs are assigned only now, so that the new columns are numbered in the order of their final
            // positions.
            TableHistory history = definition
                    .history()
                    .withNewColumns(definition.columns(), before.version() + 1)
                    .withConstraints(original.elements(), definition.elements(), before.version() + 1);
            put(withFormerLimits(definition.withHistory(history)));
        }
    }

    private TableDefinition withFormerLimits(TableDefinition altered) {
        TableHistory history = altered.history();
        if (before.isFormat2()
                && before.table(altered.name()) instanceof LocalTable old
                && Table.of(altered) instanceof LocalTable now) {
            for (DedupWindowKind kind : DedupWindowKind.values()) {
                if (!old.limitsOf(kind).equals(now.limitsOf(kind))) {
                    history = history.withFormerLimits(
                            new TableHistory.FormerLimits(kind, old.limitsOf(kind), before.version() + 1));
                }
            }
        }
        return altered.withHistory(history);
    }

    private Optional<Table> find(TableName name, boolean mayBeAbsent) {
        TableName full = name.inDatabase(database);
        return mayBeAbsent ? Optional.ofNullable(tables.get(full)) : Optional.of(before.table(full));
    }

    private void put(TableDefinition definition) {
        Table table = Table.of(definition);
        NewDefinitionChecks.check(table, tables);
        tables.put(definition.name(), table);
    }

    private static void checkName(String name) {
        if (name.isEmpty() || FileNameEscaper.escape(name).length() > MAX_ESCAPED_NAME) {
            throw ErrorCode.BAD_ARGUMENTS.exception("A name has 1 to " + MAX_ESCAPED_NAME
                    + " characters, counting three for each byte that is no ASCII letter, digit or underscore");
        }
    }
}
