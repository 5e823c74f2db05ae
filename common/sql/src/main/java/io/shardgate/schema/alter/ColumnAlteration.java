package io.shardgate.schema.alter;

import static java.util.stream.Collectors.toSet;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.schema.TableDefinition;
import io.shardgate.schema.column.ColumnExpressions;
import io.shardgate.schema.column.TableColumns;
import io.shardgate.sql.ast.Alteration;
import io.shardgate.sql.ast.ColumnDefinition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/** Applies the alterations of one ALTER TABLE that concern columns, in order. It keeps track of which column is which. */
public final class ColumnAlteration {
    private final TableDefinition original;
    private final List<ColumnDefinition> columns;

    /** The IDs of the columns that the table had before, by their names so far. */
    private final Map<String, Integer> ids;

    private final List<ColumnRename> renames = new ArrayList<>();
    private final Set<String> modified = new HashSet<>();
    private final Set<String> dropped = new LinkedHashSet<>();

    public ColumnAlteration(TableDefinition original) {
        this.original = original;
        columns = new ArrayList<>(original.columns());
        ids = new HashMap<>(original.history().columnIds().byName());
    }

    public void add(Alteration.AddColumn add) {
        if (!add.ifNotExists() || positionOf(add.column().name()) < 0) {
            int position = add.first() ? 0 : columns.size();
            columns.add(add.after().isEmpty() ? position : positionAfter(add.after()), add.column());
        }
    }

    /** The name may be that of a Nested column, which stands for all its arrays. */
    public void drop(Alteration.DropColumn drop) {
        List<String> names = positionOf(drop.column()) >= 0 ? List.of(drop.column()) : arraysOf(drop.column());
        if (names.isEmpty() && !drop.ifExists()) {
            throw notFound(drop.column(), "drop");
        }
        for (String name : names) {
            Set<String> all = names();
            for (ColumnDefinition other : columns) {
                if (!names.contains(other.name()) && ColumnRename.isUsedIn(other.expression(), name, all)) {
                    throw ErrorCode.ILLEGAL_COLUMN.exception("Column " + name + " of " + original.name()
                            + " cannot be dropped, because the " + other.keyword() + " of column " + other.name()
                            + " uses it");
                }
            }
            columns.remove(positionOf(name));
            ids.remove(name);
            dropped.add(name);
        }
    }

    /** Returns what the table's other expressions must follow, unless the column need not exist and does not. */
    public Optional<ColumnRename> rename(Alteration.RenameColumn rename) {
        String from = rename.column();
        String to = rename.newName();
        if (positionOf(from) < 0 && !arraysOf(from).isEmpty()) {
            throw ErrorCode.NOT_IMPLEMENTED.exception(
                    "The Nested column " + from + " cannot be renamed as a whole. Only its arrays can be");
        }
        if (find(from, rename.ifExists(), "rename") < 0) {
            return Optional.empty();
        }
        if (isRenamed(from) || modified.contains(from)) {
            throw changedTwice(from);
        }
        if (positionOf(to) >= 0 || !arraysOf(to).isEmpty()) {
            throw ErrorCode.DUPLICATE_COLUMN.exception("Table " + original.name() + " already has a column " + to);
        }
        if (!nestedNameOf(from).equals(nestedNameOf(to))) {
            throw ErrorCode.BAD_ARGUMENTS.exception("Column " + from + " cannot be renamed to " + to
                    + ", which would move it into or out of a Nested column. The names must agree up to the first dot");
        }
        ColumnRename renaming = new ColumnRename(from, to, names());
        columns.replaceAll(renaming::apply);
        Optional.ofNullable(ids.remove(from)).ifPresent(id -> ids.put(to, id));
        renames.add(renaming);
        return Optional.of(renaming);
    }

    public void modify(Alteration.ModifyColumn modify) {
        ColumnDefinition given = modify.column();
        change(given.name(), modify.ifExists(), old -> ColumnProperties.merged(old, given));
        int position = positionOf(given.name());
        if (position >= 0 && (modify.first() || !modify.after().isEmpty())) {
            int target = modify.first() ? 0 : positionAfter(modify.after());
            columns.add(target > position ? target - 1 : target, columns.remove(position));
        }
    }

    public void remove(Alteration.RemoveColumnProperty remove) {
        change(remove.column(), remove.ifExists(), old -> ColumnProperties.without(old, remove.property()));
    }

    public void modifySettings(Alteration.ModifyColumnSettings modify) {
        change(
                modify.column(),
                modify.ifExists(),
                old -> ColumnProperties.withSettings(old, modify.changed(), modify.reset()));
    }

    public void comment(Alteration.CommentColumn change) {
        int position = positionOf(change.column());
        if (position >= 0) {
            columns.set(position, columns.get(position).withComment(change.comment()));
        } else if (!change.ifExists()) {
            throw TableColumns.noSuchColumn(change.column(), original.name());
        }
    }

    /** The columns as the alterations have left them. */
    public List<ColumnDefinition> columns() {
        if (columns.isEmpty()) {
            throw ErrorCode.BAD_ARGUMENTS.exception("Table " + original.name() + " would have no column left");
        }
        return ColumnExpressions.withInferredTypes(columns);
    }

    /** The IDs of the columns that are not new, by their new names. */
    public Map<String, Integer> keptIds() {
        return ids;
    }

    public List<ColumnRename> renames() {
        return renames;
    }

    /** The names of the dropped columns. Other columns may have taken them since. */
    public Set<String> dropped() {
        return dropped;
    }

    private void change(String name, boolean mayBeAbsent, UnaryOperator<ColumnDefinition> change) {
        int position = find(name, mayBeAbsent, "modify");
        if (isRenamed(name)) {
            throw changedTwice(name);
        }
        if (position >= 0) {
            columns.set(position, change.apply(columns.get(position)));
            modified.add(name);
        }
    }

    private int find(String name, boolean mayBeAbsent, String action) {
        int position = positionOf(name);
        if (position < 0 && !mayBeAbsent) {
            throw notFound(name, action);
        }
        return position;
    }

    /** The name may be that of a Nested column, which stands for the last of its arrays. */
    private int positionAfter(String name) {
        List<String> named = positionOf(name) >= 0 ? List.of(name) : arraysOf(name);
        if (named.isEmpty()) {
            throw TableColumns.noSuchColumn(name, original.name());
        }
        return positionOf(named.get(named.size() - 1)) + 1;
    }

    private int positionOf(String column) {
        return columns.stream().map(ColumnDefinition::name).toList().indexOf(column);
    }

    private Set<String> names() {
        return columns.stream().map(ColumnDefinition::name).collect(toSet());
    }

    private List<String> arraysOf(String nested) {
        return columns.stream()
                .map(ColumnDefinition::name)
                .filter(name -> name.startsWith(nested + "."))
                .toList();
    }

    private boolean isRenamed(String name) {
        return renames.stream().anyMatch(rename -> rename.to().equals(name));
    }

    private static String nestedNameOf(String column) {
        return column.substring(0, Math.max(0, column.indexOf('.')));
    }

    private ShardgateException notFound(String column, String action) {
        return ErrorCode.NOT_FOUND_COLUMN_IN_BLOCK
                .exception("Table " + original.name() + " has no column " + column + " to " + action)
                .withDetail("column", column);
    }

    private static ShardgateException changedTwice(String column) {
        return ErrorCode.NOT_IMPLEMENTED.exception("One ALTER cannot both rename column " + column
                + " and rename or modify it again. Send two statements");
    }
}
