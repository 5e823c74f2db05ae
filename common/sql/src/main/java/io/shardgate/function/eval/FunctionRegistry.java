package io.shardgate.function.eval;

import static io.shardgate.type.SimpleType.NOTHING;

import io.shardgate.error.ErrorCode;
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

/** The scalar functions by name. Letter case is ignored, which ClickHouse does only for those of standard SQL. */
public final class FunctionRegistry {
    public static final int ANY = Integer.MAX_VALUE;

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
            throw ErrorCode.UNKNOWN_FUNCTION.exception("The function " + name + " is unknown or not supported");
        }
        return function;
    }

    public String canonicalName(String name) {
        return canonicalNames.getOrDefault(name, name);
    }

    public Set<String> names() {
        return Collections.unmodifiableSet(functions.keySet());
    }

    /**
     * Defines a function that is NULL wherever an argument is, and never sees Nullable or LowCardinality.
     *
     * @param names its name and its aliases, separated by spaces
     */
    public void strict(String names, int least, int most, ScalarFunction function) {
        nullAware(names, least, most, arguments -> NullPropagation.bind(arguments, function));
    }

    /** Defines a function that handles NULL itself, and never sees LowCardinality. */
    public void nullAware(String names, int least, int most, ScalarFunction function) {
        raw(names, least, most, arguments -> {
            List<ExpressionNode> plain = arguments.all().stream()
                    .map(node -> node.reinterpretAs(node.type().withoutLowCardinality()))
                    .toList();
            ExpressionNode result = function.bind(arguments.withNodes(plain));
            return keepsLowCardinality(arguments.all(), result.type())
                    ? result.reinterpretAs(new LowCardinalityType(result.type()))
                    : result;
        });
    }

    /** Defines a function that sees its arguments as they are. */
    public void raw(String names, int least, int most, ScalarFunction function) {
        String expected = least == most ? "" + least : most == ANY ? "at least " + least : least + " to " + most;
        ScalarFunction counted = arguments -> {
            if (arguments.size() < least || arguments.size() > most) {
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

    /** ClickHouse runs a function on the dictionary if that is its only varying argument. */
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
