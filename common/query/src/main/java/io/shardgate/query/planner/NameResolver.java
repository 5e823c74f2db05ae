package io.shardgate.query.planner;

import static java.util.stream.Collectors.joining;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.function.scalar.tuple.Subcolumns;
import io.shardgate.query.aggregate.AggregateCall;
import io.shardgate.query.aggregate.AggregateRewrites;
import io.shardgate.query.context.QueryContext;
import io.shardgate.query.expression.ExpressionTrees;
import io.shardgate.query.expression.NamedExpression;
import io.shardgate.query.expression.ResultColumnNames;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Aliased;
import io.shardgate.sql.ast.Expression.Asterisk;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.sql.ast.Expression.Lambda;
import io.shardgate.sql.ast.Expression.LambdaParameter;
import io.shardgate.sql.ast.Expression.StringLiteral;
import io.shardgate.sql.ast.RowNumber;
import io.shardgate.type.TupleType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Resolves the identifiers, aliases and asterisks in a query's expressions, so that they refer only to the fields of
 * its {@link FromScope}. As in ClickHouse, an alias may be used anywhere in the query and hides a column of the same
 * name, except inside its own definition.
 */
final class NameResolver {
    /** The key of the error detail that holds the name which was not found. */
    static final String COLUMN = "column";

    private static final int MAX_NODES = 500_000;
    private static final int MAX_DEPTH = 256;

    private final FromScope source;
    private final ContextFunctions contextFunctions;
    private final Map<String, Expression> aliases = new HashMap<>();
    private final Set<String> expanding = new HashSet<>();

    /** The columns that {@code * REPLACE} names. Each is an alias, except inside any of their replacements. */
    private final Set<String> replaced = new HashSet<>();

    private final List<String> lambdaParameters = new ArrayList<>();

    /** How many of {@link #lambdaParameters} belong to lambdas around the alias that is being written out. */
    private int parametersAroundAlias;

    private int nodes;
    private int depth;

    /**
     * @param clauses all the query's expressions, in which aliases may be defined
     * @param inherited the WITH items of the queries around this one
     */
    NameResolver(FromScope source, QueryContext context, List<Expression> clauses, List<Aliased> inherited) {
        this.source = source;
        contextFunctions = new ContextFunctions(context);
        ExpressionTrees.nodes(clauses).filter(Aliased.class::isInstance).forEach(node -> define((Aliased) node));
        for (Expression clause : clauses) {
            if (clause instanceof Asterisk asterisk) {
                asterisk.replace().forEach(item -> replaced.add(item.alias()));
            }
        }
        for (Aliased outer : inherited) {
            if (source.find(Identifier.of(outer.alias())).isEmpty()) {
                aliases.putIfAbsent(outer.alias(), outer.value());
            }
        }
    }

    private void define(Aliased aliased) {
        Expression earlier = aliases.putIfAbsent(aliased.alias(), aliased.value());
        if (earlier != null && !earlier.equals(aliased.value())) {
            throw ErrorCode.MULTIPLE_EXPRESSIONS_FOR_ALIAS.exception(
                    "The alias " + aliased.alias() + " is given to two different expressions");
        }
    }

    /** Returns the result columns of one item of the SELECT list. Only an asterisk and untuple give several. */
    List<NamedExpression> outputs(Expression item) {
        if (item instanceof Asterisk asterisk) {
            return expand(asterisk).stream()
                    .map(entry -> new NamedExpression(
                            source.label(entry),
                            asterisk.replacementOf(entry.name())
                                    .map(this::resolve)
                                    .orElseGet(() -> counted(entry))))
                    .toList();
        }
        Expression unaliased = item instanceof Aliased aliased ? aliased.value() : item;
        if (unaliased instanceof Call call
                && call.function().equals("untuple")
                && call.arguments().size() == 1) {
            return untupled(call.arguments().get(0), item);
        }
        Expression value = resolve(item);
        return List.of(new NamedExpression(ResultColumnNames.of(labelled(item)), value));
    }

    private List<NamedExpression> untupled(Expression written, Expression item) {
        Expression tuple = resolve(written);
        AggregateCall.refuseIn(List.of(tuple), "untuple");
        if (!(source.typeOf(tuple) instanceof TupleType type)) {
            throw ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT.exception("untuple takes a tuple, not " + source.typeOf(tuple));
        }
        List<NamedExpression> elements = new ArrayList<>();
        for (String element : Subcolumns.elementNames(type)) {
            StringLiteral name = new StringLiteral(element);
            String label = item instanceof Aliased aliased
                    ? aliased.alias() + "." + element
                    : ResultColumnNames.of(Call.of("tupleElement", labelled(written), name));
            elements.add(new NamedExpression(label, Call.of("tupleElement", resolve(written), name)));
        }
        return elements;
    }

    Expression resolve(Expression expression) {
        count();
        if (++depth > MAX_DEPTH) {
            throw ErrorCode.TOO_DEEP_AST.exception(
                    "With its aliases written out, the query nests deeper than " + MAX_DEPTH);
        }
        Expression resolved = resolveNode(expression);
        depth--;
        return resolved;
    }

    private void count() {
        if (++nodes > MAX_NODES) {
            throw ErrorCode.TOO_BIG_AST.exception(
                    "With its aliases written out, the query has more than " + MAX_NODES + " terms");
        }
    }

    private Expression counted(FromScope.VisibleColumn entry) {
        count();
        return entry.value();
    }

    private Expression resolveNode(Expression expression) {
        if (expression instanceof Identifier identifier) {
            return resolveName(identifier);
        }
        if (expression instanceof Aliased aliased) {
            return resolveAlias(aliased.alias(), aliased.value());
        }
        if (expression instanceof Lambda lambda) {
            int outer = lambdaParameters.size();
            lambdaParameters.addAll(lambda.parameters());
            Expression body = resolve(lambda.body());
            lambdaParameters.subList(outer, lambdaParameters.size()).clear();
            return new Lambda(lambda.parameters(), body);
        }
        return expression instanceof Call call
                ? resolveCall(call)
                : ExpressionTrees.mapChildren(expression, this::resolve);
    }

    private Expression resolveCall(Call call) {
        List<Expression> arguments = new ArrayList<>();
        for (Expression argument : call.arguments()) {
            if (argument instanceof Asterisk asterisk) {
                expand(asterisk).forEach(entry -> arguments.add(counted(entry)));
            } else {
                arguments.add(resolve(argument));
            }
        }
        Call resolved = new Call(CompiledExpression.canonicalFunctionName(call.function()), arguments);
        Optional<Expression> aggregate = AggregateRewrites.of(resolved);
        if (aggregate.isEmpty()) {
            Expression bound = contextFunctions.bind(resolved);
            if (bound instanceof Call scalar && !ExpressionTrees.isArrayJoin(scalar) && !RowNumber.isCall(scalar)) {
                CompiledExpression.checkFunction(scalar);
            }
            return bound;
        }
        // Nested aggregates are refused this early because a rewrite repeats its arguments, which would double the
        // expression at each level.
        AggregateCall.refuseIn(arguments, "another aggregate function");
        return aggregate.get();
    }

    /** Replaces the expression's identifiers with the labels that their columns have in a result. */
    private Expression labelled(Expression expression) {
        if (expression instanceof Identifier identifier && !aliases.containsKey(identifier.name())) {
            return source.find(identifier)
                    .map(source::label)
                    .map(Identifier::of)
                    .orElse(identifier);
        }
        if (expression instanceof Asterisk asterisk) {
            return Identifier.of(expand(asterisk).stream().map(source::label).collect(joining(", ")));
        }
        return ExpressionTrees.mapChildren(expression, this::labelled);
    }

    private Expression resolveName(Identifier identifier) {
        return find(identifier)
                .or(() -> contextFunctions.bare(identifier.name()))
                .or(() -> Subcolumns.resolve(identifier, this::find))
                .orElseThrow(() -> unknown(identifier.name()));
    }

    private Optional<Expression> find(Identifier identifier) {
        String name = identifier.name();
        // As in ClickHouse, the expression of an alias sees the parameters of the lambda in which the alias is used.
        if (lambdaParameters.subList(0, parametersAroundAlias).contains(name)) {
            return Optional.of(new LambdaParameter(name));
        }
        Expression aliased = identifier.parts().size() == 1 ? aliases.get(name) : null;
        boolean isInReplacement = replaced.contains(name) && !Collections.disjoint(replaced, expanding);
        if (aliased != null && !expanding.contains(name) && !isInReplacement) {
            return Optional.of(resolveAlias(name, aliased));
        }
        return source.find(identifier).map(FromScope.VisibleColumn::value);
    }

    private Expression resolveAlias(String alias, Expression value) {
        boolean outermost = expanding.add(alias);
        int before = parametersAroundAlias;
        parametersAroundAlias = lambdaParameters.size();
        Expression resolved = resolve(value);
        parametersAroundAlias = before;
        if (outermost) {
            expanding.remove(alias);
        }
        return resolved;
    }

    private List<FromScope.VisibleColumn> expand(Asterisk asterisk) {
        String table = asterisk.qualifier();
        List<FromScope.VisibleColumn> entries = source.entries().stream()
                .filter(entry -> table.isEmpty()
                        ? entry.inAsterisk()
                        : entry.inOwnAsterisk() && entry.qualifiers().contains(table))
                .toList();
        if (entries.isEmpty()) {
            throw ErrorCode.UNKNOWN_IDENTIFIER.exception("The query reads no table called " + table);
        }
        return entries.stream()
                .filter(entry -> !asterisk.except().contains(entry.name()))
                .toList();
    }

    private ShardgateException unknown(String name) {
        if (expanding.contains(name) && expanding.size() > 1) {
            return ErrorCode.CYCLIC_ALIASES.exception("The alias " + name + " is defined through itself");
        }
        String known = source.entries().stream()
                .map(source::label)
                .distinct()
                .limit(30)
                .collect(joining(", "));
        return ErrorCode.UNKNOWN_IDENTIFIER
                .exception("Unknown column " + name + "; there are " + known)
                .withDetail(COLUMN, name);
    }
}
