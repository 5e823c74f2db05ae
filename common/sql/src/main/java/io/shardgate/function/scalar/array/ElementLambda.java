package io.shardgate.function.scalar.array;

import static io.shardgate.type.SimpleType.BOOL;
import static io.shardgate.type.SimpleType.NOTHING;
import static io.shardgate.type.SimpleType.UINT8;

import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.column.TupleColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.eval.LambdaFunction;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.function.kernel.TypeTraits;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.TupleType;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The lambda of a call such as {@code arrayMap(f, a, b)}, bound to the elements of the call's arrays. If the call has
 * no lambda, the elements of its one array stand for the lambda's results.
 */
final class ElementLambda {
    /** Computes a function's result from the first arrays, and the lambda's result for each of their elements. */
    @FunctionalInterface
    interface Kernel {
        Column apply(ListColumn arrays, Column results);
    }

    private final FunctionArguments arguments;
    private final List<ExpressionNode> arrays;
    private final @Nullable LambdaFunction lambda;

    /** Whether several parameters stand for the parts of one array's tuples. */
    private final boolean unpacks;

    private ElementLambda(FunctionArguments arguments) {
        this.arguments = arguments;
        arrays = ArrayNodes.arrays(arguments);
        LambdaFunction.Unbound unbound = arguments.lambda();
        List<DataType> types = arrays.stream().map(ArrayNodes::elementType).toList();
        if (unbound == null) {
            unpacks = false;
            lambda = null;
        } else if (types.size() == 1 && unbound.parameterCount() > 1 && types.get(0) instanceof TupleType tuple) {
            unpacks = true;
            lambda = bind(arguments, unbound, tuple.elements());
        } else {
            unpacks = false;
            lambda = bind(arguments, unbound, types);
        }
    }

    static ElementLambda required(FunctionArguments arguments) {
        unbound(arguments);
        return new ElementLambda(arguments);
    }

    static ElementLambda optional(FunctionArguments arguments) {
        if (arguments.lambda() == null && arguments.size() > 1) {
            throw ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT.exception(
                    "Function " + arguments.call().function() + " takes several arrays only after a lambda");
        }
        return new ElementLambda(arguments);
    }

    static LambdaFunction.Unbound unbound(FunctionArguments arguments) {
        LambdaFunction.Unbound unbound = arguments.lambda();
        if (unbound == null) {
            throw ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH.exception(
                    "Function " + arguments.call().function() + " needs a lambda, such as x -> x + 1, as argument 1");
        }
        return unbound;
    }

    /** The elements of {@code []} have the type Nothing. As NULLs they suit any function, and there are none anyway. */
    static LambdaFunction bind(FunctionArguments arguments, LambdaFunction.Unbound unbound, List<DataType> types) {
        if (unbound.parameterCount() != types.size()) {
            throw ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT.exception("The lambda of "
                    + arguments.call().function() + " must have " + types.size() + " parameters, not "
                    + unbound.parameterCount());
        }
        return unbound.bind(types.stream()
                .map(type -> type == NOTHING ? TypeTraits.NULL : type)
                .toList());
    }

    /** Whether a condition holds for an element. It does not where it is NULL. */
    static boolean holds(Column conditions, int element) {
        return !ColumnLoops.isNull(conditions, element)
                && ((LongColumn) ColumnLoops.valuesOf(conditions)).get(element) != 0;
    }

    /** Throws unless the results are conditions, which {@link #holds} can read. */
    ElementLambda asCondition() {
        DataType base = resultType().baseType();
        if (base != UINT8 && base != BOOL && base != NOTHING) {
            throw illegalResult("a condition");
        }
        return this;
    }

    ShardgateException illegalResult(String expected) {
        return ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT.exception(
                (lambda == null ? "An element in " : "The lambda's result in ")
                        + arguments.call().function() + " must be " + expected + ", not " + resultType());
    }

    DataType arrayType() {
        return arrays.get(0).type();
    }

    DataType elementType() {
        return ArrayNodes.elementType(arrays.get(0));
    }

    DataType resultType() {
        boolean isOfNothing =
                elementType() == NOTHING && lambda != null && lambda.type().equals(TypeTraits.NULL);
        return lambda == null || isOfNothing ? elementType() : ArrayNodes.plain(lambda.type());
    }

    /** Builds the arrays of the lambda's results. */
    ExpressionNode results() {
        return lambda == null ? arrays.get(0) : build(new ArrayType(resultType()), ArrayNodes::withElements);
    }

    ExpressionNode build(DataType type, Kernel kernel) {
        if (lambda == null) {
            return arrays.get(0)
                    .transform(type, column -> kernel.apply((ListColumn) column, ((ListColumn) column).child(0)));
        }
        DataType resultType = resultType();
        return lambda.call(type, arrays, (columns, invoker) -> {
            List<Column> elements = ArrayNodes.alignedElements(arguments, columns);
            ListColumn lists = (ListColumn) columns.get(0);
            int[] owners = new int[lists.start(lists.size())];
            for (int row = 0; row < lists.size(); row++) {
                Arrays.fill(owners, lists.start(row), lists.end(row), row);
            }
            return kernel.apply(
                    lists,
                    owners.length == 0
                            ? resultType.newColumn()
                            : invoker.apply(
                                    unpacks ? ((TupleColumn) elements.get(0)).children() : elements,
                                    owners,
                                    element -> element - lists.start(owners[element])));
        });
    }
}
