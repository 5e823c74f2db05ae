package io.shardgate.schema.column;

import io.shardgate.error.ErrorCode;
import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Aliased;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Expression.Cast;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.sql.ast.Expression.Lambda;
import io.shardgate.sql.ast.Expression.StringLiteral;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Resolves what one table's expressions say about its other columns: it infers types and inlines ALIAS columns. */
public final class ColumnExpressions {
    /** How many columns without a type or a stored value may be defined in terms of each other, in a chain. */
    private static final int MAX_CHAIN = 64;

    private final Map<String, ColumnDefinition> columns = new LinkedHashMap<>();
    private final Map<String, Expression> inlined = new HashMap<>();
    private final Set<String> resolving = new LinkedHashSet<>();
    private final Predicate<ColumnDefinition> isInlined;

    /** @param isInlined selects the columns that {@link #inline} replaces with their expressions */
    ColumnExpressions(List<ColumnDefinition> definitions, Predicate<ColumnDefinition> isInlined) {
        this.isInlined = isInlined;
        definitions.forEach(column -> columns.putIfAbsent(column.name(), column));
    }

    /** Gives each column that was declared without a type the type of its expression. */
    public static List<ColumnDefinition> withInferredTypes(List<ColumnDefinition> definitions) {
        ColumnExpressions expressions = new ColumnExpressions(definitions, column -> false);
        return definitions.stream().map(expressions::typed).toList();
    }

    /** Replaces each mention of an inlined column with its expression, cast to its type. */
    Expression inline(Expression expression) {
        Expression result = replaceColumns(expression, column -> isInlined.test(column) ? valueOf(column) : null);
        // A chain of columns that each use the previous one twice would double the size at every step.
        return result.equals(expression) ? expression : SqlParser.withinLimits(result);
    }

    /** The names in the expression that are neither a column nor a path into one. */
    List<String> unknownNames(Expression expression) {
        List<String> unknown = new ArrayList<>();
        replaceNames(expression, name -> {
            if (partsThatNameColumn(name) == 0) {
                unknown.add(name.name());
            }
            return name;
        });
        return unknown;
    }

    private Expression valueOf(ColumnDefinition column) {
        Expression value = inlined.get(column.name());
        if (value == null) {
            value = new Cast(resolve(column, () -> inline(column.expressionOrDefault())), column.type());
            inlined.put(column.name(), value);
        }
        return value;
    }

    private ColumnDefinition typed(ColumnDefinition column) {
        if (!column.type().equals(ColumnDefinition.UNTYPED)) {
            return column;
        }
        Expression expression = column.expressionOrDefault();
        Set<Field> inputs = new LinkedHashSet<>();
        resolve(
                column,
                () -> replaceColumns(expression, input -> {
                    inputs.add(typed(input).field());
                    return null;
                }));
        Stream.of(VirtualColumn.values()).map(VirtualColumn::field).forEach(inputs::add);
        DataType type =
                CompiledExpression.compile(expression, List.copyOf(inputs)).type();
        ColumnDefinition typed = column.withField(new Field(column.name(), type));
        columns.put(column.name(), typed);
        return typed;
    }

    private Expression resolve(ColumnDefinition column, Supplier<Expression> step) {
        if (!resolving.add(column.name())) {
            throw ErrorCode.CYCLIC_ALIASES.exception("The expressions of " + resolving + " depend on each other");
        }
        if (resolving.size() > MAX_CHAIN) {
            throw ErrorCode.TOO_DEEP_AST.exception(
                    "Column " + resolving.iterator().next() + " is defined through more than " + MAX_CHAIN
                            + " other columns that are not stored or have no type");
        }
        Expression result = step.get();
        resolving.remove(column.name());
        return result;
    }

    /** Replaces the columns for which {@code values} gives an expression. A path into one becomes a call. */
    private Expression replaceColumns(Expression expression, Function<ColumnDefinition, @Nullable Expression> values) {
        return replaceNames(expression, name -> {
            List<String> parts = name.parts();
            int length = partsThatNameColumn(name);
            ColumnDefinition column = columns.get(String.join(".", parts.subList(0, length)));
            Expression value = column == null ? null : values.apply(column);
            if (value == null) {
                return name;
            }
            for (String element : parts.subList(length, parts.size())) {
                value = Call.of("tupleElement", value, new StringLiteral(element));
            }
            return value;
        });
    }

    /** How many of the name's first parts are the name of a column, or 0. The longest such name counts. */
    private int partsThatNameColumn(Identifier name) {
        int length = name.parts().size();
        while (length > 0 && !columns.containsKey(String.join(".", name.parts().subList(0, length)))) {
            length--;
        }
        return length;
    }

    private static Expression replaceNames(Expression expression, Function<Identifier, Expression> replacement) {
        if (expression instanceof Identifier name) {
            return replacement.apply(name);
        }
        if (expression instanceof Call call) {
            return new Call(
                    call.function(),
                    call.arguments().stream()
                            .map(argument -> replaceNames(argument, replacement))
                            .toList());
        }
        if (expression instanceof Lambda lambda) {
            return new Lambda(lambda.parameters(), replaceNames(lambda.body(), replacement));
        }
        if (expression instanceof Cast cast) {
            return new Cast(replaceNames(cast.value(), replacement), cast.type());
        }
        return expression instanceof Aliased aliased
                ? new Aliased(replaceNames(aliased.value(), replacement), aliased.alias())
                : expression;
    }
}
