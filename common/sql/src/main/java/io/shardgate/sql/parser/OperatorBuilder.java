package io.shardgate.sql.parser;

import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Expression.NumberLiteral;
import io.shardgate.sql.ast.InfixOperators;
import io.shardgate.sql.grammar.ClickHouseBaseVisitor;
import io.shardgate.sql.grammar.ClickHouseParser.BetweenContext;
import io.shardgate.sql.grammar.ClickHouseParser.BinaryContext;
import io.shardgate.sql.grammar.ClickHouseParser.ConcatenationContext;
import io.shardgate.sql.grammar.ClickHouseParser.DistinctionContext;
import io.shardgate.sql.grammar.ClickHouseParser.LikeContext;
import io.shardgate.sql.grammar.ClickHouseParser.LogicContext;
import io.shardgate.sql.grammar.ClickHouseParser.MembershipContext;
import io.shardgate.sql.grammar.ClickHouseParser.NegationContext;
import io.shardgate.sql.grammar.ClickHouseParser.NullTestContext;
import io.shardgate.sql.grammar.ClickHouseParser.SignContext;
import io.shardgate.sql.grammar.ClickHouseParser.SubscriptContext;
import io.shardgate.sql.grammar.ClickHouseParser.TernaryContext;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.tree.ParseTree;

/** The part of {@link ExpressionBuilder} that turns each operator into the function call that it stands for. */
abstract class OperatorBuilder extends ClickHouseBaseVisitor<Expression> {
    abstract SelectBuilder selects();

    @Override
    public Expression visitNegation(NegationContext negation) {
        return Call.of("not", visit(negation.expression()));
    }

    @Override
    public Expression visitLogic(LogicContext logic) {
        return chain(
                lowerCase(logic.op),
                logic,
                link -> link instanceof LogicContext other && other.op.getType() == logic.op.getType());
    }

    @Override
    public Expression visitConcatenation(ConcatenationContext concatenation) {
        return chain("concat", concatenation, ConcatenationContext.class::isInstance);
    }

    /** Builds a single call for a chain such as {@code a OR b OR c}, without recursing into it, however long it is. */
    private Call chain(String function, ParseTree last, Predicate<ParseTree> isLink) {
        Deque<ParseTree> operands = new ArrayDeque<>();
        ParseTree link = last;
        for (; isLink.test(link); link = link.getChild(0)) {
            operands.addFirst(link.getChild(2));
        }
        operands.addFirst(link);
        return new Call(function, all(operands));
    }

    @Override
    public Expression visitTernary(TernaryContext ternary) {
        return new Call("if", all(ternary.expression()));
    }

    @Override
    public Expression visitSubscript(SubscriptContext subscript) {
        return Call.of("arrayElement", visit(subscript.operand()), visit(subscript.expression()));
    }

    @Override
    public Expression visitSign(SignContext sign) {
        Expression value = visit(sign.operand());
        if (sign.op.getText().equals("+")) {
            return value;
        }
        boolean bare = sign.operand().getStart() == sign.operand().getStop();
        return bare && value instanceof NumberLiteral number
                ? new NumberLiteral("-" + number.text())
                : Call.of("negate", value);
    }

    @Override
    public Expression visitBinary(BinaryContext binary) {
        return new Call(InfixOperators.function(lowerCase(binary.op)), all(binary.operand()));
    }

    @Override
    public Expression visitLike(LikeContext like) {
        String negated = like.LIKE() != null ? "notLike" : "notILike";
        return new Call(like.NOT() == null ? lowerCase(like.op) : negated, all(like.operand()));
    }

    @Override
    public Expression visitMembership(MembershipContext membership) {
        return Call.of(
                membership.NOT() == null ? "in" : "notIn",
                visit(membership.operand(0)),
                selects().inSet(membership.operand(1)));
    }

    @Override
    public Expression visitBetween(BetweenContext between) {
        Expression value = visit(between.operand(0));
        Expression low = visit(between.operand(1));
        Expression high = visit(between.operand(2));
        return between.NOT() == null
                ? Call.of("and", Call.of("greaterOrEquals", value, low), Call.of("lessOrEquals", value, high))
                : Call.of("or", Call.of("less", value, low), Call.of("greater", value, high));
    }

    @Override
    public Expression visitNullTest(NullTestContext test) {
        return Call.of(test.NOT() == null ? "isNull" : "isNotNull", visit(test.operand()));
    }

    @Override
    public Expression visitDistinction(DistinctionContext test) {
        return new Call(
                test.DISTINCT() != null && test.NOT() == null ? "isDistinctFrom" : "isNotDistinctFrom",
                all(test.operand()));
    }

    List<Expression> all(Collection<? extends ParseTree> trees) {
        List<Expression> expressions = new ArrayList<>(trees.size());
        for (ParseTree tree : trees) {
            expressions.add(visit(tree));
        }
        return List.copyOf(expressions);
    }

    static String lowerCase(Token token) {
        return token.getText().toLowerCase(Locale.ROOT);
    }
}
