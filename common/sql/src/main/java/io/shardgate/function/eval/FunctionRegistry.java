package io.shardgate.function.eval;

import static io.shardgate.type.SimpleType.NOTHING;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.Misspellings;
import io.shardgate.sql.ast.RowNumber;
import io.shardgate.type.DataType;
import io.shardgate.type.DateTimeType;
import io.shardgate.type.FixedStringType;
import io.shardgate.type.LowCardinalityType;
import io.shardgate.type.SimpleType;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Finds scalar functions by name. It ignores letter case, which ClickHouse does only for those of standard SQL. */
public final class FunctionRegistry {
    public static final int ANY = Integer.MAX_VALUE;

    /** Checks the arguments of a call, and builds the node that computes its result. */
    @FunctionalInterface
    public interface ScalarFunction {
        ExpressionNode bind(FunctionArguments arguments);
    }

    private final Map<String, ScalarFunction> functions = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    private final Map<String, String> canonicalNames = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    /** Lets each family define its functions. Nothing is defined afterwards, so the registry is thread-safe. */
    public FunctionRegistry(List<Consumer<FunctionRegistry>> families) {
        families.forEach(family -> family.accept(this));
    }

    public ScalarFunction find(String name) {
        ScalarFunction function = functions.get(name);
        if (function == null) {
            throw ErrorCode.UNKNOWN_FUNCTION.exception(
                    "The function " + name + " is unknown or not supported" + adviceFor(name));
        }
        return function;
    }

    private String adviceFor(String unknown) {
        if (unknown.matches("(?s)(dict(Get|Has|IsIn)|joinGet).*")) {
            return ". There are no dictionaries. Join a table in a view, or use transform for a short list";
        }
        if (unknown.equals(RowNumber.FUNCTION)) {
            return " here. Only SELECT and ORDER BY can number rows. To filter or group by the number, use a subquery";
        }
        if (unknown.equals("arrayJoin")) {
            return " here. It changes the number of rows, so only a query or a view can call it, with one array";
        }
        return Misspellings.hint(unknown, functions.keySet());
    }

    /** Returns the first name under which the function was defined. An unknown name is returned unchanged. */
    public String canonicalName(String name) {
        return canonicalNames.getOrDefault(name, name);
    }

    public Set<String> names() {
        return Collections.unmodifiableSet(functions.keySet());
    }

    /**
     * Defines a function whose result is NULL in each row where an argument is NULL. The function gets its arguments
     * without Nullable and LowCardinality.
     *
     * @param names the function's name and then its aliases, separated by spaces
     */
    public void strict(String names, int minArguments, int maxArguments, ScalarFunction function) {
        nullAware(names, minArguments, maxArguments, arguments -> NullPropagation.bind(arguments, function));
    }

    /** Defines a function that handles NULL itself. It gets its arguments without LowCardinality. */
    public void nullAware(String names, int minArguments, int maxArguments, ScalarFunction function) {
        raw(names, minArguments, maxArguments, arguments -> {
            List<ExpressionNode> plain = arguments.all().stream()
                    .map(node -> node.reinterpretAs(node.type().withoutLowCardinality()))
                    .toList();
            ExpressionNode result = function.bind(arguments.withNodes(plain));
            return keepsLowCardinality(arguments.all(), result.type())
                    ? result.reinterpretAs(new LowCardinalityType(result.type()))
                    : result;
        });
    }

    /** Defines a function that gets its arguments with their types unchanged. */
    public void raw(String names, int minArguments, int maxArguments, ScalarFunction function) {
        higherOrder(names, minArguments, maxArguments, arguments -> {
            if (arguments.lambda() != null) {
                throw ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT.exception(
                        "Function " + arguments.call().function() + " takes no lambda");
            }
            return function.bind(arguments);
        });
    }

    /** As {@link #raw}, but a call may start with a lambda, which does not count as an argument. */
    public void higherOrder(String names, int minArguments, int maxArguments, ScalarFunction function) {
        String expected = minArguments == maxArguments
                ? "" + minArguments
                : maxArguments == ANY ? "at least " + minArguments : minArguments + " to " + maxArguments;
        ScalarFunction counted = arguments -> {
            if (arguments.size() < minArguments || arguments.size() > maxArguments) {
                throw arguments.wrongCount(expected);
            }
            return function.bind(arguments);
        };
        String[] spellings = names.split(" ", -1);
        for (String name : spellings) {
            canonicalNames.put(name, spellings[0]);
            if (functions.put(name, counted) != null) {
                throw new IllegalStateException(name + " is defined twice");
            }
        }
    }

    /**
     * If a LowCardinality column is a function's only argument that is not constant, ClickHouse runs the function on
     * the column's dictionary, and the result is LowCardinality too.
     */
    private static boolean keepsLowCardinality(List<ExpressionNode> arguments, DataType result) {
        List<ExpressionNode> varying =
                arguments.stream().filter(node -> !node.isConstant()).toList();
        DataType base = result.baseType();
        return varying.size() == 1
                && varying.get(0).type() instanceof LowCardinalityType
                && result.withoutLowCardinality().equals(result)
                && base != NOTHING
                && (base instanceof SimpleType || base instanceof FixedStringType || base instanceof DateTimeType);
    }
}
