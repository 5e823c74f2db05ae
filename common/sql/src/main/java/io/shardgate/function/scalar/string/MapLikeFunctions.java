package io.shardgate.function.scalar.string;

import static io.shardgate.type.SimpleType.BOOL;
import static io.shardgate.type.SimpleType.UINT8;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.ListColumn;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.scalar.array.ArrayAndMapFunctions;
import io.shardgate.function.scalar.array.ArrayNodes;
import io.shardgate.text.codec.TextCodecs;
import java.util.List;

/** The functions that match the keys or the values of a map against a LIKE pattern. */
public final class MapLikeFunctions {
    private MapLikeFunctions() {}

    public static void register(FunctionRegistry registry) {
        define(registry, "Key", 0);
        define(registry, "Value", 1);
    }

    private static void define(FunctionRegistry registry, String name, int side) {
        registry.strict("mapExtract" + name + "Like", 2, 2, arguments -> matching(arguments, side));
        registry.strict(
                "mapContains" + name + "Like",
                2,
                2,
                arguments -> ArrayAndMapFunctions.length(matching(arguments, side))
                        .cast(BOOL)
                        .reinterpretAs(UINT8));
    }

    private static ExpressionNode matching(FunctionArguments arguments, int side) {
        ExpressionNode map = ArrayNodes.plain(ArrayNodes.map(arguments, 0));
        if (!TextCodecs.isString(map.type().children().get(side))) {
            throw arguments.illegalType(0, "a map with strings as its " + (side == 0 ? "keys" : "values"));
        }
        return ExpressionNode.of(map.type(), List.of(map, arguments.string(1)), (columns, rows) -> {
            ListColumn maps = (ListColumn) columns.get(0);
            return ArrayNodes.pick(maps, (row, into) -> {
                for (int at = maps.start(row); at < maps.end(row); at++) {
                    if (LikeMatcher.matches((BytesColumn) maps.child(side), at, (BytesColumn) columns.get(1), row)) {
                        into.add(at);
                    }
                }
            });
        });
    }
}
