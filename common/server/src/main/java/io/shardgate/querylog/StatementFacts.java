package io.shardgate.querylog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.settings.Settings;
import io.shardgate.sql.ast.Select;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.ast.TableName;
import io.shardgate.sql.parser.SqlToken;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a request knows of its current statement. Making one costs next to nothing, because the text is examined only
 * by {@link #describe}, which most successful inserts never need.
 *
 * @param text as the client sent it, so it must not be shown
 * @param statement null if Shardgate has not parsed the text
 */
public record StatementFacts(
        Handling handling,
        String text,
        @Nullable Statement statement,
        String database,
        Supplier<Map<String, String>> settings) {
    private static final int MAX_TABLES = 32;
    private static final int MAX_NAME_CHARS = 256;
    private static final String NAME = "(\\w{1,256}|`[^`\\n]{1,256}`|\"[^\"\\n]{1,256}\")";
    private static final Pattern INSERT_START =
            Pattern.compile("(?i)INSERT\\s+INTO\\s+(?:TABLE\\s+)?" + NAME + "(?:\\." + NAME + ")?");

    public enum Handling {
        PARSED,
        /** The text may be anything, even rows. */
        UNPARSED,
        /** ClickHouse runs and logs it. */
        PASSED_READ,
        PASSED_CHANGE,
        /** A shard's part of a query, which the gateway logs. */
        SHARD_PART
    }

    public static StatementFacts parsed(String text, Statement statement, String database, Settings settings) {
        return new StatementFacts(Handling.PARSED, text, statement, database, settings::explicitValues);
    }

    public static StatementFacts unparsed(String text, String database, Map<String, String> settings) {
        return new StatementFacts(Handling.UNPARSED, text, null, database, () -> settings);
    }

    public static StatementFacts passedThrough(
            byte[] text, boolean onlyReads, String database, Map<String, String> settings) {
        Map<String, String> copy = Map.copyOf(settings);
        return new StatementFacts(
                onlyReads ? Handling.PASSED_READ : Handling.PASSED_CHANGE,
                new String(text, UTF_8),
                null,
                database,
                () -> copy);
    }

    public static StatementFacts shardPart(String text, Select select, Map<String, String> settings) {
        return new StatementFacts(
                Handling.SHARD_PART, text, new Statement.Query(select, Map.of(), ""), "", () -> settings);
    }

    /** An insert that has come without SQL, over REST or from Kafka. */
    public static StatementFacts insert(TableName table, Supplier<Map<String, String>> settings) {
        Statement insert = new Statement.InsertData(table, List.of(), Map.of(), "");
        return new StatementFacts(Handling.PARSED, "", insert, table.database(), settings);
    }

    /** An insert reads its whole query before it stores a row, so stopping that query stores nothing. */
    boolean canBeStopped() {
        Statement inner = inner();
        return handling == Handling.PASSED_READ
                || inner instanceof Statement.Query
                || inner instanceof Statement.InsertSelect
                || inner instanceof Statement.CreateTableAsSelect;
    }

    boolean isPassedThrough() {
        return handling == Handling.PASSED_READ || handling == Handling.PASSED_CHANGE;
    }

    /** The table of an insert whose rows the client sends. */
    @Nullable
    TableName targetOfRows() {
        return statement instanceof Statement.InsertData insert ? insert.table().inDatabase(database) : null;
    }

    StatementDescription describe() {
        String start = SqlToken.fromFirstWord(text);
        // Long comments must not push the statement out of the part that is kept.
        String sql = text.length() - start.length() > Redaction.MAX_CHARS / 2 ? start : text;
        QueryKind kind = statement instanceof Statement.InsertData ? QueryKind.INSERT : kindOf(start);
        Map<String, String> given = new TreeMap<>(settings.get());
        String shown;
        List<TableName> tables = List.of();
        if (statement != null) {
            given.putAll(ownSettings(statement));
            tables = NamedTables.of(requireNonNull(inner()));
            shown = text.isEmpty()
                    ? "INSERT INTO " + SqlPrinter.print(tables.get(0))
                    : Redaction.ofParsed(sql, mayHoldRows());
        } else if (kind == QueryKind.INSERT) {
            // Nothing says where the rows begin.
            Matcher insert = INSERT_START.matcher(start);
            boolean namesTable = insert.lookingAt();
            tables = namesTable ? List.of(tableOf(insert)) : tables;
            shown = (namesTable ? insert.group() : "INSERT") + " " + Redaction.HIDDEN;
        } else {
            shown = kind != QueryKind.NONE ? Redaction.ofUnparsed(sql) : text.isBlank() ? "" : Redaction.HIDDEN;
        }
        return new StatementDescription(
                Redaction.cut(shown, Redaction.MAX_CHARS),
                kind,
                Redaction.cut(database, MAX_NAME_CHARS),
                tables.stream().map(this::resolved).distinct().limit(MAX_TABLES).toList(),
                Redaction.ofSettings(given));
    }

    String describe(ShardgateException failure) {
        boolean quotesUnknownText = statement == null && failure.code() == ErrorCode.SYNTAX_ERROR;
        // An error about an expression prints it, with its literals.
        boolean quotesRows = mayHoldRows() && !failure.details().containsKey("value");
        return Redaction.ofError(failure.describe(), quotesUnknownText || quotesRows || Redaction.mayHoldSecret(text));
    }

    /** A mutation's literals are new values, or those of rows that someone wants forgotten. */
    private boolean mayHoldRows() {
        Statement inner = inner();
        return handling == Handling.SHARD_PART
                || inner instanceof Statement.InsertSelect
                || inner instanceof Statement.CreateTableAsSelect
                || (inner instanceof Statement.AlterTable alter
                        && !alter.mutations().isEmpty());
    }

    private @Nullable Statement inner() {
        return statement instanceof Statement.WithSettings wrapped ? wrapped.statement() : statement;
    }

    private TableName resolved(TableName table) {
        TableName full = table.inDatabase(database);
        return new TableName(
                Redaction.cut(full.database(), MAX_NAME_CHARS), Redaction.cut(full.table(), MAX_NAME_CHARS));
    }

    private static QueryKind kindOf(String start) {
        int end = 0;
        while (end < start.length() && Character.isLetterOrDigit(start.charAt(end))) {
            end++;
        }
        return QueryKind.ofFirstWord(start.substring(0, end));
    }

    private static TableName tableOf(Matcher insert) {
        UnaryOperator<String> bare = name -> name.replaceAll("^[`\"]|[`\"]$", "");
        return insert.group(2) == null
                ? new TableName("", bare.apply(insert.group(1)))
                : new TableName(bare.apply(insert.group(1)), bare.apply(insert.group(2)));
    }

    private static Map<String, String> ownSettings(Statement statement) {
        if (statement instanceof Statement.Query query) {
            return query.settings();
        } else if (statement instanceof Statement.InsertData insert) {
            return insert.settings();
        } else if (statement instanceof Statement.InsertSelect insert) {
            return insert.settings();
        } else if (statement instanceof Statement.Describe describe) {
            return describe.settings();
        }
        return statement instanceof Statement.WithSettings wrapped ? wrapped.settings() : Map.of();
    }
}
