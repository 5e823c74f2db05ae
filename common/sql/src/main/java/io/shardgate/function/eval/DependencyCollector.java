package io.shardgate.function.eval;

import io.shardgate.sql.ast.Expression.Call;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;

/** Records what an expression reads while it is being compiled: its input columns, the clock and randomness. */
public final class DependencyCollector {
    private final List<String> inputs = new ArrayList<>();
    private final List<Call> randomCalls = new ArrayList<>();
    private boolean usesClock;

    /** Returns the index under which {@link RowSelection#column} will have this input. */
    public int addInput(String name) {
        return indexIn(inputs, name);
    }

    public void addClock() {
        usesClock = true;
    }

    /**
     * Returns the call's index among the expression's random calls. As in ClickHouse, calls that are written alike
     * share an index and so a value, while {@code rand(1)} and {@code rand(2)} differ.
     */
    public int addRandomCall(Call call) {
        return indexIn(randomCalls, call);
    }

    public ExpressionDependencies dependencies() {
        return new ExpressionDependencies(
                Collections.unmodifiableSet(new LinkedHashSet<>(inputs)), usesClock, !randomCalls.isEmpty());
    }

    private static <T> int indexIn(List<T> seen, T item) {
        if (!seen.contains(item)) {
            seen.add(item);
        }
        return seen.indexOf(item);
    }
}
