package io.shardgate.function.scalar.tuple;

import static io.shardgate.type.SimpleType.STRING;
import static io.shardgate.type.SimpleType.UINT64;
import static io.shardgate.type.SimpleType.UINT8;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.ListColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.RowSelection;
import io.shardgate.function.eval.TupleNodes;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.function.kernel.ExpressionLimits;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.JsonType;
import io.shardgate.type.MapType;
import io.shardgate.type.TupleType;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Reads the part of a value that a dotted name such as {@code geo.lat} stands for: an element of a tuple, the
 * {@code keys} or {@code values} of a map, the {@code size0} of either kind of list, the {@code size} of a string, a path of a JSON value, or the {@code null} flag.
 */
public final class Subcolumns {
    static final String FUNCTION = "getSubcolumn";

    private Subcolumns() {}

    /**
     * Rewrites a dotted name that is no column as a read of a subcolumn. Returns nothing if no prefix of the name is a
     * column either.
     *
     * @param columns gives the expression for a name, if that is a column
     */
    public static Optional<Expression> resolve(
            Expression.Identifier name, Function<Expression.Identifier, Optional<Expression>> columns) {
        // The dots inside a quoted name count too, so that `geo.lat` is geo.lat.
        List<String> parts = List.of(name.name().split("\\.", -1));
        ExpressionLimits.checkDepth(parts.size());
        for (int length = parts.size() - 1; length > 0; length--) {
            Optional<Expression> column = columns.apply(new Expression.Identifier(parts.subList(0, length)));
            if (column.isPresent()) {
                String path = String.join(".", parts.subList(length, parts.size()));
                return Optional.of(Expression.Call.of(FUNCTION, column.get(), new Expression.StringLiteral(path)));
            }
        }
        return Optional.empty();
    }

    public static boolean isOfColumn(Expression expression) {
        return expression instanceof Expression.Call call
                && call.function().equals(FUNCTION)
                && call.arguments().size() == 2
                && call.arguments().get(0) instanceof Expression.Identifier
                && call.arguments().get(1) instanceof Expression.StringLiteral;
    }

    static ExpressionNode read(ExpressionNode value, String path) {
        return find(value, path, 0)
                .orElseThrow(() -> ErrorCode.UNKNOWN_IDENTIFIER.exception(
                        value.type() + " has no subcolumn " + SqlPrinter.quoteIdentifier(path)));
    }

    /** @param level how many lists lie around the value, which is the number in the name of its size */
    private static Optional<ExpressionNode> find(ExpressionNode value, String path, int level) {
        DataType type = value.type();
        if (type.baseType() instanceof JsonType) {
            return Optional.of(JsonPaths.read(value, path));
        } else if (type == STRING && path.equals("size")) {
            return Optional.of(value.transform(
                    UINT64, column -> ColumnLoops.longs(UINT64, column.size(), ((BytesColumn) column)::length)));
        } else if (type.isNullable() && path.equals("null")) {
            return Optional.of(value.transform(
                    UINT8, column -> ColumnLoops.flags(column.size(), row -> ColumnLoops.isNull(column, row))));
        } else if (type instanceof TupleType tuple) {
            return inTuple(value, elementNames(tuple), path, level);
        } else if (type instanceof MapType map) {
            TupleType entry = new TupleType(List.of(map.key(), map.value()), List.of("keys", "values"));
            return find(value.cast(new ArrayType(entry)), path, level);
        } else if (type instanceof ArrayType array) {
            return path.equals("size" + level)
                    ? Optional.of(sizes(value))
                    : find(elementsOf(array), path, level + 1).map(part -> withElements(value, part));
        }
        return Optional.empty();
    }

    private static Optional<ExpressionNode> inTuple(ExpressionNode tuple, List<String> names, String path, int level) {
        if (names.contains(path)) {
            return Optional.of(TupleNodes.element(tuple, names.indexOf(path)));
        }
        return IntStream.range(0, names.size())
                .filter(i -> path.startsWith(names.get(i) + "."))
                .mapToObj(i -> find(
                        TupleNodes.element(tuple, i),
                        path.substring(names.get(i).length() + 1),
                        level))
                .flatMap(Optional::stream)
                .findFirst();
    }

    /** Elements without names are called by their positions. */
    public static List<String> elementNames(TupleType tuple) {
        return tuple.isNamed()
                ? tuple.names()
                : IntStream.rangeClosed(1, tuple.elements().size())
                        .mapToObj(Integer::toString)
                        .toList();
    }

    static DataType insideArrays(DataType type) {
        return type instanceof ArrayType array ? insideArrays(array.element()) : type;
    }

    /** Applies the function to the innermost elements of nested arrays, or to the value itself if it is no array. */
    static ExpressionNode mapInsideArrays(ExpressionNode value, UnaryOperator<ExpressionNode> function) {
        return value.type() instanceof ArrayType array
                ? withElements(value, mapInsideArrays(elementsOf(array), function))
                : function.apply(value);
    }

    /** Stands for the elements of an array, in a node that is given to {@link #withElements}. */
    private static ExpressionNode elementsOf(ArrayType array) {
        return ExpressionNode.varying(array.element(), rows -> rows.column(0));
    }

    private static ExpressionNode withElements(ExpressionNode array, ExpressionNode mapped) {
        return ExpressionNode.lazy(new ArrayType(mapped.type()), List.of(array), rows -> {
            ListColumn arrays = (ListColumn) array.evaluate(rows);
            RowSelection elements =
                    new RowSelection(arrays.children(), arrays.child(0).size(), rows.context());
            return ColumnLoops.withChildren(arrays, List.of(mapped.evaluate(elements)));
        });
    }

    private static ExpressionNode sizes(ExpressionNode array) {
        return array.transform(UINT64, column -> {
            ListColumn arrays = (ListColumn) column;
            return ColumnLoops.longs(UINT64, arrays.size(), row -> arrays.end(row) - arrays.start(row));
        });
    }
}
