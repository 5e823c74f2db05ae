package io.shardgate.schema.column;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import io.shardgate.block.Block;
import io.shardgate.column.Column;
import io.shardgate.sql.ast.TableName;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Matches the columns of a part or piece, which may be older than the schema, to the columns that its table has now.
 *
 * <ul>
 *   <li>A stored column with an ID is the table's column with that ID, if that has or has had the stored name.
 *       Otherwise it counts as one without an ID.
 *   <li>If no stored column has an ID, the rows are from format 1. Each column is then the first that the table ever had
 *       under its name.
 *   <li>If only some lack an ID, a Distributed table had them before its local table did. Each is then a present column
 *       with its name, the original or else the current one.
 *   <li>A column that the table has had and no longer has is left out. One that it has never had is refused.
 * </ul>
 */
public final class ColumnMapping {
    private final List<Field> stored;

    private final List<Integer> ids;

    /** The table's field for each stored one, unless the table no longer has it. */
    private final List<Optional<Field>> targets;

    public ColumnMapping(List<Field> stored, TableColumns columns, TableName table) {
        this.stored = stored;
        Set<Integer> matched = stored.stream()
                .filter(field -> hasKnownId(field, columns))
                .map(Field::id)
                .collect(toCollection(HashSet::new));
        boolean isFormat1 = stored.stream().noneMatch(Field::hasId);
        ids = new ArrayList<>(stored.size());
        targets = new ArrayList<>(stored.size());
        for (Field field : stored) {
            int id = hasKnownId(field, columns) ? field.id() : idByName(field.name(), columns, matched, isFormat1);
            if (id == Field.NO_ID) {
                throw TableColumns.noSuchColumn(field.name(), table);
            }
            matched.add(id);
            ids.add(id);
            targets.add(columns.findById(id));
        }
    }

    /** The table's ID for each stored column, also for one that it no longer has. */
    public List<Integer> ids() {
        return ids;
    }

    /** The table's field for each stored column, in the stored order. It is empty if the table no longer has it. */
    public List<Optional<Field>> targets() {
        return targets;
    }

    /** Gives stored rows the names and IDs of the table's columns. The values and their types stay as they are. */
    public Block apply(Block rows) {
        List<Field> fields = new ArrayList<>(targets.size());
        List<Column> columns = new ArrayList<>(targets.size());
        for (int i = 0; i < targets.size(); i++) {
            if (targets.get(i).isPresent()) {
                fields.add(targets.get(i).get().withType(stored.get(i).type()));
                columns.add(rows.column(i));
            }
        }
        return new Block(fields, columns, rows.rows());
    }

    /** The current names of the stored columns that have these names. */
    public Set<String> currentNamesOf(Set<String> storedNames) {
        return IntStream.range(0, stored.size())
                .filter(i -> storedNames.contains(stored.get(i).name()))
                .mapToObj(targets::get)
                .flatMap(Optional::stream)
                .map(Field::name)
                .collect(toSet());
    }

    /**
     * Whether the table knows the field's ID under the field's name. It does not if the schema was restored from an older
     * copy, and has given the ID to another column since.
     */
    private static boolean hasKnownId(Field field, TableColumns columns) {
        return columns.idsCreatedAs(field.name()).contains(field.id())
                || columns.idsOnceNamed(field.name()).contains(field.id());
    }

    private static int idByName(String name, TableColumns columns, Set<Integer> matched, boolean mayBeDropped) {
        for (int id : columns.idsCreatedAs(name)) {
            if (!matched.contains(id) && (mayBeDropped || columns.findById(id).isPresent())) {
                return id;
            }
        }
        int position = columns.inputPositionOf(name);
        int id =
                position < 0 ? Field.NO_ID : columns.inputFields().get(position).id();
        return matched.contains(id) ? Field.NO_ID : id;
    }
}
