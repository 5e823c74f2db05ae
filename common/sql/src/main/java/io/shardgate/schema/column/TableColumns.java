package io.shardgate.schema.column;

import io.shardgate.block.Block;
import io.shardgate.block.NestedArrayGroups;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.settings.RequestLimits;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.TableName;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import io.shardgate.type.MapType;
import io.shardgate.type.SimpleType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** A table's validated columns, with their IDs and their compiled defaults. */
public final class TableColumns {
    private static final int MAX_COLUMNS = RequestLimits.MAX_COLUMNS;

    /**
     * A compiled DEFAULT or MATERIALIZED expression, cast to its column's type.
     *
     * @param position the position of its column in the table
     * @param usesRecord whether it reads a {@link VirtualColumn}
     */
    public record ColumnDefault(int position, CompiledExpression expression, boolean materialized, boolean usesRecord) {
        /** Whether the value depends on more than the row's other values, and so cannot be computed again. */
        boolean isVolatile() {
            return expression.usesClock() || expression.usesRandomness() || usesRecord;
        }
    }

    private final List<Field> fields;
    private final List<Field> insertable;
    private final NestedArrayGroups nestedArrays;
    private final Map<String, Integer> positions = new HashMap<>();
    private final Map<Integer, Field> byId = new HashMap<>();
    private final Map<String, List<Integer>> idsByOriginalName = new HashMap<>();
    private final List<ColumnDefault> defaults = new ArrayList<>();

    public TableColumns(List<ColumnDefinition> definitions, ColumnIds ids) {
        fields = Field.intern(definitions.stream().map(ids::fieldOf).toList());
        insertable = Field.intern(definitions.stream()
                .filter(column -> !column.materialized())
                .map(ids::fieldOf)
                .toList());
        if (insertable.isEmpty()) {
            throw ErrorCode.INCORRECT_QUERY.exception("A table needs at least one column that can be inserted");
        }
        if (fields.size() > MAX_COLUMNS) {
            throw ErrorCode.TOO_MANY_COLUMNS.exception(
                    "A table has at most " + MAX_COLUMNS + " columns, not " + fields.size());
        }
        fields.forEach(field -> byId.put(field.id(), field));
        int lastId = ids.originalNames().size();
        for (int id = 1; id <= lastId; id++) {
            idsByOriginalName
                    .computeIfAbsent(ids.originalNames().get(id - 1), name -> new ArrayList<>(1))
                    .add(id);
        }
        nestedArrays = new NestedArrayGroups(fields);
        checkNames();
        orderDefaults(definitions);
    }

    public List<Field> fields() {
        return fields;
    }

    public NestedArrayGroups nestedArrays() {
        return nestedArrays;
    }

    /** The position of the named column, or -1. */
    public int positionOf(String name) {
        return positions.getOrDefault(name, -1);
    }

    /** The defaults in an order in which each comes after those whose columns it reads. */
    public List<ColumnDefault> defaults() {
        return defaults;
    }

    /** The fields in an insert's column list. An empty list stands for all columns that are not MATERIALIZED. */
    public List<Field> insertedFields(List<String> names, TableName table) {
        if (names.isEmpty()) {
            return insertable;
        }
        Set<Field> listed = new LinkedHashSet<>();
        for (String name : names) {
            if (positionOf(name) < 0) {
                throw noSuchColumn(name, table);
            }
            Field field = fields.get(positionOf(name));
            if (!insertable.contains(field)) {
                throw ErrorCode.ILLEGAL_COLUMN.exception("Column " + name + " is MATERIALIZED and cannot be inserted");
            }
            if (!listed.add(field)) {
                throw ErrorCode.DUPLICATE_COLUMN.exception("Column " + name + " is listed twice");
            }
        }
        return List.copyOf(listed);
    }

    /**
     * Gives rows from another table or from a query the IDs of this table's columns of the same names. A column that
     * this table lacks gets no ID.
     */
    public Block withOwnIds(Block rows) {
        if (rows.fields().equals(fields)) {
            return rows;
        }
        List<Field> own = new ArrayList<>(rows.fields().size());
        for (Field field : rows.fields()) {
            int position = positionOf(field.name());
            own.add(
                    position < 0
                            ? new Field(field.name(), field.type())
                            : fields.get(position).withType(field.type()));
        }
        return new Block(Field.intern(own), rows.columns(), rows.rows());
    }

    public void checkHasAll(List<Field> wanted, TableName table) {
        for (Field field : wanted) {
            if (positionOf(field.name()) < 0) {
                throw noSuchColumn(field.name(), table);
            }
        }
    }

    public static ShardgateException noSuchColumn(String name, TableName table) {
        return ErrorCode.NO_SUCH_COLUMN_IN_TABLE
                .exception("No such column " + name + " in table " + table)
                .withDetail("column", name);
    }

    Optional<Field> findById(int id) {
        return Optional.ofNullable(byId.get(id));
    }

    /** The IDs of all columns that were ever created with this name, the oldest first. */
    List<Integer> idsCreatedAs(String name) {
        return idsByOriginalName.getOrDefault(name, List.of());
    }

    private void checkNames() {
        // Input formats and Parquet readers ignore letter case, so names must differ by more than that.
        Set<String> folded = new HashSet<>();
        for (Field field : fields) {
            if (field.name().isEmpty() || field.name().equals("_shard_num")) {
                throw ErrorCode.ILLEGAL_COLUMN.exception("A column cannot be named '" + field.name() + "'");
            }
            if (!folded.add(field.name().toLowerCase(Locale.ROOT))) {
                throw ErrorCode.DUPLICATE_COLUMN.exception(
                        "There is already a column " + field.name() + ", letter case aside");
            }
            if (containsNothingType(field.type())) {
                throw ErrorCode.ILLEGAL_COLUMN.exception(
                        "Column " + field.name() + " cannot have the type " + field.type());
            }
            positions.put(field.name(), positions.size());
        }
    }

    private static boolean containsNothingType(DataType type) {
        if (type instanceof ArrayType array) {
            return containsNothingType(array.element());
        }
        return type instanceof MapType map
                ? containsNothingType(map.key()) || containsNothingType(map.value())
                : type.baseType() == SimpleType.NOTHING;
    }

    private void orderDefaults(List<ColumnDefinition> definitions) {
        // A column of the table hides a virtual one of the same name.
        List<Field> inputs = Stream.concat(
                        fields.stream(), Stream.of(VirtualColumn.values()).map(VirtualColumn::field))
                .toList();
        Map<String, ColumnDefault> waiting = new LinkedHashMap<>();
        for (ColumnDefinition column : definitions) {
            if (column.expression() != null) {
                CompiledExpression compiled =
                        CompiledExpression.compile(column.expression(), inputs).castForInsert(column.type());
                boolean usesRecord = !positions.keySet().containsAll(compiled.inputs());
                waiting.put(
                        column.name(),
                        new ColumnDefault(positionOf(column.name()), compiled, column.materialized(), usesRecord));
            }
        }
        while (!waiting.isEmpty()) {
            ColumnDefault ready = waiting.values().stream()
                    .filter(each -> each.expression().inputs().stream().noneMatch(waiting::containsKey))
                    .findFirst()
                    .orElseThrow(() -> ErrorCode.CYCLIC_ALIASES.exception(
                            "The defaults of " + waiting.keySet() + " depend on each other"));
            defaults.add(ready);
            waiting.remove(fields.get(ready.position()).name());
        }
    }
}
