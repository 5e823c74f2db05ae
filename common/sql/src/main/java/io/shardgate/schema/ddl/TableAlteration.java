package io.shardgate.schema.ddl;

import io.shardgate.error.ErrorCode;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import io.shardgate.schema.TableDefinition;
import io.shardgate.schema.ViewWithTarget;
import io.shardgate.schema.alter.ColumnAlteration;
import io.shardgate.schema.alter.ColumnRename;
import io.shardgate.schema.alter.ColumnRevisions;
import io.shardgate.schema.alter.ColumnUses;
import io.shardgate.schema.alter.SortKeyChange;
import io.shardgate.settings.TableSettings;
import io.shardgate.sql.ast.Alteration;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.StorageDefinition;
import io.shardgate.sql.ast.TableElement;
import io.shardgate.sql.ast.TableName;
import io.shardgate.sql.ast.TtlRule;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Applies the alterations of one ALTER TABLE to a table's definition, in order. */
final class TableAlteration {
    private final TableName table;
    private final ColumnAlteration columns;
    private final List<TableElement> elements;

    /** The original elements, with the columns' new names. A constraint that is among them is not new. */
    private final List<TableElement> formerElements;

    private StorageDefinition storage;
    private String comment;

    private TableAlteration(TableDefinition original) {
        table = original.name();
        columns = new ColumnAlteration(original);
        elements = new ArrayList<>(original.elements());
        formerElements = new ArrayList<>(original.elements());
        storage = original.storage();
        comment = original.comment();
    }

    /** Returns the definitions that change in the next version of the schema: the table's, and then its views'. */
    static List<TableDefinition> apply(
            Schema schema,
            Table table,
            List<Alteration> alterations,
            String database,
            SchemaChange.QueryDescriber describer) {
        TableDefinition original = table.definition();
        TableAlteration altered = new TableAlteration(original);
        for (Alteration alteration : alterations) {
            if (alteration instanceof Alteration.ModifyQuery modify) {
                checkIsAlone(alterations, schema);
                return List.of(ViewDefinitionFactory.withQuery(original, modify.select(), schema, database, describer));
            }
            altered.apply(alteration);
        }
        TableDefinition definition = altered.finish(table, schema.version() + 1);
        if (definition.equals(original)) {
            return List.of();
        }
        if (definition.history().columns().equals(original.history().columns())) {
            return List.of(definition);
        }
        checkIsFormat2(schema);
        if (table instanceof ViewWithTarget view) {
            throw ErrorCode.NOT_IMPLEMENTED.exception("The columns of the view " + view.name()
                    + " follow from its query and its target. Use MODIFY QUERY, or alter " + view.target());
        }
        Map<TableName, Table> tables = new HashMap<>(schema.tables());
        tables.put(table.name(), Table.of(definition));
        Schema next = schema.nextVersion().withTables(tables);
        ColumnRevisions.check(table, next.table(table.name()));
        List<TableDefinition> changed = new ArrayList<>(List.of(definition));
        changed.addAll(new DependentViews(schema, next, table.name(), describer).follow(altered.columns.renames()));
        return changed;
    }

    private static void checkIsAlone(List<Alteration> alterations, Schema schema) {
        checkIsFormat2(schema);
        if (alterations.size() > 1) {
            throw ErrorCode.NOT_IMPLEMENTED.exception(
                    "MODIFY QUERY cannot go with other alterations. Send it as a statement of its own");
        }
    }

    private static void checkIsFormat2(Schema schema) {
        if (!schema.isFormat2()) {
            throw ErrorCode.SUPPORT_IS_DISABLED.exception(
                    "Columns, sort keys and the queries of views cannot be changed"
                            + " until every process has been upgraded. /actuator/health names the processes that the cluster"
                            + " waits for");
        }
    }

    private TableDefinition finish(Table before, long version) {
        elements.sort(Comparator.comparing(TableElement::kind));
        TableDefinition original = before.definition();
        TableDefinition altered = original.withDeclarations(columns.columns(), List.copyOf(elements), storage, comment);
        ColumnUses.check(before, altered, columns);
        return altered.withHistory(ColumnRevisions.record(original, altered, columns.keptIds(), version)
                .withConstraints(formerElements, altered.elements(), version));
    }

    private void apply(Alteration alteration) {
        if (alteration instanceof Alteration.AddColumn add) {
            columns.add(add);
        } else if (alteration instanceof Alteration.DropColumn drop) {
            columns.drop(drop);
        } else if (alteration instanceof Alteration.RenameColumn rename) {
            columns.rename(rename).ifPresent(this::follow);
        } else if (alteration instanceof Alteration.ModifyColumn modify) {
            columns.modify(modify);
        } else if (alteration instanceof Alteration.RemoveColumnProperty remove) {
            columns.remove(remove);
        } else if (alteration instanceof Alteration.ModifyColumnSettings modify) {
            columns.modifySettings(modify);
        } else if (alteration instanceof Alteration.CommentColumn change) {
            columns.comment(change);
        } else if (alteration instanceof Alteration.ModifyOrderBy modify) {
            storage = SortKeyChange.apply(storage, modify, table);
        } else if (alteration instanceof Alteration.AddElement add) {
            addElement(add);
        } else if (alteration instanceof Alteration.DropElement drop) {
            find(drop.kind(), drop.name(), drop.ifExists()).ifPresent(elements::remove);
        } else if (alteration instanceof Alteration.RebuildElement rebuild) {
            // ClickHouse lets an unknown index pass here.
            find(rebuild.kind(), rebuild.name(), rebuild.ifExists() || rebuild.kind() == TableElement.Kind.INDEX);
        } else if (alteration instanceof Alteration.ModifyTtl modify) {
            modifyTtl(modify.rules());
        } else if (alteration instanceof Alteration.ModifySampleBy modify) {
            modifySampleBy(modify.key());
        } else if (alteration instanceof Alteration.ModifySettings modify) {
            Map<String, String> settings = new TreeMap<>(storage.settings());
            settings.putAll(modify.settings());
            storage = storage.withSettings(settings);
        } else if (alteration instanceof Alteration.ResetSettings reset) {
            reset.names().forEach(this::resetSetting);
        } else if (alteration instanceof Alteration.ModifyComment modify) {
            comment = modify.comment();
        } else {
            throw ErrorCode.NOT_IMPLEMENTED.exception("This alteration is not supported");
        }
    }

    private void follow(ColumnRename rename) {
        elements.replaceAll(rename::apply);
        formerElements.replaceAll(rename::apply);
        storage = storage.withTtl(storage.ttl().stream().map(rename::apply).toList());
    }

    private void addElement(Alteration.AddElement add) {
        TableElement element = add.element();
        if (find(element.kind(), element.name(), true).isPresent()) {
            if (add.ifNotExists()) {
                return;
            }
            throw NewDefinitionChecks.duplicate(element, table);
        }
        int position = add.first() ? 0 : elements.size();
        if (!add.after().isEmpty()) {
            position = elements.indexOf(find(element.kind(), add.after(), false).orElseThrow()) + 1;
        }
        elements.add(position, element);
    }

    private Optional<TableElement> find(TableElement.Kind kind, String name, boolean mayBeAbsent) {
        Optional<TableElement> found = elements.stream()
                .filter(element -> element.kind() == kind && element.name().equals(name))
                .findFirst();
        if (found.isEmpty() && !mayBeAbsent) {
            ErrorCode code = kind == TableElement.Kind.PROJECTION
                    ? ErrorCode.NO_SUCH_PROJECTION_IN_TABLE
                    : ErrorCode.BAD_ARGUMENTS;
            throw code.exception("Table " + table + " has no " + kind + " " + name);
        }
        return found;
    }

    private void resetSetting(String name) {
        if (!TableSettings.ofEngine(storage.engine()).knows(name)) {
            throw ErrorCode.BAD_ARGUMENTS.exception(
                    "A " + storage.engine() + " table has no setting " + name + " to reset");
        }
        Map<String, String> settings = new TreeMap<>(storage.settings());
        settings.remove(name);
        storage = storage.withSettings(settings);
    }

    private void modifyTtl(List<TtlRule> rules) {
        if (rules.isEmpty() && storage.ttl().isEmpty()) {
            throw ErrorCode.BAD_ARGUMENTS.exception("Table " + table + " has no TTL to remove");
        }
        storage = storage.withTtl(rules);
    }

    private void modifySampleBy(@Nullable Expression key) {
        if (key == null && storage.sampleBy() == null) {
            throw ErrorCode.BAD_ARGUMENTS.exception("Table " + table + " has no SAMPLE BY to remove");
        }
        storage = storage.withSampleBy(key);
    }
}
