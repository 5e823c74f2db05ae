package io.shardgate.sql.parser;

import io.shardgate.sql.ast.SqlEscapes;
import io.shardgate.sql.grammar.ClickHouseLexer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.antlr.v4.runtime.CharStream;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.misc.Interval;

/**
 * One token of SQL text, for code that must find its way in text that may not parse.
 *
 * @param spaceBefore the white space between the previous token and this one. Comments count as white space.
 * @param line counts from 1
 */
public record SqlToken(String spaceBefore, String text, int line) {
    public static List<SqlToken> split(String sql) {
        CharStream characters = CharStreams.fromString(QuoteAndCommentTracker.withoutComments(sql));
        List<SqlToken> tokens = new ArrayList<>();
        int end = 0;
        for (Token token : new ClickHouseLexer(characters).getAllTokens()) {
            String space = characters.getText(Interval.of(end, token.getStartIndex() - 1));
            tokens.add(new SqlToken(space, token.getText(), token.getLine()));
            end = token.getStopIndex() + 1;
        }
        return tokens;
    }

    /** Returns the text without the comments, spaces and opening parentheses at its start. It need not be valid SQL. */
    public static String fromFirstWord(String sql) {
        QuoteAndCommentTracker tracker = new QuoteAndCommentTracker();
        for (int i = 0; i < sql.length(); i++) {
            char current = sql.charAt(i);
            int following = i + 1 < sql.length() ? sql.charAt(i + 1) : -1;
            if (tracker.step(current, following) != QuoteAndCommentTracker.Region.COMMENT
                    && current > ' '
                    && "(\u00A0\uFEFF".indexOf(current) < 0) {
                return sql.substring(i);
            }
        }
        return "";
    }

    /** Whether this is the given symbol or keyword, in any case. */
    public boolean is(String keyword) {
        return text.equalsIgnoreCase(keyword);
    }

    /** @param keywords in upper case */
    public boolean isAnyOf(Set<String> keywords) {
        return keywords.contains(text.toUpperCase(Locale.ROOT));
    }

    /** Whether this is a keyword, or a name without quotes. */
    public boolean isWord() {
        return Character.isJavaIdentifierStart(text.charAt(0));
    }

    /** The text, without its quotes if it has any. */
    public String unquoted() {
        return text.length() > 1 && "'\"`".indexOf(text.charAt(0)) >= 0 ? SqlEscapes.unquote(text) : text;
    }
}
