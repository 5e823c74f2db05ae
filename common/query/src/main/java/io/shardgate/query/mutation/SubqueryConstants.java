package io.shardgate.query.mutation;

import io.shardgate.block.Block;
import io.shardgate.block.BlockSource;
import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.TupleColumn;
import io.shardgate.schema.column.DefaultValueFiller;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Select;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import io.shardgate.type.TupleType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Runs the subqueries of one mutation, each once, and keeps their results as named constants. */
final class SubqueryConstants {
    /** Reading stops here. The mutation's encoded form has a lower limit, which a larger result could never meet. */
    private static final long MAX_BYTES = 16 << 20;

    private final Function<Select, BlockSource> queries;
    private final Predicate<String> isColumn;
    private final List<Field> fields = new ArrayList<>();
    private final List<Column> values = new ArrayList<>();
    private final Map<Select, Block> results = new HashMap<>();
    private long bytes;

    SubqueryConstants(Function<Select, BlockSource> queries, Predicate<String> isColumn) {
        this.queries = queries;
        this.isColumn = isColumn;
    }

    Block block() {
        return new Block(fields, values, 1);
    }

    /** Returns the constant for a subquery that stands for a value. */
    Expression scalar(Select select) {
        Block result = resultOf(selecting(false, new Expression.Subquery(select), null));
        DataType type = result.fields().get(0).type();
        return constant(type, result.rows() == 0 ? DefaultValueFiller.ofType(type, 1) : result.column(0));
    }

    /** Returns {@code function(sought, set)}, where the set is an array of the subquery's distinct rows. */
    Expression membership(String function, Expression sought, Select select) {
        Block rows = resultOf(selecting(true, new Expression.Asterisk(""), new Select.FromSubquery(select, "")));
        List<DataType> types = rows.fields().stream().map(Field::type).toList();
        // IN would take an array of arrays for one candidate, so a lone array is compared inside a tuple.
        boolean isLoneArray = types.size() == 1 && types.get(0) instanceof ArrayType;
        boolean isTuple = types.size() > 1 || isLoneArray;
        Expression set = constant(
                new ArrayType(isTuple ? new TupleType(types) : types.get(0)),
                new ListColumn(
                        List.of(isTuple ? new TupleColumn(rows.columns()) : rows.column(0)),
                        new int[] {0, rows.rows()}));
        return Expression.Call.of(function, isLoneArray ? Expression.Call.of("tuple", sought) : sought, set);
    }

    private Expression constant(DataType type, Column value) {
        String name = "_subquery_" + (fields.size() + 1);
        while (isColumn.test(name)) {
            name += "_";
        }
        fields.add(new Field(name, type));
        values.add(value);
        return Expression.Identifier.of(name);
    }

    private Block resultOf(Select select) {
        return results.computeIfAbsent(select, this::run);
    }

    private Block run(Select select) {
        try (BlockSource result = queries.apply(select)) {
            List<Block> blocks = new ArrayList<>(List.of(Block.empty(result.fields())));
            for (Block block = result.next(); block != null; block = result.next()) {
                bytes += block.byteSize();
                if (bytes > MAX_BYTES) {
                    throw MutationBinder.tooLarge();
                }
                blocks.add(block);
            }
            return Block.concat(blocks);
        }
    }

    private static Select selecting(boolean distinct, Expression item, Select.@Nullable From from) {
        return new Select(
                List.of(),
                distinct,
                List.of(item),
                from,
                null,
                List.of(),
                null,
                List.of(),
                null,
                OptionalLong.empty(),
                0);
    }
}
