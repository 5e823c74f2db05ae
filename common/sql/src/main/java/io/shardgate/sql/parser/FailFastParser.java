package io.shardgate.sql.parser;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.sql.grammar.ClickHouseLexer;
import io.shardgate.sql.grammar.ClickHouseParser;
import java.util.Set;
import java.util.regex.Pattern;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonToken;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.TokenStream;
import org.antlr.v4.runtime.atn.ParserATNSimulator;
import org.antlr.v4.runtime.atn.PredictionMode;
import org.antlr.v4.runtime.dfa.DFAState;
import org.antlr.v4.runtime.misc.Interval;
import org.jspecify.annotations.Nullable;

/**
 * The generated ANTLR parser for one text, changed to throw at the first syntax error and to refuse nesting that could
 * overflow the stack.
 */
final class FailFastParser extends ClickHouseParser {
    private static final Pattern DOT_AND_DIGITS = Pattern.compile("\\.\\d+");

    /** The first words of the statements and commands that may say IN PARTITION. */
    private static final Set<Integer> MUTATING = Set.of(ALTER, CLEAR, DELETE, MATERIALIZE, UPDATE);

    private static final int MAX_LOOKAHEAD = 256;

    private final int[] nesting = new int[ruleNames.length];

    private FailFastParser(TokenStream tokens) {
        super(tokens);
        setInterpreter(new BoundedPrediction(this));
    }

    static FailFastParser of(String text) {
        CommonTokenStream tokens = new CommonTokenStream(
                new ClickHouseLexer(CharStreams.fromString(QuoteAndCommentTracker.withoutComments(text))));
        boolean mayNamePartition = MUTATING.contains(tokens.LA(1));
        // The lexer reads to the end of the text for each quote that is not closed, and the parser stops at the first.
        while (tokens.LA(1) != Token.EOF && !isUnclosedQuote(tokens.LT(1))) {
            if (mayNamePartition && tokens.LA(1) == IN && tokens.LA(2) == PARTITION) {
                ((CommonToken) tokens.LT(1)).setType(IN_BEFORE_PARTITION);
            }
            if (tokens.LA(1) == NUMBER && isElementNumber(tokens.LT(-1), tokens.LT(1))) {
                ((CommonToken) tokens.LT(1)).setType(ELEMENT_NUMBER);
            }
            tokens.consume();
            if (tokens.index() > AstLimits.MAX_TOKENS) {
                throw AstLimits.tooBig();
            }
        }
        tokens.seek(0);
        FailFastParser parser = new FailFastParser(tokens);
        parser.getInterpreter().setPredictionMode(PredictionMode.SLL);
        parser.removeErrorListeners();
        return parser;
    }

    private static boolean isUnclosedQuote(Token token) {
        return token.getType() == UNEXPECTED && "'\"`".contains(token.getText());
    }

    /** As in ClickHouse, {@code .1} is no number when it touches a name, a closing bracket or another such token. */
    private static boolean isElementNumber(@Nullable Token previous, Token number) {
        if (previous == null
                || previous.getStopIndex() + 1 != number.getStartIndex()
                || !DOT_AND_DIGITS.matcher(number.getText()).matches()) {
            return false;
        }
        char last = previous.getText().charAt(previous.getText().length() - 1);
        return Character.isLetterOrDigit(last) || "_$`\")]}".indexOf(last) >= 0;
    }

    @Override
    public void notifyErrorListeners(Token offending, String message, @Nullable RecognitionException cause) {
        throw UnsupportedSyntax.recognize(offending, getTokenStream())
                .map(refusal -> located(offending, refusal))
                .orElseGet(() -> syntaxError(offending, hint(offending)));
    }

    @Override
    public void enterRule(ParserRuleContext context, int state, int rule) {
        super.enterRule(context, state, rule);
        descend(rule);
    }

    @Override
    public void exitRule() {
        nesting[getContext().getRuleIndex()]--;
        super.exitRule();
    }

    @Override
    public void enterRecursionRule(ParserRuleContext context, int state, int rule, int precedence) {
        super.enterRecursionRule(context, state, rule, precedence);
        descend(rule);
    }

    @Override
    public void unrollRecursionContexts(ParserRuleContext parent) {
        nesting[getContext().getRuleIndex()]--;
        super.unrollRecursionContexts(parent);
    }

    /**
     * Counts one more level of a rule. The two operator rules are also entered for right operands, so they get a looser
     * limit here, and {@link AstLimits} applies the exact limit afterwards.
     */
    private void descend(int rule) {
        int entriesPerLevel = rule == RULE_expression || rule == RULE_operand ? 3 : 1;
        if (++nesting[rule] > entriesPerLevel * (AstLimits.MAX_DEPTH + 1)) {
            throw AstLimits.tooDeep();
        }
    }

    /** Builds a syntax error that gives the token's line and column. */
    static ShardgateException syntaxError(Token at, String explanation) {
        String place = at.getType() == Token.EOF ? "the end of the text" : "`" + excerpt(at) + "`";
        return located(
                at,
                ErrorCode.SYNTAX_ERROR.exception("Syntax error at line %d, column %d, at %s%s"
                        .formatted(
                                at.getLine(),
                                at.getCharPositionInLine() + 1,
                                place,
                                explanation.isEmpty() ? "" : ": " + explanation)));
    }

    /** Adds the token's line and column to the failure's details. */
    static ShardgateException located(Token at, ShardgateException failure) {
        return failure.withDetail("line", at.getLine()).withDetail("position", at.getCharPositionInLine() + 1);
    }

    private static String excerpt(Token at) {
        int last = Math.min(at.getStartIndex() + 40, at.getInputStream().size()) - 1;
        String text = at.getInputStream().getText(Interval.of(at.getStartIndex(), last));
        return text.lines().findFirst().orElse("").strip();
    }

    private static String hint(Token offending) {
        if (offending.getType() == Token.EOF) {
            return "more was expected";
        }
        if (offending.getType() != UNEXPECTED) {
            return "";
        }
        return isUnclosedQuote(offending)
                ? "the quote is not closed, or the name in it is empty"
                : "this character can only be inside quotes";
    }

    /**
     * Limits the two decisions that may look ahead through nested expressions, before the limits on nesting apply: whether
     * {@code index DEFAULT (a)} starts a column or an index, and whether {@code , delete WHERE a} is a TTL rule or a mutation.
     */
    private static final class BoundedPrediction extends ParserATNSimulator {
        BoundedPrediction(FailFastParser parser) {
            super(parser, _ATN, _decisionToDFA, _sharedContextCache);
        }

        @Override
        protected @Nullable DFAState getExistingTargetState(DFAState previous, int token) {
            int rule = _dfa.atnStartState.ruleIndex;
            if (_input.index() - _startIndex > MAX_LOOKAHEAD
                    && (rule == RULE_element || rule == RULE_ttl || rule == RULE_rollup)) {
                throw syntaxError(_input.get(_startIndex), "if this word is a column's name, put it in backquotes");
            }
            return super.getExistingTargetState(previous, token);
        }
    }
}
