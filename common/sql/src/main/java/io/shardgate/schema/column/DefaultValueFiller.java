package io.shardgate.schema.column;

import io.shardgate.block.Block;
import io.shardgate.block.ColumnInterleaver;
import io.shardgate.block.InputBlock;
import io.shardgate.block.NestedArrayGroups;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.eval.EvaluationContext;
import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.rowhash.Hash128;
import io.shardgate.rowhash.RowHashes;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Fills the values that rows omit, with each column's DEFAULT or MATERIALIZED expression or else with its type's
 * default. An expression is evaluated only for the rows that need it.
 */
public final class DefaultValueFiller {
    private static final int SAMPLE_ROWS = 16;

    private final TableColumns table;
    private final int rows;
    private final Instant now;
    private final Supplier<long[]> seeds;
    private final @Nullable Function<VirtualColumn, Column> virtualColumns;
    private final List<Column> columns = new ArrayList<>();
    private final List<BitSet> omitted = new ArrayList<>();
    private final Set<String> clockColumns;
    private final Map<String, TableColumns.ColumnDefault> deferred = new HashMap<>(0);
    private LongConsumer reserveMemory = bytes -> {};

    /**
     * Rows that have every column of their table.
     *
     * @param clockColumns the columns in which a value came from {@code now()}, directly or through another column
     */
    public record Filled(Block block, Set<String> clockColumns) {}

    private DefaultValueFiller(
            TableColumns table,
            InputBlock input,
            Instant now,
            Supplier<long[]> seeds,
            @Nullable Function<VirtualColumn, Column> virtualColumns,
            Set<String> clockColumns) {
        this.virtualColumns = virtualColumns;
        this.table = table;
        this.now = now;
        this.seeds = seeds;
        this.clockColumns = new TreeSet<>(clockColumns);
        rows = input.block().rows();
        int[] sources = new int[table.inputFields().size()];
        Arrays.fill(sources, -1);
        for (int i = 0; i < input.block().fields().size(); i++) {
            sources[table.inputPositionOf(input.block().fields().get(i).name())] = i;
        }
        for (int i = 0; i < sources.length; i++) {
            columns.add(
                    sources[i] < 0
                            ? ofType(table.inputFields().get(i).type(), rows)
                            : input.block().column(sources[i]));
            omitted.add(sources[i] < 0 ? allRows() : input.omitted().get(sources[i]));
        }
    }

    /**
     * Fills rows as a producer sent them.
     *
     * @param seeds gives two words for each row, from which its random defaults follow
     * @param virtualColumns gives the metadata of the rows' Kafka records, if they came from Kafka
     * @param reserveMemory is told the block's expected size before values of unbounded length are computed
     */
    public static Filled fillInput(
            TableColumns table,
            InputBlock input,
            Instant now,
            Supplier<long[]> seeds,
            @Nullable Function<VirtualColumn, Column> virtualColumns,
            LongConsumer reserveMemory) {
        if (needsNothing(table, input.block())
                && table.nestedArrays().byPrefix().isEmpty()) {
            return new Filled(input.block(), Set.of());
        }
        DefaultValueFiller filler = new DefaultValueFiller(table, input, now, seeds, virtualColumns, Set.of());
        filler.reserveMemory = reserveMemory;
        Filled filled = filler.fill();
        table.nestedArrays().check(filled.block());
        return filled;
    }

    /**
     * Fills rows that have been accepted already, for a local table that may have more columns than they do. The same
     * arguments give the same values, so every replica stores the same.
     *
     * @param token the block's token, from which random defaults follow
     * @param clockColumns the columns that already have values from {@code now()}
     */
    public static Filled fillAccepted(
            TableColumns table, InputBlock input, Instant now, Hash128 token, Set<String> clockColumns) {
        DefaultValueFiller filler = new DefaultValueFiller(
                table, input, now, () -> RowHashes.of(input).seeds(token), null, clockColumns);
        Filled filled = filler.fill();
        // The sizes of the arrays that the rows have were checked before the rows were acknowledged.
        if (filler.omitsNestedArray()) {
            table.nestedArrays().check(filled.block());
        }
        return filled;
    }

    /** Fills rows for a client that predicts their partitions. Times and random values are the same in every call. */
    public static Block preview(TableColumns table, InputBlock input) {
        return new DefaultValueFiller(
                        table, input, Instant.EPOCH, () -> RowHashes.of(input).seeds(Hash128.ZERO), null, Set.of())
                .fill()
                .block();
    }

    /** Gives stored rows the columns that their table has gained since. What is stored stays as it is. */
    public static Block addColumns(TableColumns table, Block stored, Instant now) {
        InputBlock input = InputBlock.complete(stored);
        DefaultValueFiller defaults = new DefaultValueFiller(
                table, input, now, () -> RowHashes.of(input).seeds(Hash128.of(now.toString())), null, Set.of());
        defaults.padNestedArrays();
        for (TableColumns.ColumnDefault each : table.defaults()) {
            if (stored.indexOf(each.name()) < 0) {
                defaults.fillOrDefer(each, defaults.allRows());
            }
        }
        return defaults.storedColumns();
    }

    /** A column in which every row has the default value of the type. */
    public static Column ofType(DataType type, int rows) {
        Column column = type.newColumn();
        for (int row = 0; row < rows; row++) {
            type.appendDefault(column);
        }
        return column;
    }

    /** Whether the rows have exactly the table's columns, and no default can change them. */
    public static boolean needsNothing(TableColumns table, Block block) {
        return table.defaults().isEmpty() && block.fields().equals(table.fields());
    }

    private Filled fill() {
        padNestedArrays();
        for (TableColumns.ColumnDefault each : table.defaults()) {
            // A piece carries the MATERIALIZED values of the table that accepted it. Those that can be computed again
            // are, because this table's expression may differ.
            BitSet needed = each.materialized() && !each.isVolatile() ? allRows() : omitted.get(each.position());
            if (!needed.isEmpty()) {
                fillOrDefer(each, needed);
            }
        }
        if (!table.defaults().isEmpty()) {
            // Padding runs before the expressions, which may read the padded arrays, and again here, because an
            // expression may have produced the array that sets their size.
            padNestedArrays();
        }
        clockColumns.removeIf(table::isEphemeral);
        return new Filled(storedColumns(), clockColumns);
    }

    private Block storedColumns() {
        return new Block(table.fields(), columns.subList(0, table.fields().size()), rows);
    }

    /**
     * An EPHEMERAL column is filled only when another expression reads it. Rows that have been filled once have lost it,
     * and its expression could fail on those that gave it a value.
     */
    private void fillOrDefer(TableColumns.ColumnDefault each, BitSet needed) {
        if (table.isEphemeral(each.name())) {
            deferred.put(each.name(), each);
        } else {
            fill(each, needed);
        }
    }

    private boolean omitsNestedArray() {
        return table.nestedArrays().byPrefix().values().stream()
                .flatMapToInt(Arrays::stream)
                .anyMatch(position -> !omitted.get(position).isEmpty());
    }

    /** Gives each omitted array of a Nested group the size of its siblings, unless it has a default expression. */
    private void padNestedArrays() {
        for (int[] group : table.nestedArrays().byPrefix().values()) {
            List<Column> siblings = Arrays.stream(group).mapToObj(columns::get).toList();
            for (int position : group) {
                BitSet needed = omitted.get(position);
                if (!needed.isEmpty() && table.defaults().stream().noneMatch(each -> each.position() == position)) {
                    Field field = table.inputFields().get(position);
                    columns.set(
                            position,
                            NestedArrayGroups.pad(field, columns.get(position), needed, siblings, this::reserveMore));
                }
            }
        }
    }

    private void reserveMore(long moreBytes) {
        reserveMemory.accept(columns.stream().mapToLong(Column::byteSize).sum() + moreBytes);
    }

    private void fill(TableColumns.ColumnDefault each, BitSet needed) {
        Field field = table.inputFields().get(each.position());
        CompiledExpression compiled = each.expression();
        for (String input : compiled.inputs()) {
            TableColumns.ColumnDefault ephemeral = deferred.remove(input);
            if (ephemeral != null) {
                fill(ephemeral, omitted.get(ephemeral.position()));
            }
        }
        int[] chosen = needed.stream().toArray();
        int[] others = ColumnInterleaver.complement(needed, rows);
        if (chosen.length > SAMPLE_ROWS && !(field.type().baseType().newColumn() instanceof LongColumn)) {
            long sampled = evaluate(field, compiled, Arrays.copyOf(chosen, SAMPLE_ROWS))
                    .byteSize();
            reserveMore(sampled * chosen.length / SAMPLE_ROWS);
        }
        Column values = evaluate(field, compiled, chosen);
        Column given = columns.get(each.position()).gather(others, 0, others.length);
        columns.set(each.position(), ColumnInterleaver.interleave(field.type(), needed, values, given));

        if (compiled.usesClock() || !Collections.disjoint(compiled.inputs(), clockColumns)) {
            clockColumns.add(field.name());
        }
    }

    private Column evaluate(Field field, CompiledExpression compiled, int[] chosen) {
        EvaluationContext evaluationContext = new EvaluationContext(
                now, () -> seedsOf(chosen), Hash128.of(field.originalName()).low());
        try {
            return compiled.evaluate(inputsOf(compiled, chosen), evaluationContext);
        } catch (ShardgateException failure) {
            throw failure.withDetail("column", field.name())
                    .withMessage("The default of column " + field.name() + " failed: " + failure.message());
        }
    }

    private Block inputsOf(CompiledExpression compiled, int[] chosen) {
        List<Field> fields = new ArrayList<>();
        List<Column> values = new ArrayList<>();
        for (String name : compiled.inputs()) {
            int position = table.inputPositionOf(name);
            if (position >= 0) {
                fields.add(table.inputFields().get(position));
                values.add(columns.get(position));
            } else {
                VirtualColumn virtual = VirtualColumn.named(name).orElseThrow();
                fields.add(virtual.field());
                values.add(
                        virtualColumns == null ? ofType(virtual.field().type(), rows) : virtualColumns.apply(virtual));
            }
        }
        Block inputs = new Block(fields, values, rows);
        return chosen.length == rows ? inputs : inputs.gather(chosen, 0, chosen.length);
    }

    private long[] seedsOf(int[] chosen) {
        long[] all = seeds.get();
        long[] picked = new long[2 * chosen.length];
        Arrays.setAll(picked, at -> all[2 * chosen[at / 2] + at % 2]);
        return picked;
    }

    private BitSet allRows() {
        BitSet all = new BitSet(rows);
        all.set(0, rows);
        return all;
    }
}
