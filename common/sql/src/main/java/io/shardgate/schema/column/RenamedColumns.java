package io.shardgate.schema.column;

import static java.util.stream.Collectors.toCollection;

import io.shardgate.block.Block;
import io.shardgate.column.Column;
import io.shardgate.type.Field;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Matches the columns of a Distributed table, or of a view's result, to those of the table that stores the rows. They
 * match by name. A name that the table lacks may be one that either side has had before, since an ALTER reaches the two
 * one after the other.
 */
public final class RenamedColumns {
    private RenamedColumns() {}

    /**
     * Gives rows the names and IDs of the table's columns. A column that the table has dropped is left out, and one that
     * it has never had gets no ID.
     *
     * @param source the columns that the rows were accepted with
     * @param addedAt the schema version that added each of those which their table was not created with
     */
    public static Block handOver(Block rows, TableColumns source, Map<String, Long> addedAt, TableColumns table) {
        if (rows.fields().equals(table.fields()) || !mayDiffer(source, table)) {
            return table.withOwnIds(rows);
        }
        Set<Integer> taken = idsWithNamesOf(rows.fields(), table);
        List<Field> fields = new ArrayList<>();
        List<Column> columns = new ArrayList<>();
        for (int i = 0; i < rows.fields().size(); i++) {
            Field field = rows.fields().get(i);
            int id = table.inputPositionOf(field.name()) >= 0
                    ? table.ids().idOf(field.name())
                    : take(namesOf(field, source), table, taken);
            Optional<Field> target = table.findById(id);
            if (target.isPresent() || lastRevisionOf(id, table) <= addedAt.getOrDefault(field.name(), 0L)) {
                fields.add(target.map(own -> own.withType(field.type())).orElse(new Field(field.name(), field.type())));
                columns.add(rows.column(i));
            }
        }
        return new Block(Field.intern(fields), columns, rows.rows());
    }

    /** Whether a column may go to one of another name, or to none. */
    public static boolean mayDiffer(TableColumns source, TableColumns table) {
        return source.history().revisedAt() > 0 || table.history().revisedAt() > 0;
    }

    /** The table's column for each of a query's. Of several with one name, only the first has one. */
    public static List<Optional<Field>> targetsOf(List<Field> result, TableColumns table) {
        Set<Integer> taken = idsWithNamesOf(result, table);
        Set<String> seen = new HashSet<>();
        List<Optional<Field>> targets = new ArrayList<>(result.size());
        for (Field field : result) {
            int id = table.inputPositionOf(field.name()) >= 0
                    ? table.ids().idOf(field.name())
                    : take(List.of(field.name()), table, taken);
            targets.add(seen.add(field.name()) ? table.findById(id) : Optional.empty());
        }
        return targets;
    }

    private static Set<Integer> idsWithNamesOf(List<Field> fields, TableColumns table) {
        return fields.stream()
                .filter(field -> table.inputPositionOf(field.name()) >= 0)
                .map(field -> table.ids().idOf(field.name()))
                .collect(toCollection(HashSet::new));
    }

    /** The column's name, and then its former ones from the latest back. */
    private static List<String> namesOf(Field field, TableColumns source) {
        Deque<String> names = new ArrayDeque<>();
        source.history()
                .formerColumns()
                .filter(former -> former.id() == field.id())
                .forEach(former -> names.push(former.name()));
        names.push(field.name());
        return List.copyOf(names);
    }

    /** Finds the column that had one of the names last, unless another of the rows' columns goes there. */
    private static int take(List<String> names, TableColumns table, Set<Integer> taken) {
        for (String name : names) {
            List<Integer> ids = table.idsOnceNamed(name);
            if (!ids.isEmpty()) {
                return taken.add(ids.get(0)) ? ids.get(0) : Field.NO_ID;
            }
        }
        return Field.NO_ID;
    }

    /** For a column that is gone, the schema version that dropped it. It is 0 for no column. */
    private static long lastRevisionOf(int id, TableColumns table) {
        return table.history().revisions().stream()
                .filter(revision -> revision.columns().stream().anyMatch(former -> former.id() == id))
                .mapToLong(ColumnRevision::until)
                .max()
                .orElse(0);
    }
}
