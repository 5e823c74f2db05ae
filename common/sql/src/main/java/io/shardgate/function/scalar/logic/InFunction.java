package io.shardgate.function.scalar.logic;

import static io.shardgate.type.SimpleType.NOTHING;
import static io.shardgate.type.SimpleType.UINT8;

import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.TupleColumn;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.eval.NullPropagation;
import io.shardgate.function.eval.NumberLiterals;
import io.shardgate.function.eval.TupleNodes;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.TupleType;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The IN operator with a list. Its first argument is the value, and the others are the list's elements.
 */
final class InFunction {
    private InFunction() {}

    static ExpressionNode bind(FunctionArguments arguments) {
        ExpressionNode value = arguments.get(0);
        List<ExpressionNode> elements = elements(value.type(), arguments.all().subList(1, arguments.size()));
        if (elements.stream().allMatch(ExpressionNode::isConstant)) {
            return NullPropagation.bind(List.of(value), present -> inConstants(present.get(0), elements));
        }
        ExpressionNode found = ConditionalFunctions.any(elements.stream()
                .map(element -> ComparisonFunctions.equal(value, element))
                .toList());
        return value.type() instanceof TupleType
                ? ConditionalFunctions.coalesce(List.of(found, ExpressionNode.constant(UINT8, 0)))
                : found;
    }

    /**
     * A list and a tuple are written alike. As in ClickHouse, the depth of the tuples tells them apart: the right side of
     * {@code (a, b) IN (1, 2)} is one element, and the tuple {@code t} in {@code a IN t} is the whole list.
     */
    private static List<ExpressionNode> elements(DataType type, List<ExpressionNode> written) {
        if (written.isEmpty()) {
            return written;
        }
        ExpressionNode first = written.get(0);
        if (written.size() == 1 && first.type() instanceof TupleType list && depth(list) > depth(type)) {
            return IntStream.range(0, list.elements().size())
                    .mapToObj(i -> TupleNodes.element(first, i))
                    .toList();
        }
        boolean isOneTuple = type instanceof TupleType tuple
                && tuple.elements().size() == written.size()
                && written.stream()
                        .map(ExpressionNode::type)
                        .filter(other -> other.baseType() != NOTHING)
                        .limit(1)
                        .allMatch(other -> depth(other) < depth(type));
        return isOneTuple ? List.of(TupleNodes.of(written)) : written;
    }

    private static int depth(DataType type) {
        if (type instanceof ArrayType array) {
            return depth(array.element());
        }
        return type instanceof TupleType tuple ? 1 + depth(tuple.elements().get(0)) : 0;
    }

    private static ExpressionNode inConstants(ExpressionNode value, List<ExpressionNode> elements) {
        DataType type = value.type();
        Column members = type.newColumn();
        for (ExpressionNode written : elements) {
            ExpressionNode element = NumberLiterals.beside(type, written);
            if (element.type() instanceof ArrayType array && !(type instanceof ArrayType)) {
                addAll(((ListColumn) element.value()).child(0), array.element(), members, type);
            } else {
                addAll(element.value(), element.type(), members, type);
            }
        }
        ConstantSet set = new ConstantSet(members, type);
        return value.transform(UINT8, column -> ColumnLoops.flags(column.size(), row -> set.indexOf(column, row) >= 0));
    }

    /** Converts the candidates to the value's type and appends them, except those that equal no value. */
    private static void addAll(Column candidates, DataType from, Column members, DataType to) {
        for (int row = 0; row < candidates.size(); row++) {
            if (!holdsNull(candidates, row)) {
                ConstantSet.converted(candidates.gather(new int[] {row}, 0, 1), from, to)
                        .ifPresent(member -> members.appendRange(member, 0, 1));
            }
        }
    }

    /** Whether the value is NULL, or a tuple with a NULL among its own elements. */
    private static boolean holdsNull(Column column, int row) {
        return column instanceof TupleColumn tuples
                ? tuples.children().stream().anyMatch(child -> ColumnLoops.isNull(child, row))
                : ColumnLoops.isNull(column, row);
    }
}
