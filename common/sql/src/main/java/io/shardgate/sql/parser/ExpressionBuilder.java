package io.shardgate.sql.parser;

import io.shardgate.error.ErrorCode;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Aliased;
import io.shardgate.sql.ast.Expression.BoolLiteral;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Expression.Cast;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.sql.ast.Expression.Lambda;
import io.shardgate.sql.ast.Expression.LambdaParameter;
import io.shardgate.sql.ast.Expression.NullLiteral;
import io.shardgate.sql.ast.Expression.NumberLiteral;
import io.shardgate.sql.ast.Expression.StringLiteral;
import io.shardgate.sql.ast.Expression.Subquery;
import io.shardgate.sql.ast.RowNumber;
import io.shardgate.sql.ast.Select;
import io.shardgate.sql.ast.Select.Order;
import io.shardgate.sql.grammar.ClickHouseParser.ArrayContext;
import io.shardgate.sql.grammar.ClickHouseParser.CallContext;
import io.shardgate.sql.grammar.ClickHouseParser.CastContext;
import io.shardgate.sql.grammar.ClickHouseParser.ChoiceContext;
import io.shardgate.sql.grammar.ClickHouseParser.ConstantContext;
import io.shardgate.sql.grammar.ClickHouseParser.ExistenceContext;
import io.shardgate.sql.grammar.ClickHouseParser.ExpressionContext;
import io.shardgate.sql.grammar.ClickHouseParser.ExtractionContext;
import io.shardgate.sql.grammar.ClickHouseParser.IntervalContext;
import io.shardgate.sql.grammar.ClickHouseParser.InvocationContext;
import io.shardgate.sql.grammar.ClickHouseParser.ItemContext;
import io.shardgate.sql.grammar.ClickHouseParser.LambdaContext;
import io.shardgate.sql.grammar.ClickHouseParser.MapContext;
import io.shardgate.sql.grammar.ClickHouseParser.MemberContext;
import io.shardgate.sql.grammar.ClickHouseParser.NestedQueryContext;
import io.shardgate.sql.grammar.ClickHouseParser.NumberedMemberContext;
import io.shardgate.sql.grammar.ClickHouseParser.NumeralContext;
import io.shardgate.sql.grammar.ClickHouseParser.OperandContext;
import io.shardgate.sql.grammar.ClickHouseParser.ParenthesizedContext;
import io.shardgate.sql.grammar.ClickHouseParser.PlaceholderContext;
import io.shardgate.sql.grammar.ClickHouseParser.PlainContext;
import io.shardgate.sql.grammar.ClickHouseParser.PostfixCastContext;
import io.shardgate.sql.grammar.ClickHouseParser.QueryContext;
import io.shardgate.sql.grammar.ClickHouseParser.ReferenceContext;
import io.shardgate.sql.grammar.ClickHouseParser.StringContext;
import io.shardgate.sql.grammar.ClickHouseParser.TypedStringContext;
import io.shardgate.sql.grammar.ClickHouseParser.ValueContext;
import io.shardgate.sql.grammar.ClickHouseParser.WindowContext;
import io.shardgate.type.DataType;
import io.shardgate.type.DecimalType;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.antlr.v4.runtime.tree.ParseTree;

/** Turns the parse tree of an expression into an {@link Expression}. */
final class ExpressionBuilder extends OperatorBuilder {
    /** This limit only keeps the visitor's own recursion short. {@link AstLimits} applies the exact limit. */
    private static final int MAX_VISITS = 6 * AstLimits.MAX_DEPTH;

    private static final Set<String> NAMED_NUMBERS = Set.of("inf", "infinity", "nan");

    private final TerminalReader terminals;
    private final SelectBuilder selects;
    private final FunctionCallBuilder calls;
    private final IntervalBuilder intervals;
    private int visits;

    /** The parameters of the lambdas around the expression that is being built. */
    private Set<String> lambdaParameters = Set.of();

    ExpressionBuilder(TerminalReader terminals) {
        this.terminals = terminals;
        selects = new SelectBuilder(this, terminals);
        calls = new FunctionCallBuilder(this);
        intervals = new IntervalBuilder(this, terminals);
    }

    Select checked(QueryContext query) {
        return AstLimits.checked(selects().query(query));
    }

    TerminalReader terminals() {
        return terminals;
    }

    @Override
    SelectBuilder selects() {
        return selects;
    }

    /** Builds an expression that is not part of another, and applies the limits to it. */
    Expression checked(ExpressionContext expression) {
        return AstLimits.checked(visit(expression));
    }

    Expression item(ItemContext item) {
        Expression value = visit(item.expression());
        return item.anyName() == null ? value : new Aliased(value, terminals.name(item.anyName()));
    }

    List<Expression> items(List<ItemContext> items) {
        return items.stream().map(this::item).toList();
    }

    /** The grammar allows ASC and DESC in any parentheses, but they belong only in a table's sort key. */
    List<Expression> items(ParenthesizedContext group) {
        if (group.direction(0) != null) {
            throw FailFastParser.syntaxError(group.direction(0).getStart(), "");
        }
        return items(group.item());
    }

    Lambda lambda(LambdaContext lambda) {
        List<String> parameters = lambda.name().stream().map(terminals::name).toList();
        if (Set.copyOf(parameters).size() < parameters.size()) {
            throw ErrorCode.BAD_ARGUMENTS.exception("The parameters of a lambda must differ, unlike " + parameters);
        }
        Set<String> inScope = new HashSet<>(lambdaParameters);
        inScope.addAll(parameters);
        return new Lambda(parameters, withParameters(inScope, () -> visit(lambda.expression())));
    }

    private Expression withParameters(Set<String> inScope, Supplier<Expression> builder) {
        Set<String> outer = lambdaParameters;
        lambdaParameters = inScope;
        Expression built = builder.get();
        lambdaParameters = outer;
        return built;
    }

    Call call(CallContext call) {
        return calls.build(call);
    }

    @Override
    public Expression visit(ParseTree tree) {
        if (++visits > MAX_VISITS) {
            throw AstLimits.tooDeep();
        }
        Expression expression = tree.accept(this);
        visits--;
        return expression;
    }

    @Override
    public Expression visitPlain(PlainContext plain) {
        return visit(plain.operand());
    }

    @Override
    public Expression visitNumeral(NumeralContext numeral) {
        return new NumberLiteral(TerminalReader.number(numeral.NUMBER()));
    }

    @Override
    public Expression visitString(StringContext string) {
        return new StringLiteral(TerminalReader.string(string.STRING()));
    }

    @Override
    public Expression visitConstant(ConstantContext constant) {
        return constant.NULL() != null ? new NullLiteral() : new BoolLiteral(constant.TRUE() != null);
    }

    @Override
    public Expression visitTypedString(TypedStringContext literal) {
        StringLiteral text = new StringLiteral(TerminalReader.string(literal.STRING()));
        return switch (lowerCase(literal.getStart())) {
            case "date" -> Call.of("toDate", text);
            case "timestamp" -> Call.of("toDateTime", text);
            default ->
                throw FailFastParser.syntaxError(
                        literal.getStop(), "an operator or a comma is missing before the string");
        };
    }

    @Override
    public Expression visitPlaceholder(PlaceholderContext placeholder) {
        return terminals.value(placeholder.parameter());
    }

    @Override
    public Expression visitChoice(ChoiceContext choice) {
        Expression subject = choice.subject == null ? null : visit(choice.subject);
        List<Expression> arguments = new ArrayList<>();
        for (int i = 0; i < choice.when.size(); i++) {
            Expression when = visit(choice.when.get(i));
            arguments.add(subject == null ? when : Call.of("equals", subject, when));
            arguments.add(visit(choice.then.get(i)));
        }
        arguments.add(choice.otherwise == null ? new NullLiteral() : visit(choice.otherwise));
        return new Call("multiIf", List.copyOf(arguments));
    }

    @Override
    public Expression visitCast(CastContext cast) {
        DataType type = cast.type() != null
                ? DataTypeBuilder.type(cast.type())
                : SqlParser.type(TerminalReader.string(cast.STRING()));
        return new Cast(visit(cast.expression()), type);
    }

    @Override
    public Expression visitPostfixCast(PostfixCastContext cast) {
        Expression value = visit(cast.operand());
        DataType type = DataTypeBuilder.type(cast.type());
        // 0.29::Decimal(9, 2) is read from its digits, not from the nearest Float64.
        return value instanceof NumberLiteral number && type.baseType() instanceof DecimalType
                ? new Cast(new StringLiteral(number.text()), type)
                : new Cast(value, type);
    }

    @Override
    public Expression visitExtraction(ExtractionContext extraction) {
        return intervals.extraction(extraction);
    }

    @Override
    public Expression visitInterval(IntervalContext interval) {
        return intervals.interval(interval);
    }

    @Override
    public Expression visitWindow(WindowContext window) {
        if (!lowerCase(window.getStart()).equals("row_number")) {
            throw UnsupportedSyntax.error("A window function other than row_number", UnsupportedSyntax.WINDOWS);
        }
        List<Order> orderBy = window.order().stream()
                .map(order -> new Order(item(order.item()), order.DESC() != null, order.FIRST() != null))
                .toList();
        return new RowNumber(items(window.item()), orderBy).toCall();
    }

    @Override
    public Expression visitInvocation(InvocationContext invocation) {
        Call call = call(invocation.call());
        return call.function().equalsIgnoreCase("_CAST")
                        && call.arguments().size() == 2
                        && call.arguments().get(1) instanceof StringLiteral type
                ? new Cast(call.arguments().get(0), SqlParser.type(type.value()))
                : call;
    }

    @Override
    public Expression visitReference(ReferenceContext reference) {
        String name = terminals.name(reference.name());
        if (lambdaParameters.contains(name)) {
            return new LambdaParameter(name);
        }
        String word = lowerCase(reference.getStart());
        return NAMED_NUMBERS.contains(word) ? new NumberLiteral(word.substring(0, 3)) : Identifier.of(name);
    }

    /** Dots after a column's name make a longer name. After anything else, each takes an element of a tuple. */
    @Override
    public Expression visitMember(MemberContext last) {
        Deque<String> parts = new ArrayDeque<>();
        OperandContext base = last;
        while (base instanceof MemberContext member) {
            parts.addFirst((member.prefix == null ? "" : member.prefix.getText()) + terminals.name(member.anyName()));
            base = member.operand();
        }
        if (parts.size() > AstLimits.MAX_DEPTH) {
            throw AstLimits.tooDeep();
        }
        if (base instanceof ReferenceContext reference
                && !lambdaParameters.contains(terminals.name(reference.name()))) {
            parts.addFirst(terminals.name(reference.name()));
            return new Identifier(List.copyOf(parts));
        }
        Expression value = visit(base);
        for (String part : parts) {
            value = Call.of("tupleElement", value, new StringLiteral(part));
        }
        return value;
    }

    @Override
    public Expression visitNumberedMember(NumberedMemberContext member) {
        String number = member.ELEMENT_NUMBER().getText().substring(1);
        return Call.of("tupleElement", visit(member.operand()), new NumberLiteral(number));
    }

    @Override
    public Expression visitNestedQuery(NestedQueryContext nested) {
        return withParameters(Set.of(), () -> new Subquery(selects.subquery(nested.subquery())));
    }

    @Override
    public Expression visitParenthesized(ParenthesizedContext group) {
        List<Expression> items = items(group);
        return items.size() == 1 && group.trailing == null ? items.get(0) : new Call("tuple", items);
    }

    @Override
    public Expression visitArray(ArrayContext array) {
        return new Call("array", items(array.item()));
    }

    @Override
    public Expression visitMap(MapContext map) {
        Iterator<ExpressionContext> values = map.expression().iterator();
        List<Expression> arguments = new ArrayList<>();
        for (ValueContext key : map.value()) {
            arguments.add(terminals.value(key));
            arguments.add(visit(values.next()));
        }
        return new Call("map", List.copyOf(arguments));
    }

    @Override
    public Expression visitExistence(ExistenceContext existence) {
        return withParameters(Set.of(), () -> selects.exists(existence.subquery()));
    }
}
