package io.shardgate.sql.parser;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.TokenStream;

/**
 * Recognises valid ClickHouse syntax that the grammar leaves out, so that its error names the feature and is not a
 * syntax error. The parser has already failed by then, so this class decides only the message.
 */
final class UnsupportedSyntax {
    private static final int TOKENS_BEFORE = 5;
    private static final int TOKENS_AFTER = 3;

    /**
     * A pattern that is matched against the tokens around the failure. The tokens are in upper case with a space after
     * each, and {@code @} precedes the token that the parser rejected.
     */
    private record Feature(Pattern pattern, String name) {}

    private static final List<Feature> FEATURES = List.of(
            feature(
                    "^@(ATTACH|BACKUP|BEGIN|CHECK|COMMIT|DELETE|DETACH|EXCHANGE|EXPLAIN|GRANT|KILL|MOVE|RENAME|REPLACE"
                            + "|RESTORE|REVOKE|ROLLBACK|UNDROP|UPDATE|WATCH) ",
                    "$1"),
            feature("^CREATE @OR REPLACE ", "CREATE OR REPLACE"),
            feature(
                    "^(CREATE|DROP|ALTER) @(DATABASE|DICTIONARY|FUNCTION|INDEX|LIVE|NAMED|POLICY|QUOTA|ROLE|ROW|SETTINGS"
                            + "|TEMPORARY|USER|VIEW|WINDOW) ",
                    "$1 $2"),
            feature("^(SHOW|SYSTEM) @(\\w+) ", "$1 $2"),
            feature("^(SYSTEM (?:FLUSH|STOP|START|SYNC|DROP)) @(\\w+) ", "$1 $2"),
            feature("^(EXISTS|TRUNCATE|SHOW CREATE) (DATABASE|DICTIONARY) @", "$1 $2"),
            feature("^DESC(RIBE)? (TABLE )?@\\( ", "DESCRIBE of a query"),
            feature("^INSERT INTO (TABLE )?FUNCTION @", "INSERT INTO FUNCTION"),
            feature("@FROM INFILE ", "FROM INFILE"),
            feature("@INTO OUTFILE ", "INTO OUTFILE"),
            feature("@(UPDATE|DELETE) ", "A mutation ($1)"),
            feature(
                    "\\b(ADD|ATTACH|CLEAR|COMMENT|DETACH|DROP|FETCH|FREEZE|MATERIALIZE|MODIFY|MOVE|REMOVE"
                            + "|RENAME|REPLACE|RESET) @?(COLUMN|COMMENT|CONSTRAINT|INDEX|ORDER|PART|PARTITION|PROJECTION"
                            + "|QUERY|SETTING|TTL) (?![^@]*@)(?<!ADD COLUMN |DROP PARTITION |MODIFY SETTING )",
                    "ALTER TABLE … $1 $2"),
            feature("\\bPROJECTION \\S+ \\( .*@", "A PROJECTION"),
            feature("\\bCONSTRAINT \\S+ @", "A CONSTRAINT"),
            feature("\\bAS @(SELECT|WITH|\\() ", "AS SELECT, other than in a materialized view,"),
            feature("@(OVER|WINDOW|QUALIFY) ", "A window function ($1)"),
            feature("@-> ", "A lambda function (->)"),
            feature("@(ANTI|ANY|ASOF|LOCAL|NATURAL|PASTE|SEMI) ", "$1 JOIN"),
            feature("@WITH (CUBE|FILL|ROLLUP|TIES|TOTALS) ", "WITH $1"),
            feature("\\bWITH RECURSIVE @", "WITH RECURSIVE"),
            feature("\\bGROUPING @SETS ", "GROUPING SETS"),
            feature("\\bLIMIT .*@BY ", "LIMIT BY with an offset"),
            feature("\\bUNION @(SELECT|\\() ", "UNION without ALL or DISTINCT"),
            feature("\\bIS (NOT )?@(TRUE|FALSE|UNKNOWN) ", "IS $2"),
            feature("\\b(ALL|ANY|SOME) \\( @SELECT ", "A comparison with $1 of a subquery"),
            feature("\\bSELECT TOP @", "TOP"),
            feature("\\bOFFSET \\S+ @ROWS? ", "OFFSET … ROWS"),
            feature("\\b(LIMIT|OFFSET) (@\\(|@[A-Z]\\w* \\(|\\d+ @\\? \\w)", "An expression after $1"),
            feature("@(IGNORE|RESPECT) NULLS ", "$1 NULLS"),
            feature("@(COMMENT|PARTITION|SETTINGS) ", "$1 in this place"),
            feature(
                    "@(ALIAS|APPLY|CLEANUP|COLLATE|DEDUPLICATE|DEFINER|EPHEMERAL|EXCEPT|FETCH|FILTER|INTERSECT|POPULATE"
                            + "|REFRESH|REPLACE|SAMPLE|STATISTICS|TTL) ",
                    "$1"));

    private UnsupportedSyntax() {}

    static ShardgateException error(String feature) {
        return ErrorCode.NOT_IMPLEMENTED.exception(feature + " is not supported");
    }

    static Optional<ShardgateException> recognize(Token offending, TokenStream tokens) {
        String surroundings = nearbyTokens(offending.getTokenIndex(), tokens);
        for (Feature feature : FEATURES) {
            Matcher matcher = feature.pattern().matcher(surroundings);
            if (matcher.find()) {
                StringBuilder named = new StringBuilder();
                matcher.appendReplacement(named, feature.name());
                return Optional.of(error(named.substring(matcher.start())));
            }
        }
        return Optional.empty();
    }

    private static String nearbyTokens(int offending, TokenStream tokens) {
        int first = Math.max(0, offending - TOKENS_BEFORE);
        StringBuilder text = new StringBuilder(first == 0 ? "" : "… ");
        for (int i = first; i <= offending + TOKENS_AFTER && i < tokens.size(); i++) {
            String token = tokens.get(i).getText();
            boolean plain = token.length() < 32 && token.matches("\\w+|[(),]|->");
            text.append(i == offending ? "@" : "")
                    .append(plain ? token.toUpperCase(Locale.ROOT) : "?")
                    .append(' ');
        }
        return text.toString();
    }

    private static Feature feature(String pattern, String name) {
        return new Feature(Pattern.compile(pattern), name);
    }
}
