package io.shardgate.querylog;

import io.shardgate.settings.LogSettings;
import io.shardgate.settings.Settings;
import io.shardgate.settings.StatementSettings;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Takes passwords and rows out of what is logged. It works on text alone, because a statement that does not parse has
 * them too, and in doubt it hides.
 */
public final class Redaction {
    static final String HIDDEN = "[HIDDEN]";
    static final int MAX_CHARS = 8192;

    private static final int MAX_ERROR_CHARS = 2048;
    private static final int MAX_SETTINGS = 64;
    private static final int MAX_SETTING_CHARS = 1024;

    /** A secret may follow any of these: a telling word, or a function or an engine that takes credentials. */
    private static final Pattern BEFORE_SECRET = Pattern.compile(
            "(?i)passw|secret|credential|(?:access|account|api|private)_?key|(?:auth|session|access)_?token"
                    + "|\\b(?:identified|pwd|param_|named\\s+collection|authorization)"
                    + "|\\b(?:remote|cluster|s3|gcs|oss|cosn|url|azure|hdfs|iceberg|deltalake|hudi|paimon|datalake|arrowflight"
                    + "|(?:materialized)?(?:mysql|postgresql)|mongodb|redis|jdbc|odbc|externaldistributed|ytsaurus|kafka|rabbitmq"
                    + "|nats|source|disk|backup|hmac|(?:aes_|try)?(?:en|de)crypt)"
                    + "(?:secure|cluster|allreplicas|queue|s3|azure|hdfs|catalog|blobstorage|_mysql)*+[`\"]?\\s*+(?:\\(|/\\*|--)"
                    + "|://(?=[^/\\s]{0,512}@)|[?&](?:sig|x-amz-signature|token|key)=");

    /** Comments, quoted text, numbers and words. A quote or a comment that is left open runs to the end. */
    private static final Pattern TOKEN = Pattern.compile("(?s)(?<comment>(?:--|//|#[ !])[^\\n]*+|/\\*.*?(?:\\*/|\\z))"
            + "|(?<literal>'(?:[^'\\\\]++|\\\\.?+|'')*+'?|\\$(?<tag>\\w*+)\\$.*?(?:\\$\\k<tag>\\$|\\z)|[‘“][^’”]*+.?|\\d[\\w.]*+)"
            + "|`(?:[^`\\\\]++|\\\\.?+)*+`?|\"(?:[^\"\\\\]++|\\\\.?+)*+\"?|(?<word>\\w++)");

    private static final Pattern BEFORE_ROWS = Pattern.compile("(?i)\\bVALUES\\b|\\bFORMAT\\s++\\w++(?=\\s*+[^\\s;])");
    private static final Pattern QUOTED = Pattern.compile("(?s)['`\"].*['`\"]");

    /** The readers of the text formats quote the rest of a line after these words. */
    private static final Pattern QUOTED_LINE = Pattern.compile("(?s)\\b(at|but|line|found|begins with) '.*'");

    private Redaction() {}

    /** @param hidesLiterals whether all literals are hidden, and not only those that may be secrets */
    static String ofParsed(String sql, boolean hidesLiterals) {
        String text = cut(sql, MAX_CHARS).strip();
        Matcher secret = BEFORE_SECRET.matcher(text);
        int from = hidesLiterals ? 0 : text.length();
        int first = text.length();
        while (secret.find()) {
            first = Math.min(first, secret.start());
            if (text.charAt(secret.end() - 1) == '(') {
                // An argument may be a password without quotes.
                return withoutLiterals(text.substring(0, secret.end()), Math.min(from, first), first) + HIDDEN;
            }
        }
        return withoutLiterals(text, Math.min(from, first), first);
    }

    /** Here a password or a row may lack its quotes, so the text ends where one could begin. */
    static String ofUnparsed(String sql) {
        String text = cut(sql, MAX_CHARS).strip();
        int end = Math.min(endOfFirst(BEFORE_SECRET, text), endOfFirst(BEFORE_ROWS, text));
        return withoutLiterals(text.substring(0, end), 0, end) + (end < text.length() ? " " + HIDDEN : "");
    }

    /** Returns a text that is the same for statements which differ only in their literals. */
    public static String normalized(String sql) {
        return withoutLiterals(sql, 0, sql.length()).replaceAll("\\s+", " ");
    }

    static boolean mayHoldSecret(String text) {
        return text.length() > MAX_CHARS || BEFORE_SECRET.matcher(text).find();
    }

    /** @param hidesQuotes whether all that the message quotes is hidden, and not only the rest of a row */
    static String ofError(String message, boolean hidesQuotes) {
        String text = cut(message, MAX_ERROR_CHARS);
        // A quote that the cut has left open would not be found.
        String closed = text.length() < message.length() ? text + "'" : text;
        return hidesQuotes || BEFORE_SECRET.matcher(closed).find()
                ? QUOTED.matcher(closed).replaceFirst(HIDDEN)
                : QUOTED_LINE.matcher(closed).replaceFirst("$1 " + HIDDEN);
    }

    /** A name that is no setting may be a misspelt {@code password}, so it is left out. */
    static Map<String, String> ofSettings(Map<String, String> settings) {
        Map<String, String> shown = new TreeMap<>();
        settings.forEach((name, value) -> {
            boolean hasRoom = shown.size() < MAX_SETTINGS || name.equals(LogSettings.COMMENT.name());
            if (hasRoom && StatementSettings.REGISTRY.knows(name) && !value.equals(Settings.DEFAULT)) {
                shown.put(
                        cut(name, MAX_SETTING_CHARS),
                        mayHoldSecret(name) || mayHoldSecret(value) ? HIDDEN : cut(value, MAX_SETTING_CHARS));
            }
        });
        return shown;
    }

    static String cut(String text, int maxChars) {
        return text.length() <= maxChars ? text : text.substring(0, maxChars - 1) + "…";
    }

    private static int endOfFirst(Pattern pattern, String text) {
        Matcher found = pattern.matcher(text);
        return found.find() ? found.end() : text.length();
    }

    /**
     * @param from where literals and comments begin to be hidden
     * @param secretsFrom where a name after {@code =} begins to count as a literal
     */
    private static String withoutLiterals(String text, int from, int secretsFrom) {
        if (from >= text.length()) {
            return text;
        }
        StringBuilder shown = new StringBuilder();
        Matcher token = TOKEN.matcher(text);
        int copied = 0;
        for (int end = 0; token.find(); end = token.end()) {
            boolean isComment = token.start("comment") >= 0;
            if (isComment && token.group().indexOf("/*", 2) >= 0) {
                // Comments nest, so what follows may be read with its quotes inside out.
                return shown.append(text, copied, token.start()) + HIDDEN;
            }
            boolean isValue = token.start() > secretsFrom
                    && text.substring(end, token.start()).contains("=");
            if (token.end() > from && (isComment || isValue || token.start("literal") >= 0)) {
                shown.append(text, copied, token.start()).append(isComment ? "" : "?");
                copied = token.end();
            }
        }
        return shown.append(text, copied, text.length()).toString().strip();
    }
}
