package io.shardgate.function.scalar.logic;

import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.cast.CastMode;
import io.shardgate.function.cast.CommonType;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.kernel.ExpressionLimits;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import java.util.List;

/** {@code transform(x, from, to, default)}, which replaces the values of one constant array with those of another. */
final class TransformFunction {
    private TransformFunction() {}

    static ExpressionNode bind(FunctionArguments arguments) {
        ExpressionNode value = arguments.get(0);
        Column keys = constantElements(arguments, 1);
        Column replacements = constantElements(arguments, 2);
        if (keys.size() != replacements.size()) {
            throw arguments.badArguments(
                    "needs two arrays of the same length, not " + keys.size() + " and " + replacements.size());
        }
        ExpressionNode otherwise = arguments.get(arguments.size() == 4 ? 3 : 0);
        DataType type = resultType(arguments, otherwise);

        Column members = value.type().newColumn();
        int[] replacementOf = new int[keys.size()];
        for (int key = 0; key < keys.size(); key++) {
            replacementOf[members.size()] = key;
            ConstantSet.converted(keys.gather(new int[] {key}, 0, 1), elementType(arguments, 1), value.type())
                    .ifPresent(member -> members.appendRange(member, 0, 1));
        }
        ConstantSet set = new ConstantSet(members, value.type());
        Column results =
                CastMode.EXPLICIT.converter(elementType(arguments, 2), type).apply(replacements);
        return ExpressionNode.of(type, List.of(value, otherwise.cast(type)), (columns, rows) -> {
            Column replaced = type.newColumn();
            for (int row = 0; row < rows; row++) {
                int member = set.indexOf(columns.get(0), row);
                int source = member < 0 ? row : replacementOf[member];
                replaced.appendRange(member < 0 ? columns.get(1) : results, source, source + 1);
                ExpressionLimits.checkSize(replaced.byteSize());
            }
            return replaced;
        });
    }

    private static DataType resultType(FunctionArguments arguments, ExpressionNode otherwise) {
        try {
            return CommonType.of(List.of(elementType(arguments, 2).withoutLowCardinality(), otherwise.type()));
        } catch (ShardgateException e) {
            throw arguments.illegalType(2, "an array of values like " + otherwise.type());
        }
    }

    private static DataType elementType(FunctionArguments arguments, int index) {
        return ((ArrayType) arguments.type(index)).element();
    }

    private static Column constantElements(FunctionArguments arguments, int index) {
        ExpressionNode array = arguments.require(index, ArrayType.class::isInstance, "an array");
        if (!array.isConstant()) {
            throw ErrorCode.ILLEGAL_COLUMN.exception("Argument " + (index + 1) + " of transform must be a constant");
        }
        return ((ListColumn) array.value()).child(0);
    }
}
