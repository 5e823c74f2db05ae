package io.shardgate.function.scalar.tuple;

import static io.shardgate.type.SimpleType.STRING;

import io.shardgate.error.ErrorCode;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.eval.TupleNodes;
import io.shardgate.type.JsonType;
import io.shardgate.type.TupleType;

/** {@code tuple}, {@code tupleElement} and {@code getSubcolumn}. */
public final class TupleFunctions {
    private TupleFunctions() {}

    public static void register(FunctionRegistry registry) {
        registry.raw("tuple", 0, FunctionRegistry.ANY, arguments -> TupleNodes.of(arguments.all()));
        registry.raw("tupleElement", 2, 3, TupleFunctions::tupleElement);
        registry.raw(
                Subcolumns.FUNCTION, 2, 2, arguments -> Subcolumns.read(arguments.get(0), arguments.constantString(1)));
    }

    /** The element of an array of tuples is the array of their elements. */
    private static ExpressionNode tupleElement(FunctionArguments arguments) {
        if (arguments.type(0).baseType() instanceof JsonType) {
            return Subcolumns.read(arguments.get(0), arguments.constantString(1));
        }
        if (!(Subcolumns.insideArrays(arguments.type(0)) instanceof TupleType tuple)) {
            throw arguments.illegalType(0, "a tuple or an array of tuples");
        }
        boolean byName = arguments.type(1) == STRING;
        int index = byName
                ? Subcolumns.elementNames(tuple).indexOf(arguments.constantString(1))
                : indexAt(arguments.constantInt(1, 0), tuple.elements().size());
        if (index >= 0 && index < tuple.elements().size()) {
            return Subcolumns.mapInsideArrays(arguments.get(0), tuples -> TupleNodes.element(tuples, index));
        }
        if (arguments.size() == 3) {
            return arguments.get(2);
        }
        throw byName
                ? ErrorCode.BAD_ARGUMENTS.exception(tuple + " has no element named " + arguments.constantString(1))
                : ErrorCode.ARGUMENT_OUT_OF_BOUND.exception(tuple + " has no element " + arguments.constantInt(1, 0));
    }

    /** A position counts from 1, or from the end if it is negative. */
    private static int indexAt(int position, int size) {
        return position < 0 ? size + position : position - 1;
    }
}
