package io.shardgate.querylog;

import io.shardgate.concurrent.TimeAndRandom;
import io.shardgate.error.ErrorCode;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes who changed what to the ordinary log, one line each. Anyone can cause a refusal, so only some of those a second
 * get a line, and the next line counts the others.
 */
public final class AuditLog {
    private static final Logger LOG = LoggerFactory.getLogger(AuditLog.class);
    private static final int REFUSALS_A_SECOND = 10;
    private static final int MAX_LINE_CHARS = 4096;
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");

    private long second;
    private int refusalsInSecond;
    private long leftOut;

    /** Logs a call of the REST API that changes something. */
    public void called(String user, String address, String route, Map<String, String> parameters, int status) {
        StringJoiner call = new StringJoiner("&", route + "?", "").setEmptyValue(route);
        new TreeMap<>(parameters)
                .forEach((name, value) -> call.add(
                        name + "=" + (Redaction.mayHoldSecret(name + "=" + value) ? Redaction.HIDDEN : value)));
        String line = who(user, address) + " called " + quoted(call.toString()) + ": status " + status;
        if (status < 400) {
            LOG.info("{}", line);
        } else {
            refusal(line);
        }
    }

    public void loginFailed(String address) {
        refusal("A login from " + address + " failed");
    }

    void ended(QueryLogEntry entry) {
        QueryLogEntry.Failure failure = entry.failure();
        if (failure != null && failure.code() == ErrorCode.AUTHENTICATION_FAILED.number()) {
            loginFailed(entry.origin().address());
        } else if (entry.statement().kind().isAudited()) {
            String statement = statement(entry.origin(), entry.statement());
            if (failure == null) {
                LOG.info("{}: done", statement);
            } else {
                refusal(statement + ": failed with " + ErrorCode.of(failure.code()));
            }
        }
    }

    /** ClickHouse may have refused it, so it has no more right to a line than a refusal has. */
    void passedThrough(QueryOrigin origin, StatementDescription statement) {
        if (statement.kind().isAudited()) {
            refusal(statement(origin, statement) + ": passed to ClickHouse");
        }
    }

    private void refusal(String line) {
        long before = admitRefusal();
        if (before >= 0) {
            LOG.info("{}{}", line, before == 0 ? "" : " (" + before + " earlier refusals have no line)");
        }
    }

    /** Returns how many were left out since the last line, or -1 if this one is left out too. */
    private synchronized long admitRefusal() {
        long now = TimeUnit.NANOSECONDS.toSeconds(TimeAndRandom.current().nanoTime());
        refusalsInSecond = now == second ? refusalsInSecond + 1 : 1;
        second = now;
        if (refusalsInSecond > REFUSALS_A_SECOND) {
            leftOut++;
            return -1;
        }
        long before = leftOut;
        leftOut = 0;
        return before;
    }

    private static String statement(QueryOrigin origin, StatementDescription statement) {
        return who(origin.user(), origin.address()) + " ran " + quoted(statement.text()) + " in "
                + quoted(statement.database()) + " as query " + quoted(origin.queryId());
    }

    private static String who(String user, String address) {
        return "User " + quoted(user) + " at " + address;
    }

    /** A client's text can neither end its quotes nor begin a line. */
    static String quoted(String text) {
        String escaped = Redaction.cut(text, MAX_LINE_CHARS)
                .replace("\\", "\\\\")
                .replace("\"", "\\\"")
                .replace("\n", "\\n");
        return '"'
                + UNPRINTABLE
                        .matcher(escaped)
                        .replaceAll(found -> "\\\\u%04x".formatted(found.group().codePointAt(0)))
                + '"';
    }
}
