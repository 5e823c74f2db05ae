package io.shardgate.schema.ddl;

import io.shardgate.error.ErrorCode;
import io.shardgate.schema.TableDefinition;
import io.shardgate.schema.column.ColumnExpressions;
import io.shardgate.schema.column.TableColumns;
import io.shardgate.settings.TableSettings;
import io.shardgate.sql.ast.Alteration;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.StorageDefinition;
import io.shardgate.sql.ast.TableElement;
import io.shardgate.sql.ast.TableName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Applies the alterations of one ALTER TABLE to a table's definition, in order. */
final class TableAlteration {
    private final TableName table;
    private final List<ColumnDefinition> columns;
    private final List<TableElement> elements;
    private StorageDefinition storage;
    private String comment;

    private TableAlteration(TableDefinition original) {
        table = original.name();
        columns = new ArrayList<>(original.columns());
        elements = new ArrayList<>(original.elements());
        storage = original.storage();
        comment = original.comment();
    }

    /** Returns the altered definition. It still has the original's history, so its new columns have no IDs. */
    static TableDefinition apply(TableDefinition original, List<Alteration> alterations) {
        TableAlteration altered = new TableAlteration(original);
        alterations.forEach(altered::apply);
        altered.elements.sort(Comparator.comparing(TableElement::kind));
        return original.withDeclarations(
                ColumnExpressions.withInferredTypes(altered.columns),
                List.copyOf(altered.elements),
                altered.storage,
                altered.comment);
    }

    private void apply(Alteration alteration) {
        if (alteration instanceof Alteration.AddColumn add) {
            addColumn(add);
        } else if (alteration instanceof Alteration.CommentColumn change) {
            commentColumn(change);
        } else if (alteration instanceof Alteration.AddElement add) {
            addElement(add);
        } else if (alteration instanceof Alteration.DropElement drop) {
            find(drop.kind(), drop.name(), drop.ifExists()).ifPresent(elements::remove);
        } else if (alteration instanceof Alteration.RebuildElement rebuild) {
            // ClickHouse lets an unknown index pass here.
            find(rebuild.kind(), rebuild.name(), rebuild.ifExists() || rebuild.kind() == TableElement.Kind.INDEX);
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

    private void addColumn(Alteration.AddColumn add) {
        if (add.ifNotExists() && positionOf(add.column().name()) >= 0) {
            return;
        }
        int position = add.first() ? 0 : columns.size();
        columns.add(add.after().isEmpty() ? position : positionAfter(add.after()), add.column());
    }

    /** The name may be that of a Nested column, which stands for the last of its arrays. */
    private int positionAfter(String name) {
        int position = positionOf(name);
        if (position >= 0) {
            return position + 1;
        }
        for (int end = columns.size(); end > 0; end--) {
            if (columns.get(end - 1).name().startsWith(name + ".")) {
                return end;
            }
        }
        throw TableColumns.noSuchColumn(name, table);
    }

    private void commentColumn(Alteration.CommentColumn change) {
        int position = positionOf(change.column());
        if (position >= 0) {
            columns.set(position, columns.get(position).withComment(change.comment()));
        } else if (!change.ifExists()) {
            throw TableColumns.noSuchColumn(change.column(), table);
        }
    }

    private int positionOf(String column) {
        return columns.stream().map(ColumnDefinition::name).toList().indexOf(column);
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

    private void modifySampleBy(@Nullable Expression key) {
        if (key == null && storage.sampleBy() == null) {
            throw ErrorCode.BAD_ARGUMENTS.exception("Table " + table + " has no SAMPLE BY to remove");
        }
        storage = storage.withSampleBy(key);
    }
}
