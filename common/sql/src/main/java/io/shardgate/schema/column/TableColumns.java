package io.shardgate.schema.column;

import io.shardgate.block.Block;
import io.shardgate.block.InputBlock;
import io.shardgate.block.NestedArrayGroups;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.ColumnDefinition.Kind;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.sql.ast.TableName;
import io.shardgate.type.Field;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table's validated columns, with their IDs and their compiled defaults. Its <i>fields</i> are the stored columns. Rows
 * on their way in may also have its EPHEMERAL columns, and the two together are its <i>input fields</i>.
 */
public final class TableColumns {
    /**
     * A compiled DEFAULT, MATERIALIZED or EPHEMERAL expression, cast to its column's type.
     *
     * @param position the position of its column among the input fields
     * @param usesRecord whether it reads a {@link VirtualColumn}
     * @param usesEphemeral whether it reads an EPHEMERAL column
     */
    public record ColumnDefault(
            int position,
            String name,
            CompiledExpression expression,
            boolean materialized,
            boolean usesRecord,
            boolean usesEphemeral) {
        /** Whether the value depends on more than the row's stored values, and so cannot be computed again. */
        boolean isVolatile() {
            return expression.usesClock() || expression.usesRandomness() || usesRecord || usesEphemeral;
        }
    }

    private final List<Field> fields;
    private final List<Field> inputFields;
    private final List<Field> insertable;
    private final List<ColumnDefinition> storedDefinitions;
    private final NestedArrayGroups nestedArrays;
    private final Map<String, Integer> inputPositions = new HashMap<>();
    private final Map<Integer, Field> byId = new HashMap<>();
    private final Map<String, List<Integer>> idsByOriginalName = new HashMap<>();
    private final Map<String, Expression> aliases;
    private final List<ColumnDefault> defaults;
    private final List<ColumnDefinition> definitions;
    private final ColumnHandover handover;
    private final ZoneId timeZone;
    private final ColumnIds ids;
    private final ColumnHistory history;

    /** The columns before the latest revision. They are compiled when rows of that age are first met. */
    private @Nullable TableColumns previous;

    public TableColumns(List<ColumnDefinition> definitions, ColumnIds ids, ColumnHistory history) {
        this(ColumnChecks.checkNamesAndTypes(definitions), ids, history, ColumnHandover.EVERYTHING, ZoneOffset.UTC);
    }

    /** The columns of a stand-in, whose names and types a ClickHouse server has already accepted. */
    public TableColumns(List<ColumnDefinition> definitions, ColumnIds ids, ColumnHandover handover, ZoneId timeZone) {
        this(definitions, ids, ColumnHistory.NONE, handover, timeZone);
    }

    private TableColumns(
            List<ColumnDefinition> definitions,
            ColumnIds ids,
            ColumnHistory history,
            ColumnHandover handover,
            ZoneId timeZone) {
        this.definitions = definitions;
        this.ids = ids;
        this.history = history;
        this.handover = handover;
        this.timeZone = timeZone;
        fields = fieldsOf(definitions.stream().filter(ColumnDefinition::isStored), ids);
        insertable = fieldsOf(ofKind(Kind.DEFAULT), ids);
        inputFields = fieldsOf(
                Stream.concat(definitions.stream().filter(ColumnDefinition::isStored), ofKind(Kind.EPHEMERAL)), ids);
        if (fields.isEmpty() || (insertable.isEmpty() && !hasEphemeral())) {
            throw ErrorCode.INCORRECT_QUERY.exception(
                    "A table needs at least one column that is stored, and one that can be inserted");
        }
        for (Field field : inputFields) {
            byId.put(field.id(), field);
            inputPositions.put(field.name(), inputPositions.size());
        }
        int lastId = ids.originalNames().size();
        for (int id = 1; id <= lastId; id++) {
            idsByOriginalName
                    .computeIfAbsent(ids.originalNames().get(id - 1), name -> new ArrayList<>(1))
                    .add(id);
        }
        nestedArrays = new NestedArrayGroups(fields);
        ColumnCompiler compiler = new ColumnCompiler(definitions, inputFields, inputPositions, fields.size());
        aliases = compiler.aliases();
        defaults = compiler.defaultsInOrder();
        storedDefinitions = compiler.storedInTermsOfEachOther();
    }

    public List<Field> fields() {
        return fields;
    }

    public List<ColumnDefinition> definitions() {
        return definitions;
    }

    public ColumnIds ids() {
        return ids;
    }

    public ColumnHistory history() {
        return history;
    }

    /** Refuses rows, for the moment, if a change of type is being checked and one of their values would not fit it. */
    public void checkFits(Block rows) {
        if (history.check() != null) {
            history.check().guard(rows, this);
        }
    }

    /** The columns as they were just before each revision that came after this schema version, and then as they are. */
    public List<TableColumns> statesSince(long version) {
        Deque<TableColumns> states = new ArrayDeque<>(List.of(this));
        while (states.getFirst().history.revisedAt() > version) {
            states.addFirst(states.getFirst().previous());
        }
        return List.copyOf(states);
    }

    /** Those of the fields that may go to the shards. */
    public List<Field> sentFields() {
        return fields.stream().filter(handover::sends).toList();
    }

    public ColumnHandover handover() {
        return handover;
    }

    /** The zone of an inserted expression that names none. */
    public ZoneId timeZone() {
        return timeZone;
    }

    /** What the shards get of a block, given as it was sent and as it was filled. Throws if they cannot store it. */
    public Block forShards(InputBlock input, Block filled) {
        return handover.apply(this, input, filled);
    }

    /** The fields, followed by the EPHEMERAL columns. */
    public List<Field> inputFields() {
        return inputFields;
    }

    /**
     * The definitions of the stored columns, whose expressions use only stored columns. They give the value of a column
     * in a part that is older than the column. Where it was EPHEMERAL, an input is taken to have been omitted.
     */
    public List<ColumnDefinition> storedDefinitions() {
        return storedDefinitions;
    }

    /** The expression of each ALIAS column, cast to its type and with other aliases inlined. */
    public Map<String, Expression> aliases() {
        return aliases;
    }

    /** Compiles an expression over the stored and ALIAS columns. It reads only stored columns. */
    public CompiledExpression compile(Expression expression) {
        return CompiledExpression.compile(aliasInliner().inline(expression), fields);
    }

    /** Throws unless every name in the expression is a column. Its functions need not exist. */
    public void checkNamesIn(Expression expression, TableName table) {
        List<String> unknown = aliasInliner().unknownNames(expression);
        if (!unknown.isEmpty()) {
            throw ErrorCode.UNKNOWN_IDENTIFIER.exception("Table " + table + " has no column " + unknown.get(0)
                    + ", which " + SqlPrinter.print(expression) + " uses");
        }
    }

    public NestedArrayGroups nestedArrays() {
        return nestedArrays;
    }

    /** The position of the named column among the fields, or -1. */
    public int positionOf(String name) {
        int position = inputPositionOf(name);
        return position < fields.size() ? position : -1;
    }

    /** The position of the named column among the input fields, or -1. */
    public int inputPositionOf(String name) {
        return inputPositions.getOrDefault(name, -1);
    }

    public boolean hasEphemeral() {
        return inputFields.size() > fields.size();
    }

    public boolean isEphemeral(String name) {
        return inputPositionOf(name) >= fields.size();
    }

    /** The defaults in an order in which each comes after those whose columns it reads. */
    public List<ColumnDefault> defaults() {
        return defaults;
    }

    /**
     * The columns that a producer can send where there is no column list, as over REST or from Kafka.
     *
     * @param byName whether its format names the columns. Only then does it take the EPHEMERAL ones.
     */
    public List<String> implicitColumnList(boolean byName) {
        return definitions.stream()
                .filter(column -> column.kind() == Kind.DEFAULT || (byName && column.kind() == Kind.EPHEMERAL))
                .map(ColumnDefinition::name)
                .toList();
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
            int position = inputPositionOf(field.name());
            own.add(
                    position < 0
                            ? new Field(field.name(), field.type())
                            : inputFields.get(position).withType(field.type()));
        }
        return new Block(Field.intern(own), rows.columns(), rows.rows());
    }

    public void checkHasAll(List<Field> wanted, TableName table) {
        for (Field field : wanted) {
            if (inputPositionOf(field.name()) < 0) {
                throw noSuchColumn(field.name(), table);
            }
        }
    }

    public static ShardgateException noSuchColumn(String name, TableName table) {
        return ErrorCode.NO_SUCH_COLUMN_IN_TABLE
                .exception("No such column " + name + " in table " + table)
                .withDetail("column", name);
    }

    /** The columns that are not MATERIALIZED, ALIAS or EPHEMERAL. */
    List<Field> insertable() {
        return insertable;
    }

    Optional<Field> findById(int id) {
        return Optional.ofNullable(byId.get(id));
    }

    public Optional<Field> findStored(int id) {
        return findById(id).filter(field -> !isEphemeral(field.name()));
    }

    /** The IDs of the columns that have this name or have had it, the latest first. */
    List<Integer> idsOnceNamed(String name) {
        Deque<Integer> named = new ArrayDeque<>();
        history.formerColumns().filter(former -> former.name().equals(name)).forEach(former -> named.push(former.id()));
        Optional.ofNullable(ids.byName().get(name)).ifPresent(named::push);
        return List.copyOf(named);
    }

    /** The IDs of all columns that were ever created with this name, the oldest first. */
    List<Integer> idsCreatedAs(String name) {
        return idsByOriginalName.getOrDefault(name, List.of());
    }

    private synchronized TableColumns previous() {
        if (previous == null) {
            ColumnRevision latest = history.latest();
            previous = new TableColumns(
                    latest.columnsBefore(definitions, ids), latest.idsBefore(ids), history.withoutLatest());
        }
        return previous;
    }

    private Stream<ColumnDefinition> ofKind(Kind kind) {
        return definitions.stream().filter(column -> column.kind() == kind);
    }

    private ColumnExpressions aliasInliner() {
        return new ColumnExpressions(definitions, column -> column.kind() == Kind.ALIAS);
    }

    private static List<Field> fieldsOf(Stream<ColumnDefinition> columns, ColumnIds ids) {
        return Field.intern(columns.map(ids::fieldOf).toList());
    }
}
