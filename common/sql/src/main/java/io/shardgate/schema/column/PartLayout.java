package io.shardgate.schema.column;

import static java.util.Objects.requireNonNull;

import io.shardgate.block.Block;
import io.shardgate.block.NestedArrayGroups;
import io.shardgate.column.Column;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.TableName;
import io.shardgate.type.Field;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a part as its table is now. The result is the same as if each ALTER since had rewritten the part at once: a
 * column that the part lacks gets the default that it was added with, and each change of type is applied in turn. So
 * what a row reads as does not depend on when its part is merged.
 *
 * <p>Two layouts are equal if they read their parts alike.
 */
public final class PartLayout {
    private final List<Field> stored;
    private final List<Integer> ids;
    private final TableColumns written;
    private final TableColumns table;
    private final Map<Integer, ColumnSource> sources;

    /**
     * @param ids the table's ID of each stored column
     * @param writtenAt the schema version under which the part was written
     */
    public PartLayout(List<Field> stored, List<Integer> ids, long writtenAt, TableColumns table, TableName name) {
        this.stored = stored;
        this.ids = ids;
        this.table = table;
        List<TableColumns> states = table.statesSince(writtenAt);
        written = states.get(0);
        Map<Integer, ColumnSource> current = new HashMap<>();
        for (int position = 0; position < stored.size(); position++) {
            Field field = stored.get(position);
            Field declared = written.findStored(ids.get(position)).orElse(null);
            if (declared != null && !declared.type().equals(field.type())) {
                throw ErrorCode.CORRUPTED_DATA.exception("A part of " + name + " has column " + field.name()
                        + " with the type " + field.type() + ", which is not the table's");
            }
            current.put(ids.get(position), ColumnSource.stored(position));
        }
        TableColumns before = written;
        for (TableColumns after : states) {
            current = sourcesIn(after, before, current);
            before = after;
        }
        sources = current;
    }

    /** The part's columns, with the names and types that it was written with. */
    public List<Field> stored() {
        return stored;
    }

    /** The table's ID of each stored column. */
    public List<Integer> ids() {
        return ids;
    }

    /** The position of the stored column that has exactly the named column's values, or -1 if they must be computed. */
    public int positionOf(String column) {
        return sourceOf(column).position();
    }

    /** Whether the column's values come from a random default, and so differ each time that the part is read. */
    public boolean isRandom(String column) {
        return sourceOf(column).isRandom();
    }

    /** The positions of the stored columns that are needed to read these columns of the table. */
    public List<Integer> positionsFor(List<Field> wanted) {
        return List.copyOf(ColumnSource.positionsFor(
                wanted.stream().map(field -> sourceOf(field.name())).toList()));
    }

    /** Whether the part reads the same without the table's history, and so would in another table with its columns. */
    public boolean isSelfContained() {
        return written.equals(table) || table.fields().stream().allMatch(this::isStoredAsItIs);
    }

    /**
     * Returns some of the table's columns for one block of the part.
     *
     * @param columns gives the stored column at each of the {@link #positionsFor positions} that those need
     * @param now the value of {@code now()} in a default
     */
    public Block read(List<Field> wanted, IntFunction<Column> columns, int rows, Instant now) {
        return read(wanted, columns, rows, now, bytes -> {});
    }

    /** @param reserveMemory is told the size of a Nested array that the part lacks, before that is allocated */
    public Block read(
            List<Field> wanted, IntFunction<Column> columns, int rows, Instant now, LongConsumer reserveMemory) {
        ColumnSource.Evaluation block = new ColumnSource.Evaluation(columns, rows, now, reserveMemory);
        List<Column> values = new ArrayList<>(wanted.size());
        for (Field field : wanted) {
            try {
                values.add(block.valuesOf(sourceOf(field.name())));
            } catch (ShardgateException failure) {
                throw failure.withDetail("column", field.name())
                        .withMessage("Column " + field.name() + " cannot be computed for rows that are older than its"
                                + " definition: " + failure.message());
            }
        }
        return new Block(wanted, values, rows);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof PartLayout layout
                && stored.equals(layout.stored)
                && ids.equals(layout.ids)
                && written.equals(layout.written)
                && table.equals(layout.table);
    }

    @Override
    public int hashCode() {
        return Objects.hash(ids, written.history().revisedAt());
    }

    private boolean isStoredAsItIs(Field field) {
        int position = positionOf(field.name());
        return position >= 0 && stored.get(position).type().equals(field.type());
    }

    private ColumnSource sourceOf(String column) {
        return requireNonNull(sources.get(table.ids().idOf(column)));
    }

    /** Takes the sources across one revision, and adds one for each column that the rows still lack. */
    private static Map<Integer, ColumnSource> sourcesIn(
            TableColumns after, TableColumns before, Map<Integer, ColumnSource> earlier) {
        Map<Integer, ColumnSource> sources = new HashMap<>();
        Map<Integer, ColumnSource> withNulls = new HashMap<>();
        for (Field field : after.fields()) {
            ColumnSource source = earlier.get(field.id());
            Field old = before.findStored(field.id()).orElse(null);
            if (source != null && old != null) {
                sources.put(field.id(), source.converted(old.type(), field.type()));
                if (old.type().isNullable() && !field.type().isNullable()) {
                    withNulls.put(field.id(), source);
                }
            }
        }
        Set<Integer> present = Set.copyOf(sources.keySet());
        for (int i = 0; i < after.fields().size(); i++) {
            Field field = after.fields().get(i);
            if (!present.contains(field.id())
                    && after.storedDefinitions().get(i).expression() == null) {
                List<ColumnSource> siblings = after.fields().stream()
                        .filter(other -> present.contains(other.id()) && NestedArrayGroups.areSiblings(field, other))
                        .map(other -> sources.get(other.id()))
                        .toList();
                sources.put(
                        field.id(),
                        siblings.isEmpty()
                                ? ColumnSource.defaultOf(field.type())
                                : ColumnSource.paddedLike(siblings, field));
            }
        }
        for (TableColumns.ColumnDefault each : after.defaults()) {
            Field field = after.inputFields().get(each.position());
            ColumnSource own = sources.get(field.id());
            ColumnSource nullable = withNulls.get(field.id());
            if (!after.isEphemeral(field.name()) && (own == null || nullable != null)) {
                ColumnSource computed = defaultOf(after, each.position(), sources);
                sources.put(
                        field.id(),
                        own == null ? computed : own.orWhereNull(requireNonNull(nullable), computed, field.type()));
            }
        }
        return sources;
    }

    /** Stored rows have no Kafka record any more, so its metadata reads as the types' defaults. */
    private static ColumnSource defaultOf(TableColumns table, int position, Map<Integer, ColumnSource> sources) {
        ColumnDefinition column = table.storedDefinitions().get(position);
        List<Field> known = Stream.concat(
                        table.fields().stream(),
                        Stream.of(VirtualColumn.values()).map(VirtualColumn::field))
                .toList();
        CompiledExpression expression =
                CompiledExpression.compile(column.expressionOrDefault(), known).castForInsert(column.type());
        List<Field> inputs = known.stream()
                .filter(field -> expression.inputs().contains(field.name())
                        && (field.hasId() || table.positionOf(field.name()) < 0))
                .toList();
        return ColumnSource.computed(
                expression,
                inputs,
                inputs.stream()
                        .map(input -> input.hasId()
                                ? requireNonNull(sources.get(input.id()))
                                : ColumnSource.defaultOf(input.type()))
                        .toList());
    }
}
