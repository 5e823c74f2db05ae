package io.shardgate.sql.parser;

import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.sql.ast.Expression.NumberLiteral;
import io.shardgate.sql.grammar.ClickHouseParser.ExtractionContext;
import io.shardgate.sql.grammar.ClickHouseParser.IntervalContext;
import java.util.Locale;
import org.antlr.v4.runtime.Token;

/** Turns {@code INTERVAL} and {@code EXTRACT} into calls of the functions that are named after their unit of time. */
final class IntervalBuilder {
    private final ExpressionBuilder expressions;
    private final TerminalReader terminals;

    IntervalBuilder(ExpressionBuilder expressions, TerminalReader terminals) {
        this.expressions = expressions;
        this.terminals = terminals;
    }

    Expression extraction(ExtractionContext extraction) {
        String unit = unit(extraction.WORD().getText(), extraction.WORD().getSymbol());
        return Call.of(unit.equals("Day") ? "toDayOfMonth" : "to" + unit, expressions.visit(extraction.expression()));
    }

    Expression interval(IntervalContext interval) {
        if (interval.STRING() == null) {
            return Call.of("toInterval" + unit(interval.WORD().getText(), interval.getStop()), amount(interval));
        }
        String text = TerminalReader.string(interval.STRING())
                + (interval.WORD() == null ? "" : " " + interval.WORD().getText());
        String[] words = text.strip().split("\\s+", -1);
        if (words.length != 2 || !words[0].matches("-?\\d+")) {
            throw FailFastParser.syntaxError(interval.getStart(), "an interval is a whole number and a unit");
        }
        return Call.of("toInterval" + unit(words[1], interval.getStart()), new NumberLiteral(words[0]));
    }

    private Expression amount(IntervalContext interval) {
        if (interval.number() != null) {
            return new NumberLiteral(TerminalReader.number(interval.number()));
        }
        if (interval.parameter() != null) {
            return terminals.value(interval.parameter());
        }
        return interval.name() != null
                ? Identifier.of(terminals.name(interval.name()))
                : expressions.visit(interval.expression());
    }

    /** Returns the unit as function names spell it: {@code DAYS} becomes {@code Day}. */
    private static String unit(String word, Token at) {
        String unit = word.toLowerCase(Locale.ROOT).replaceFirst("s$", "");
        if (!unit.matches("(nano|micro|milli)?second|minute|hour|day|week|month|quarter|year")) {
            throw FailFastParser.syntaxError(at, "a unit from NANOSECOND to YEAR was expected");
        }
        return Character.toUpperCase(unit.charAt(0)) + unit.substring(1);
    }
}
