package io.shardgate.sql.parser;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.shardgate.settings.SelectSettings;
import io.shardgate.settings.StatementSettings;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Aliased;
import io.shardgate.sql.ast.Expression.Asterisk;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.sql.ast.Expression.NumberLiteral;
import io.shardgate.sql.ast.Expression.StringLiteral;
import io.shardgate.sql.ast.Expression.Subquery;
import io.shardgate.sql.ast.Select;
import io.shardgate.sql.ast.Select.From;
import io.shardgate.sql.ast.Select.FromArrayJoin;
import io.shardgate.sql.ast.Select.FromFunction;
import io.shardgate.sql.ast.Select.FromJoin;
import io.shardgate.sql.ast.Select.FromSubquery;
import io.shardgate.sql.ast.Select.FromTable;
import io.shardgate.sql.ast.Select.FromUnion;
import io.shardgate.sql.ast.Select.JoinKind;
import io.shardgate.sql.ast.Select.LimitBy;
import io.shardgate.sql.ast.Select.Order;
import io.shardgate.sql.ast.TableName;
import io.shardgate.sql.grammar.ClickHouseLexer;
import io.shardgate.sql.grammar.ClickHouseParser.AliasContext;
import io.shardgate.sql.grammar.ClickHouseParser.ArrayContext;
import io.shardgate.sql.grammar.ClickHouseParser.CreateOrdinaryViewContext;
import io.shardgate.sql.grammar.ClickHouseParser.CreateViewContext;
import io.shardgate.sql.grammar.ClickHouseParser.GuardedViewContext;
import io.shardgate.sql.grammar.ClickHouseParser.ItemContext;
import io.shardgate.sql.grammar.ClickHouseParser.JoinContext;
import io.shardgate.sql.grammar.ClickHouseParser.OperandContext;
import io.shardgate.sql.grammar.ClickHouseParser.OrderContext;
import io.shardgate.sql.grammar.ClickHouseParser.ParenthesizedContext;
import io.shardgate.sql.grammar.ClickHouseParser.QueryContext;
import io.shardgate.sql.grammar.ClickHouseParser.QueryTermContext;
import io.shardgate.sql.grammar.ClickHouseParser.RowCountContext;
import io.shardgate.sql.grammar.ClickHouseParser.SelectContext;
import io.shardgate.sql.grammar.ClickHouseParser.SelectItemContext;
import io.shardgate.sql.grammar.ClickHouseParser.SettingsContext;
import io.shardgate.sql.grammar.ClickHouseParser.SourceContext;
import io.shardgate.sql.grammar.ClickHouseParser.StatementContext;
import io.shardgate.sql.grammar.ClickHouseParser.SubqueryContext;
import io.shardgate.sql.grammar.ClickHouseParser.UnionContext;
import io.shardgate.sql.grammar.ClickHouseParser.ValueContext;
import io.shardgate.sql.grammar.ClickHouseParser.WithItemContext;
import java.math.BigInteger;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.jspecify.annotations.Nullable;

/** Turns the parse tree of a query into a {@link Select}. A subquery that WITH names is inlined wherever it is read. */
final class SelectBuilder {
    private final ExpressionBuilder expressions;
    private final TerminalReader terminals;

    /** Holds a scope for each query that is being built, the innermost first. */
    private final Deque<Scope> scopes = new ArrayDeque<>();

    /** The names that one query's WITH clause has defined. */
    private record Scope(Map<String, Select> subqueries, Set<String> values) {}

    SelectBuilder(ExpressionBuilder expressions, TerminalReader terminals) {
        this.expressions = expressions;
        this.terminals = terminals;
    }

    Select query(QueryContext query) {
        if (!(query.getParent() instanceof StatementContext)) {
            checkSettingsIn(query.getParent());
        }
        return union(query.queryTerm(), query.union());
    }

    Select subquery(SubqueryContext subquery) {
        checkSettingsIn(subquery);
        return union(subquery.select(), subquery.union());
    }

    private void checkSettingsIn(ParserRuleContext parentheses) {
        List<SettingsContext> clauses = parentheses.getRuleContexts(SettingsContext.class);
        if (!clauses.isEmpty()) {
            SelectSettings.checkNested(expressions.terminals().settings(clauses), isInView(parentheses));
        }
    }

    private static boolean isInView(ParserRuleContext rule) {
        return Stream.iterate(rule, Objects::nonNull, ParserRuleContext::getParent)
                .anyMatch(outer -> outer instanceof CreateViewContext || outer instanceof CreateOrdinaryViewContext);
    }

    /** Builds the right side of IN, which becomes a subquery or a tuple of values. */
    Expression inSet(OperandContext operand) {
        if (operand instanceof ParenthesizedContext group) {
            List<Expression> items = expressions.items(group);
            return items.size() == 1 && items.get(0) instanceof Subquery only ? only : new Call("tuple", items);
        }
        if (operand instanceof ArrayContext array) {
            return new Call("tuple", expressions.items(array.item()));
        }
        Expression set = expressions.visit(operand);
        if (set instanceof Identifier table) {
            return namedSet(table);
        }
        boolean many = set instanceof Subquery
                || (set instanceof Call call && call.function().equals("tuple"));
        return many ? set : Call.of("tuple", set);
    }

    /** Resolves the name in {@code x IN name}: it is a value that WITH has defined, or else a table. */
    private Expression namedSet(Identifier name) {
        if (scopes.stream().anyMatch(scope -> scope.values().contains(name.name()))) {
            return Call.of("tuple", name);
        }
        List<String> parts = name.parts();
        String database = String.join(".", parts.subList(0, parts.size() - 1));
        return new Subquery(selectAllFrom(
                table(new TableName(database, parts.get(parts.size() - 1)), "", false), false));
    }

    Expression exists(SubqueryContext subquery) {
        Expression one = new NumberLiteral("1");
        return Call.of(
                "in",
                one,
                new Subquery(plain(false, one, new FromSubquery(subquery(subquery), ""), OptionalLong.of(1))));
    }

    private static Select selectAllFrom(From from, boolean distinct) {
        return plain(distinct, new Asterisk(""), from, OptionalLong.empty());
    }

    private static Select plain(boolean distinct, Expression item, From from, OptionalLong limit) {
        return new Select(List.of(), distinct, List.of(item), from, null, List.of(), null, List.of(), null, limit, 0);
    }

    /** A UNION DISTINCT removes the duplicates of all the queries before it. */
    private Select union(ParserRuleContext first, List<UnionContext> others) {
        scopes.push(new Scope(new HashMap<>(), new HashSet<>()));
        List<Select> selects = new ArrayList<>(List.of(term(first)));
        int distinct = 0;
        for (UnionContext other : others) {
            selects.add(inheriting(selects.get(0).with(), term(other.queryTerm())));
            distinct = other.DISTINCT() != null ? selects.size() : distinct;
        }
        scopes.pop();
        if (distinct > 0) {
            Select merged = selectAllFrom(new FromUnion(List.copyOf(selects.subList(0, distinct)), ""), true);
            selects.subList(0, distinct).clear();
            selects.add(0, merged);
        }
        return selects.size() == 1 ? selects.get(0) : selectAllFrom(new FromUnion(List.copyOf(selects), ""), false);
    }

    /** The values that WITH names in a union's first query are known in the others, unless they define their own. */
    private static Select inheriting(List<Aliased> first, Select select) {
        Set<String> own = select.with().stream().map(Aliased::alias).collect(toSet());
        return select.withDefinitions(Stream.concat(
                        first.stream().filter(item -> !own.contains(item.alias())), select.with().stream())
                .toList());
    }

    private Select term(ParserRuleContext term) {
        SelectContext select = term instanceof QueryTermContext outer ? outer.select() : (SelectContext) term;
        return select != null ? select(select) : query(((QueryTermContext) term).query());
    }

    Select select(SelectContext select) {
        List<Aliased> with = with(select.withItem());
        if (select.offset != null && select.laterOffset != null) {
            throw FailFastParser.syntaxError(select.OFFSET().getSymbol(), "LIMIT has already given an offset");
        }
        RowCountContext offset = select.offset != null ? select.offset : select.laterOffset;
        List<Expression> filters = expressions.items(select.filters);
        return new Select(
                with,
                select.DISTINCT() != null && select.ON() == null,
                select.selectItem().stream().map(this::item).toList(),
                select.source() == null ? null : joined(source(select.source()), select.join()),
                filters.isEmpty() ? null : filters.size() == 1 ? filters.get(0) : new Call("and", filters),
                select.groups.stream().map(this::key).toList(),
                select.having == null ? null : expressions.item(select.having),
                select.order().stream().map(this::order).toList(),
                limitBy(select),
                select.limit == null ? OptionalLong.empty() : OptionalLong.of(count(select.limit)),
                offset == null ? 0 : count(offset));
    }

    private List<Aliased> with(List<WithItemContext> items) {
        List<Aliased> with = new ArrayList<>();
        for (WithItemContext item : items) {
            if (item.query() != null) {
                scopes.element().subqueries().put(terminals.name(item.name()), query(item.query()));
            } else {
                with.add(new Aliased(expressions.visit(item.expression()), terminals.name(item.anyName())));
                scopes.element().values().add(terminals.name(item.anyName()));
            }
        }
        return List.copyOf(with);
    }

    private Expression item(SelectItemContext item) {
        if (item.expression() == null) {
            return new Asterisk(
                    item.name().stream().map(terminals::name).collect(joining(".")),
                    item.leftOut() == null
                            ? List.of()
                            : terminals.columnNames(item.leftOut().columnName()),
                    item.replacement().stream()
                            .map(each -> new Aliased(
                                    expressions.visit(each.expression()),
                                    terminals
                                            .columnNames(List.of(each.columnName()))
                                            .get(0)))
                            .toList());
        }
        Expression value = expressions.visit(item.expression());
        return item.alias() == null ? value : new Aliased(value, alias(item.alias()));
    }

    private Order order(OrderContext order) {
        return new Order(key(order.item()), order.DESC() != null, order.FIRST() != null);
    }

    private @Nullable LimitBy limitBy(SelectContext select) {
        if (select.ON() != null && select.perKey != null) {
            throw UnsupportedSyntax.error("DISTINCT ON together with LIMIT BY", "Put one of them in a subquery");
        }
        return select.limitKeys.isEmpty()
                ? null
                : new LimitBy(select.perKey == null ? 1 : count(select.perKey), expressions.items(select.limitKeys));
    }

    private Expression key(ItemContext key) {
        if (key.getStart() == key.getStop() && key.getStart().getType() == ClickHouseLexer.ALL) {
            return new Asterisk("");
        }
        Expression value = expressions.item(key);
        if (value instanceof Call call && call.function().matches("(?i)rollup|cube")) {
            throw UnsupportedSyntax.error(call.function().toUpperCase(Locale.ROOT), UnsupportedSyntax.GROUPINGS);
        }
        return value;
    }

    private long count(RowCountContext count) {
        ValueContext value = count.value();
        String text = terminals.text(value);
        if (!text.matches("\\d{1,20}")) {
            throw FailFastParser.syntaxError(
                    value.getStart(), "LIMIT and OFFSET take a whole number that is not negative");
        }
        // Clients write "no limit" as the largest UInt64. No table has more rows than the largest long.
        return new BigInteger(text).min(BigInteger.valueOf(Long.MAX_VALUE)).longValue();
    }

    private From joined(From first, List<JoinContext> joins) {
        From from = first;
        for (JoinContext join : joins) {
            Expression on = join.on == null ? null : expressions.item(join.on);
            from = join.ARRAY() != null
                    ? new FromArrayJoin(from, expressions.items(join.arrays), join.LEFT() != null)
                    : new FromJoin(
                            kind(join),
                            from,
                            source(join.source()),
                            on,
                            terminals.columnNames(join.columnName()),
                            usesNulls(join));
        }
        return from;
    }

    /** Returns the {@code join_use_nulls} of the innermost subquery that sets it. */
    private Optional<Boolean> usesNulls(JoinContext join) {
        if (isInView(join)) {
            return Optional.empty();
        }
        return Stream.<ParserRuleContext>iterate(
                        join, rule -> rule != null && !(rule instanceof StatementContext), ParserRuleContext::getParent)
                .map(rule -> StatementSettings.DEFAULTS.with(
                        terminals.settings(rule.getRuleContexts(SettingsContext.class))))
                .filter(settings -> settings.isExplicit(SelectSettings.JOIN_USE_NULLS))
                .map(settings -> settings.get(SelectSettings.JOIN_USE_NULLS))
                .findFirst();
    }

    private static JoinKind kind(JoinContext join) {
        if (join.side != null) {
            return JoinKind.valueOf(join.side.getText().toUpperCase(Locale.ROOT));
        }
        return join.ON() == null && join.USING() == null ? JoinKind.CROSS : JoinKind.INNER;
    }

    private From source(SourceContext source) {
        String alias = source.alias() == null ? "" : alias(source.alias());
        if (source.table() != null) {
            return table(terminals.table(source.table()), alias, source.FINAL() != null);
        }
        if (source.FINAL() != null) {
            throw FailFastParser.syntaxError(source.FINAL().getSymbol(), "FINAL follows only a table");
        }
        if (source.call() != null) {
            return new FromFunction(expressions.call(source.call()), alias);
        }
        if (source.guardedView() != null) {
            return new FromFunction(viewIfPermitted(source.guardedView()), alias);
        }
        Select select = query(source.query());
        return !source.query().union().isEmpty() && !select.distinct() && select.from() instanceof FromUnion union
                ? new FromUnion(union.selects(), alias)
                : new FromSubquery(select, alias);
    }

    private Call viewIfPermitted(GuardedViewContext view) {
        if (!view.WORD().getText().equals(FromFunction.VIEW_IF_PERMITTED)) {
            throw FailFastParser.syntaxError(view.ELSE().getSymbol(), "only viewIfPermitted takes ELSE");
        }
        return Call.of(
                FromFunction.VIEW_IF_PERMITTED,
                new Subquery(union(view.select(), view.union())),
                new StringLiteral(TerminalReader.string(view.STRING())));
    }

    private From table(TableName name, String alias, boolean isFinal) {
        for (Scope scope : scopes) {
            Select named = name.database().isEmpty() ? scope.subqueries().get(name.table()) : null;
            if (named != null) {
                return new FromSubquery(named, alias.isEmpty() ? name.table() : alias);
            }
        }
        return new FromTable(name, alias, isFinal);
    }

    private String alias(AliasContext alias) {
        return terminals.name(alias.anyName() != null ? alias.anyName() : alias);
    }
}
