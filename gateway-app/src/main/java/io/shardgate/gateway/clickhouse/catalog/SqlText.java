package io.shardgate.gateway.clickhouse.catalog;

import static java.util.stream.Collectors.toSet;

import io.shardgate.sql.ast.SqlEscapes;
import io.shardgate.sql.parser.SqlParser;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * SQL that a server has printed, as tokens. It finds clauses, lists and names in text that {@link SqlParser} would
 * refuse, since a server may use any syntax, type and function. Printed SQL has no comments, and keywords in capitals.
 */
public final class SqlText {
    private static final Set<String> ITEM_SEPARATORS = Set.of(",", "SELECT", "FROM", "JOIN");

    private final String source;
    private final List<Token> tokens;

    /** @param depth how many brackets are around it. A bracket itself counts as outside. */
    private record Token(String text, int start, int depth) {}

    private SqlText(String source, List<Token> tokens) {
        this.source = source;
        this.tokens = tokens;
    }

    public static SqlText of(String source) {
        List<Token> tokens = new ArrayList<>();
        int depth = 0;
        for (int start = 0, end; start < source.length(); start = end) {
            end = endOfToken(source, start);
            char first = source.charAt(start);
            if (!Character.isWhitespace(first)) {
                depth -= first == ')' || first == ']' ? 1 : 0;
                tokens.add(new Token(source.substring(start, end), start, depth));
                depth += first == '(' || first == '[' ? 1 : 0;
            }
        }
        return new SqlText(source, tokens);
    }

    public int size() {
        return tokens.size();
    }

    public boolean is(int index, String text) {
        return index >= 0 && index < size() && tokens.get(index).text().equals(text);
    }

    /** The token as a name or a value, without any quotes. */
    public String unquoted(int index) {
        String text = tokens.get(index).text();
        return isQuote(text.charAt(0)) ? SqlEscapes.unquote(text) : text;
    }

    /** The position of the first such token that is outside all brackets, or -1. */
    public int indexOf(String text) {
        return IntStream.range(0, size())
                .filter(i -> is(i, text) && isOutermost(i))
                .findFirst()
                .orElse(-1);
    }

    public SqlText slice(int from, int to) {
        return new SqlText(source, tokens.subList(from, to));
    }

    /** What follows the first such token outside all brackets. It is empty if there is none. */
    public SqlText after(String text) {
        int index = indexOf(text);
        return slice(index < 0 ? size() : index + 1, size());
    }

    /** What precedes the first such token outside all brackets, or everything if there is none. */
    public SqlText before(String text) {
        int index = indexOf(text);
        return slice(0, index < 0 ? size() : index);
    }

    /** The parts between the commas that are outside all brackets. */
    public List<SqlText> items() {
        List<SqlText> items = new ArrayList<>();
        for (int start = 0, end = 0; end < size(); start = ++end) {
            while (end < size() && !(is(end, ",") && isOutermost(end))) {
                end++;
            }
            items.add(slice(start, end));
        }
        return items;
    }

    /** The items in the first pair of round brackets. */
    public List<SqlText> firstList() {
        int open = indexOf("(");
        int close = indexOf(")");
        return open < 0 || close < open ? List.of() : slice(open + 1, close).items();
    }

    /** The functions that it calls. */
    public Set<String> functions() {
        return IntStream.range(0, size())
                .filter(i -> is(i + 1, "(") && isName(i))
                .mapToObj(this::unquoted)
                .collect(toSet());
    }

    /** Every name that may be a column's. For {@code a.b} those are {@code a} and {@code a.b}. */
    public Set<String> names() {
        Set<String> names = new LinkedHashSet<>();
        String path = "";
        for (int i = 0; i < size(); i++) {
            if (isName(i) && !is(i + 1, "(")) {
                path = is(i - 1, ".") ? path + "." + unquoted(i) : unquoted(i);
                names.add(path);
            }
        }
        return names;
    }

    /** For each name that follows {@code AS} at any depth, the expressions that get that name. */
    public Map<String, List<SqlText>> aliasedExpressions() {
        Map<String, List<SqlText>> aliased = new HashMap<>();
        for (int as = 1; as < size() - 1; as++) {
            if (is(as, "AS") && isName(as + 1)) {
                int start = as;
                while (start > 0 && !endsItem(start - 1, tokens.get(as).depth())) {
                    start--;
                }
                aliased.computeIfAbsent(unquoted(as + 1), name -> new ArrayList<>())
                        .add(slice(start, as));
            }
        }
        return aliased;
    }

    int endOf(int index) {
        return tokens.get(index).start() + tokens.get(index).text().length();
    }

    @Override
    public String toString() {
        return tokens.isEmpty() ? "" : source.substring(tokens.get(0).start(), endOf(size() - 1));
    }

    private boolean endsItem(int index, int depth) {
        Token token = tokens.get(index);
        return token.depth() < depth || (token.depth() == depth && ITEM_SEPARATORS.contains(token.text()));
    }

    private boolean isOutermost(int index) {
        return tokens.get(index).depth() == tokens.get(0).depth();
    }

    private boolean isName(int index) {
        char first = tokens.get(index).text().charAt(0);
        return first == '`' || first == '"' || (isWordPart(first) && !Character.isDigit(first));
    }

    private static int endOfToken(String source, int start) {
        char first = source.charAt(start);
        int end = start + 1;
        if (isQuote(first)) {
            while (end < source.length() && source.charAt(end) != first) {
                end += source.charAt(end) == '\\' ? 2 : 1;
            }
            return Math.min(source.length(), end + 1);
        }
        while (isWordPart(first) && end < source.length() && isWordPart(source.charAt(end))) {
            end++;
        }
        return end;
    }

    private static boolean isQuote(char character) {
        return character == '\'' || character == '`' || character == '"';
    }

    private static boolean isWordPart(char character) {
        return Character.isLetterOrDigit(character) || character == '_' || character == '$';
    }
}
