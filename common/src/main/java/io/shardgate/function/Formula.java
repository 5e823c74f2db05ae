package io.shardgate.function;

import io.shardgate.data.Block;
import io.shardgate.data.Column;
import io.shardgate.data.DataType;
import io.shardgate.data.Field;
import io.shardgate.sql.Expression;
import io.shardgate.sql.Expression.Call;
import io.shardgate.sql.Expression.Identifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** An expression that has been checked against its inputs and is ready to run on blocks. Thread-safe. */
public final class Formula {
    private final Node root;
    private final Needs needs;
    private final boolean isColumn;

    private Formula(Node root, Needs needs, boolean isColumn) {
        this.isColumn = isColumn;
        this.root = root;
        this.needs = needs;
    }

    public static Formula compile(Expression expression, List<Field> inputs) {
        Binder binder = new Binder(inputs);
        Node root = binder.bind(expression);
        return new Formula(root, binder.needs(), expression instanceof Identifier);
    }

    /** Throws unless the call is of a scalar function, or makes a tuple or an interval for one. */
    public static void checkFunction(Call call) {
        if (!Rewrites.isArgumentOnly(call)) {
            Catalogue.STANDARD.find(call.function());
        }
    }

    /** The one spelling that stands for all of a function's names. An unknown name stays as it is. */
    public static String mainName(String function) {
        return Catalogue.STANDARD.mainName(function);
    }

    public DataType type() {
        return root.type();
    }

    /** The names of the columns that it reads, in the order of their first use. */
    public Set<String> inputs() {
        return needs.inputs();
    }

    /** Whether it only names an input, and so cannot fail. */
    public boolean isColumn() {
        return isColumn;
    }

    public boolean usesClock() {
        return needs.clock();
    }

    public boolean usesRandomness() {
        return needs.randomness();
    }

    /**
     * One value for each row of the block, in which the inputs are found by name. The result may be one of the block's
     * own columns, so it must only be read.
     */
    public Column evaluate(Block block, Circumstances circumstances) {
        List<Column> columns = new ArrayList<>(needs.inputs().size());
        for (String input : needs.inputs()) {
            columns.add(block.column(input));
        }
        return root.evaluate(new Rows(columns, block.rows(), circumstances));
    }

    /** This formula followed by the exact conversion of {@link Casts}. */
    public Formula castTo(DataType type) {
        return new Formula(root.exactly(type), needs, false);
    }

    /** Converted as {@link Casts} does, to be the value of a column. */
    public Formula storedAs(DataType type) {
        return new Formula(root.transform(type, Conversion.INSERT.between(root.type(), type)), needs, false);
    }
}
