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
 * Recognises valid ClickHouse syntax that the grammar leaves out, so that its error names the feature and what to do
 * instead. The parser has already failed by then, so this class decides only the message.
 */
final class UnsupportedSyntax {
    static final String RECREATE =
            "Declare the table as it should end up. If it has rows, copy them to a new table with INSERT SELECT";
    static final String GROUPINGS = "Use UNION ALL of one query for each grouping";
    static final String WINDOWS = "Use GROUP BY, LIMIT BY or row_number() OVER (…), or run the query in ClickHouse";

    private static final String ANALYTICS = "Run the query in ClickHouse";
    private static final String LEAVE_OUT = "Leave the statement out";
    private static final String SYSTEM_TABLES = "Query the tables of the database system";
    private static final String USERS = "Users and their roles are set in the configuration";

    private static final int TOKENS_BEFORE = 5;
    private static final int TOKENS_AFTER = 3;

    /**
     * A pattern that is matched against the tokens around the failure. The tokens are in upper case with a space after
     * each, and {@code @} precedes the token that the parser rejected.
     */
    private record Feature(Pattern pattern, String name, String alternative) {}

    /** The first that matches is reported. */
    private static final List<Feature> FEATURES = List.of(
            feature("^@(BACKUP|RESTORE) ", "$1", "Run the command shardgate backup or shardgate restore"),
            feature(
                    "^(ATTACH|DETACH|EXCHANGE|UNDROP) @(DATABASE|DICTIONARIES|DICTIONARY) ",
                    "$1 $2",
                    "Name its tables"),
            feature("^KILL @(\\w+) ", "KILL $1", LEAVE_OUT),
            feature(
                    "^ATTACH .*@(\\(|AS|ENGINE|FROM|MATERIALIZED|UUID|VIEW) ",
                    "ATTACH with a definition",
                    "Use CREATE, or ATTACH TABLE with only the name of a detached table"),
            feature("^@(BEGIN|COMMIT|ROLLBACK) ", "$1", "Leave it out, and retry a failed insert with the same token"),
            feature("^@(GRANT|REVOKE) ", "$1", USERS),
            feature("^@(CHECK|EXPLAIN|WATCH) ", "$1", LEAVE_OUT),
            feature("^(CREATE|DROP|ALTER) (?:OR REPLACE )?@(POLICY|QUOTA|ROLE|ROW|SETTINGS|USER) ", "$1 $2", USERS),
            feature(
                    "^(CREATE|DROP|ALTER) (?:OR REPLACE )?@(DICTIONARY) ",
                    "$1 $2",
                    "Use transform() for a small mapping, or a JOIN in queries"),
            feature(
                    "^(CREATE|DROP|ALTER) (?:OR REPLACE )?@(FUNCTION) ",
                    "$1 $2",
                    "Write its expression where it is called"),
            feature("^(CREATE|DROP|ALTER) (?:OR REPLACE )?@(LIVE|WINDOW) ", "$1 $2 VIEW", "Use a materialized view"),
            feature(
                    "^(CREATE|DROP|ALTER) (?:OR REPLACE )?@(TEMPORARY) ",
                    "$1 $2",
                    "Create a table, and drop it afterwards"),
            feature("^(CREATE|DROP|ALTER) @(DATABASE|NAMED|VIEW) ", "$1 $2", LEAVE_OUT),
            feature("^(SHOW) @(\\w+) ", "$1 $2", SYSTEM_TABLES),
            feature("^(SYSTEM(?: FLUSH| STOP| START| SYNC| DROP)?) @(\\w+) ", "$1 $2", LEAVE_OUT),
            feature("^(EXISTS|SHOW CREATE) (DATABASE|DICTIONARY) @", "$1 $2", SYSTEM_TABLES),
            feature("^TRUNCATE DATABASE @", "TRUNCATE DATABASE", "Truncate its tables one by one"),
            feature(
                    "^DESC(RIBE)? (TABLE )?@\\( ",
                    "DESCRIBE of a query",
                    "Run it with LIMIT 0 FORMAT TSVWithNamesAndTypes"),
            feature("^INSERT INTO (TABLE )?FUNCTION @", "INSERT INTO FUNCTION", "Insert into a table"),
            feature("@FROM INFILE ", "FROM INFILE", "Send the file as the request's body, or use ./shardgate load"),
            feature("@INTO OUTFILE ", "INTO OUTFILE", "Save the response on the client"),
            feature("\\b(ADD|CLEAR|DROP|MATERIALIZE|MODIFY) @STATISTICS ", "ALTER TABLE … $1 STATISTICS", LEAVE_OUT),
            feature(
                    "\\bMODIFY @QUERY ",
                    "MODIFY QUERY together with other alterations",
                    "Send it as a statement of its own"),
            feature(
                    "\\bADD @ENUM VALUES |@ADD ENUM VALUES ",
                    "ADD ENUM VALUES",
                    "Use MODIFY COLUMN with the whole new type"),
            feature("\\b(ATTACH|DETACH|DETACHED|DROP|MOVE) @PART ", "A command on one part", "Name its partition"),
            feature("@(FREEZE|UNFREEZE|FETCH(?= PART))", "ALTER TABLE … $1", "Use ./shardgate backup and restore"),
            feature(
                    "\\bTO @(DISK|SHARD|VOLUME) ",
                    "MOVE PARTITION TO $1",
                    "Leave the statement out: a node has one disk"),
            feature(
                    "@APPLY (DELETED|PATCHES) ",
                    "ALTER TABLE … APPLY $1",
                    "Leave it out: DELETE and UPDATE rewrite the parts"),
            feature("@CLONE AS ", "CLONE AS", "Use CREATE TABLE … AS, and then INSERT SELECT"),
            feature(
                    "^CREATE .*\\bAS \\w+ @\\( ",
                    "A table that is a table function",
                    "Declare its columns and its engine"),
            feature(
                    "@REFRESH ",
                    "A refreshable view (REFRESH)",
                    "Use a materialized view, or run INSERT SELECT on a schedule"),
            feature("@(CLEANUP|DEDUPLICATE) ", "OPTIMIZE … $1", "Use a ReplacingMergeTree, and read it with FINAL"),
            feature("@(OVER|WINDOW|QUALIFY) ", "A window function ($1)", WINDOWS),
            feature(
                    "OVER @\\w|@(?:GROUPS|RANGE|ROWS) (?:BETWEEN|CURRENT|UNBOUNDED) ",
                    "A window's name or frame",
                    "Write only its PARTITION BY and ORDER BY"),
            feature("@-> ", "A lambda function (->) in this place", "Write it as the first argument of a function"),
            feature("@(ANTI|ANY|ASOF|LOCAL|NATURAL|PASTE|SEMI) ", "$1 JOIN", "Use a plain JOIN, or IN"),
            feature("@WITH (CUBE|ROLLUP|TOTALS) ", "WITH $1", GROUPINGS),
            feature("\\bGROUPING @SETS ", "GROUPING SETS", GROUPINGS),
            feature("@WITH (FILL|TIES) ", "WITH $1", ANALYTICS),
            feature("\\bWITH RECURSIVE @", "WITH RECURSIVE", ANALYTICS),
            feature("\\bLIMIT .*@BY ", "LIMIT BY with an offset", ANALYTICS),
            feature("\\bUNION @(SELECT|\\() ", "UNION without ALL or DISTINCT", "Write one of them"),
            feature("\\bIS (NOT )?@(TRUE|FALSE|UNKNOWN) ", "IS $2", "Use = and IS NULL"),
            feature("\\b(ALL|ANY|SOME) \\( @SELECT ", "A comparison with $1 of a subquery", "Use IN, min or max"),
            feature("\\bSELECT TOP @", "TOP", "Use LIMIT"),
            feature("\\bOFFSET \\S+ @ROWS? ", "OFFSET … ROWS", "Use LIMIT and OFFSET"),
            feature("@FETCH ", "FETCH", "Use LIMIT"),
            feature(
                    "\\b(LIMIT|OFFSET) (@\\(|@[A-Z]\\w* \\(|\\d+ @\\? \\w)",
                    "An expression after $1",
                    "Write a number or a query parameter"),
            feature(
                    "@(IGNORE|RESPECT) NULLS ",
                    "$1 NULLS",
                    "Aggregates skip NULL. To keep it, wrap the value in a tuple"),
            feature("@FILTER ", "FILTER", "Use the aggregate's -If form, such as countIf"),
            feature("\\? @(APPLY|EXCEPT|REPLACE) ", "$1 after *", "List the columns"),
            feature("\\? EXCEPT (\\( )?@(SELECT|WITH) ", "EXCEPT", "Use NOT IN"),
            feature("\\? EXCEPT (\\( )?@\\? ", "EXCEPT with a pattern", "List the columns to leave out"),
            feature("@(EXCEPT|INTERSECT) ", "$1", "Use IN or NOT IN"),
            feature("@SAMPLE ", "SAMPLE", "Filter by a hash, as in cityHash64(id) % 10 = 0"),
            feature("@COLLATE ", "COLLATE", "Leave it out: strings are ordered by their bytes"),
            feature(
                    "@(COMMENT|PARTITION|SETTINGS) ",
                    "$1 in this place",
                    "Move it to the end of the statement, or leave it out"));

    private UnsupportedSyntax() {}

    static ShardgateException error(String feature, String alternative) {
        return ErrorCode.NOT_IMPLEMENTED.exception(feature + " is not supported. " + alternative);
    }

    static Optional<ShardgateException> recognize(Token offending, TokenStream tokens) {
        String surroundings = nearbyTokens(offending.getTokenIndex(), tokens);
        for (Feature feature : FEATURES) {
            Matcher matcher = feature.pattern().matcher(surroundings);
            if (matcher.find()) {
                StringBuilder named = new StringBuilder();
                matcher.appendReplacement(named, feature.name());
                return Optional.of(error(named.substring(matcher.start()), feature.alternative()));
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

    private static Feature feature(String pattern, String name, String alternative) {
        return new Feature(Pattern.compile(pattern), name, alternative);
    }
}
