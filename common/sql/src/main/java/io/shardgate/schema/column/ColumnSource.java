package io.shardgate.schema.column;

import io.shardgate.block.Block;
import io.shardgate.block.ColumnInterleaver;
import io.shardgate.block.NestedArrayGroups;
import io.shardgate.column.Column;
import io.shardgate.column.NullableColumn;
import io.shardgate.function.eval.EvaluationContext;
import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.IntFunction;
import java.util.function.LongConsumer;

/** Says how a column's values follow from the columns of a part or a piece. Several sources may share an input. */
final class ColumnSource {
    private static final int COMPUTED = -1;

    private final int position;
    private final List<ColumnSource> inputs;
    private final Step step;
    private final boolean isRandom;

    @FunctionalInterface
    private interface Step {
        Column apply(List<Column> inputs, Evaluation rows);
    }

    /** One block of stored rows. It computes each source once. */
    static final class Evaluation {
        private final IntFunction<Column> stored;
        private final int rows;
        private final Instant now;
        private final LongConsumer reserveMemory;
        private final Map<ColumnSource, Column> computed = new HashMap<>();

        Evaluation(IntFunction<Column> stored, int rows, Instant now, LongConsumer reserveMemory) {
            this.stored = stored;
            this.rows = rows;
            this.now = now;
            this.reserveMemory = reserveMemory;
        }

        Column valuesOf(ColumnSource source) {
            Column values = computed.get(source);
            if (values == null) {
                List<Column> inputs = new ArrayList<>(source.inputs.size());
                for (ColumnSource input : source.inputs) {
                    inputs.add(valuesOf(input));
                }
                values = source.step.apply(inputs, this);
                computed.put(source, values);
            }
            return values;
        }
    }

    private ColumnSource(int position, List<ColumnSource> inputs, Step step) {
        this(position, inputs, step, false);
    }

    private ColumnSource(int position, List<ColumnSource> inputs, Step step, boolean usesRandomness) {
        isRandom = usesRandomness || inputs.stream().anyMatch(ColumnSource::isRandom);
        this.position = position;
        this.inputs = inputs;
        this.step = step;
    }

    static ColumnSource stored(int position) {
        return new ColumnSource(position, List.of(), (inputs, block) -> block.stored.apply(position));
    }

    static ColumnSource defaultOf(DataType type) {
        return new ColumnSource(COMPUTED, List.of(), (inputs, block) -> DefaultValueFiller.ofType(type, block.rows));
    }

    /** The arrays of a Nested column, as long as its siblings' and filled with their elements' default. */
    static ColumnSource paddedLike(List<ColumnSource> siblings, Field field) {
        return new ColumnSource(COMPUTED, siblings, (inputs, block) -> {
            BitSet all = new BitSet();
            all.set(0, block.rows);
            Column empty = DefaultValueFiller.ofType(field.type(), block.rows);
            return NestedArrayGroups.pad(field, empty, all, inputs, block.reserveMemory);
        });
    }

    /** @param sources the source of each of the {@code fields}, which are those that the expression reads */
    static ColumnSource computed(CompiledExpression expression, List<Field> fields, List<ColumnSource> sources) {
        return new ColumnSource(
                COMPUTED,
                sources,
                (inputs, block) -> expression.evaluate(
                        new Block(fields, inputs, block.rows), EvaluationContext.random(block.now, block.rows)),
                expression.usesRandomness());
    }

    /** Changes the type of the values. LowCardinality alone changes nothing in a column or a file. */
    ColumnSource converted(DataType from, DataType to) {
        if (from.withoutLowCardinality().equals(to.withoutLowCardinality())) {
            return this;
        }
        TypeChange change = new TypeChange(from, to);
        return new ColumnSource(COMPUTED, List.of(this), (inputs, block) -> change.apply(inputs.get(0)));
    }

    /** Takes the values of {@code replacement} in the rows in which {@code nullable} is NULL. */
    ColumnSource orWhereNull(ColumnSource nullable, ColumnSource replacement, DataType type) {
        return new ColumnSource(COMPUTED, List.of(this, nullable, replacement), (inputs, block) -> {
            BitSet nulls = ((NullableColumn) inputs.get(1)).nulls();
            int[] replaced = nulls.stream().toArray();
            int[] kept = ColumnInterleaver.complement(nulls, block.rows);
            return ColumnInterleaver.interleave(
                    type,
                    nulls,
                    inputs.get(2).gather(replaced, 0, replaced.length),
                    inputs.get(0).gather(kept, 0, kept.length));
        });
    }

    /** The position of the stored column that has exactly these values, or -1. */
    int position() {
        return position;
    }

    /** Whether each evaluation may give other values. */
    boolean isRandom() {
        return isRandom;
    }

    /** The positions of the stored columns that the sources read. */
    static SortedSet<Integer> positionsFor(List<ColumnSource> sources) {
        SortedSet<Integer> positions = new TreeSet<>();
        Set<ColumnSource> seen = new HashSet<>(sources);
        for (Deque<ColumnSource> open = new ArrayDeque<>(sources); !open.isEmpty(); ) {
            ColumnSource source = open.pop();
            if (source.position != COMPUTED) {
                positions.add(source.position);
            }
            source.inputs.stream().filter(seen::add).forEach(open::add);
        }
        return positions;
    }
}
