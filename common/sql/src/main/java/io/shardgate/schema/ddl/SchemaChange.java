package io.shardgate.schema.ddl;

import io.shardgate.concurrent.TimeAndRandom;
import io.shardgate.error.ErrorCode;
import io.shardgate.schema.DedupWindowKind;
import io.shardgate.schema.DistributedTable;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.OrdinaryView;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import io.shardgate.schema.TableDefinition;
import io.shardgate.schema.TableHistory;
import io.shardgate.schema.TableIds;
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
import java.util.List;
import java.util.Optional;

/** Applies one DDL statement to a schema. */
public final class SchemaChange {
    private final Schema before;
    private final String database;
    private final SchemaDraft draft;
    private final TableRemoval removal;

    /** Works out the result columns of a view's query, whose tables are all named with their databases. */
    @FunctionalInterface
    public interface QueryDescriber {
        List<Field> describe(Select select, Schema schema);
    }

    private SchemaChange(Schema before, String database) {
        this.before = before;
        this.database = database;
        draft = new SchemaDraft(before);
        removal = new TableRemoval(draft, database);
    }

    /** Returns the next version of the schema, or the same schema if the statement changes nothing. */
    public static Schema apply(
            Schema schema, Statement.Ddl statement, String currentDatabase, QueryDescriber describer) {
        SchemaChange change = new SchemaChange(schema, currentDatabase);
        change.apply(statement, describer);
        Schema changed = change.draft.finish();
        if (changed.version() == schema.version()) {
            return schema;
        }
        new ViewGraph(changed).check();
        if (!schema.isFormat2()) {
            Format1Guard.check(schema, changed);
        }
        return changed;
    }

    private void apply(Statement.Ddl statement, QueryDescriber describer) {
        if (statement instanceof Statement.CreateDatabase create) {
            createDatabase(create);
        } else if (statement instanceof Statement.DropDatabase drop) {
            removal.drop(drop);
        } else if (statement instanceof Statement.RenameDatabase rename) {
            new TableRenaming(draft, database).rename(rename);
        } else if (statement instanceof Statement.RenameTables rename) {
            new TableRenaming(draft, database).rename(rename);
        } else if (statement instanceof Statement.ExchangeTables exchange) {
            new TableRenaming(draft, database).exchange(exchange);
        } else if (statement instanceof Statement.CreateTable create) {
            createTable(create);
        } else if (statement instanceof Statement.DropTable drop) {
            removal.drop(drop);
        } else if (statement instanceof Statement.UndropTable undrop) {
            removal.undrop(undrop);
        } else if (statement instanceof Statement.DetachTable detach) {
            removal.detach(detach);
        } else if (statement instanceof Statement.AttachTable attach) {
            removal.attach(attach);
        } else if (statement instanceof Statement.Truncate truncate) {
            find(truncate.table(), truncate.ifExists()).ifPresent(this::truncate);
        } else if (statement instanceof Statement.AlterTable alter) {
            alter(alter, describer);
        } else if (statement instanceof Statement.CreateOrdinaryView create
                && canCreate(create.view().inDatabase(database), create.mode())) {
            create(ViewDefinitionFactory.of(create, before, database, describer));
        } else if (statement instanceof Statement.CreateView create
                && canCreate(create.view().inDatabase(database), create.mode())) {
            create(ViewDefinitionFactory.of(create, before, database, describer));
        }
    }

    private void createDatabase(Statement.CreateDatabase create) {
        SchemaDraft.checkName(create.database());
        boolean exists = create.database().equals(Schema.SYSTEM_DATABASE) || !draft.databases.add(create.database());
        if (exists && !create.ifNotExists()) {
            throw ErrorCode.DATABASE_ALREADY_EXISTS.exception("Database " + create.database() + " already exists");
        }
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
        if (create.columns().isEmpty() && !storage.engine().endsWith("MergeTree")) {
            columns = columns.stream().map(copied -> copied.withTtl(null)).toList();
        }
        create(new TableDefinition(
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
        draft.checkTableName(name);
        if (mode == Statement.CreateMode.IF_NOT_EXISTS) {
            return !draft.isTaken(name);
        }
        if (mode == Statement.CreateMode.REPLACE) {
            before.table(name);
        }
        if (mode == Statement.CreateMode.CREATE || !draft.tables.containsKey(name)) {
            draft.checkIsFree(name);
        }
        return true;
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
        put(table.definition().withId(TableIds.afterTruncate(table.id())));
    }

    private void alter(Statement.AlterTable alter, QueryDescriber describer) {
        Table table = before.table(alter.table().inDatabase(database));
        if (table instanceof OrdinaryView) {
            throw ErrorCode.NOT_IMPLEMENTED.exception(
                    "The view " + table.name() + " cannot be altered. Use CREATE OR REPLACE VIEW");
        }
        TableAlteration.apply(before, table, alter.alterations(), database, describer)
                .forEach(definition -> put(withFormerLimits(definition)));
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
        return mayBeAbsent ? Optional.ofNullable(draft.tables.get(full)) : Optional.of(before.table(full));
    }

    /** Adds a new table. One that it replaces is dropped, and so can be undropped. */
    private void create(TableDefinition definition) {
        Table table = checked(definition);
        find(definition.name(), true).ifPresent(replaced -> removal.drop(replaced, false));
        draft.add(table);
    }

    private void put(TableDefinition definition) {
        draft.tables.put(definition.name(), checked(definition));
    }

    private Table checked(TableDefinition definition) {
        // Format 1 did not keep a PRIMARY KEY.
        Table table = Table.of(
                before.isFormat2()
                        ? definition
                        : definition.withDeclarations(
                                definition.columns(),
                                definition.elements(),
                                definition.storage().withPrimaryKey(null),
                                definition.comment()));
        NewDefinitionChecks.check(table, draft.tables);
        return table;
    }
}
