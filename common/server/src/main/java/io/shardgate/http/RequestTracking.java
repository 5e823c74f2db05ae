package io.shardgate.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.auth.User;
import io.shardgate.client.InternalRoutes;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.http.connection.ClientConnection;
import io.shardgate.querylog.AuditLog;
import io.shardgate.querylog.ProcessList;
import io.shardgate.querylog.QueryOrigin;
import io.shardgate.querylog.QueryTracker;
import io.shardgate.querylog.StatementFacts;
import io.shardgate.schema.Schema;
import io.shardgate.sql.ast.TableName;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.util.UriUtils;

/** Enters HTTP requests in the {@link ProcessList}, and logs those that are refused before they reach a controller. */
public final class RequestTracking implements HandlerInterceptor {
    private static final String IS_TRACKED = RequestTracking.class.getName();
    private static final Pattern ROWS_ROUTE = Pattern.compile("/api/v1/tables/([^/]+)/([^/]+)/rows");
    private static final Set<String> READING_METHODS = Set.of("GET", "HEAD", "OPTIONS");

    private final ProcessList processes;
    private final AuditLog audit;
    private final StatementRunner runner;

    public interface Work<T> {
        T run(QueryTracker tracker) throws IOException;
    }

    public RequestTracking(ProcessList processes, AuditLog audit, StatementRunner runner) {
        this.processes = processes;
        this.audit = audit;
        this.runner = runner;
    }

    /** Tracks a request to {@code /}, whose runner reports each statement. */
    void trackStatements(ClickHouseRequest request, String queryId, Work<?> work) throws IOException {
        track(
                request.servletRequest(),
                originOf(request.servletRequest(), queryId),
                StatementFacts.unparsed(
                        request.query(), request.database().orElse(Schema.DEFAULT_DATABASE), request.settings()),
                work);
    }

    <T> T trackInsert(HttpServletRequest request, TableName table, Work<T> work) throws IOException {
        Map<String, String> parameters = parametersOf(request);
        QueryOrigin origin = originOf(request, queryIdOf(request, parameters));
        return track(request, origin, StatementFacts.insert(table, () -> parameters), work);
    }

    public <T> T track(HttpServletRequest request, QueryOrigin origin, StatementFacts first, Work<T> work)
            throws IOException {
        request.setAttribute(IS_TRACKED, true);
        try (QueryTracker tracker = processes.begin(origin, first, ClientConnection.of(request)::isGone)) {
            try {
                return work.run(tracker);
            } catch (IOException | RuntimeException failure) {
                tracker.failed(failure);
                throw failure;
            }
        }
    }

    /** Takes every failure that a client is sent. Those of tracked requests are in the log already. */
    void failed(HttpServletRequest request, ShardgateException failure) {
        if (request.getAttribute(IS_TRACKED) != null) {
            return;
        }
        Map<String, String> parameters = parametersOf(request);
        if (failure.code() == ErrorCode.AUTHENTICATION_FAILED
                && isBrowser(request)
                && !hasCredentials(request, parameters)) {
            // A browser sends its credentials only once it has been asked for them, so nothing has failed yet.
            return;
        }
        StatementFacts statement = statementOf(request, parameters);
        if (statement != null) {
            processes.refused(originOf(request, queryIdOf(request, parameters)), statement, failure);
        } else if (failure.code() == ErrorCode.AUTHENTICATION_FAILED && hasCredentials(request, parameters)) {
            audit.loginFailed(request.getRemoteAddr());
        }
    }

    /** Says in the ordinary log who has discarded, replayed, stopped or restored something. */
    @Override
    public void afterCompletion(
            HttpServletRequest request, HttpServletResponse response, Object handler, @Nullable Exception failure) {
        if (READING_METHODS.contains(request.getMethod())
                || request.getAttribute(IS_TRACKED) != null
                || !pathOf(request).startsWith("/api/")) {
            return;
        }
        audit.called(
                userOf(request),
                request.getRemoteAddr(),
                request.getMethod() + " " + pathOf(request),
                parametersOf(request),
                response.getStatus());
    }

    private QueryOrigin originOf(HttpServletRequest request, String queryId) {
        return QueryOrigin.of(
                userOf(request),
                request.getRemoteAddr(),
                request.getRemotePort(),
                QueryOrigin.HTTP,
                queryId,
                Objects.requireNonNullElse(request.getHeader(HttpHeaders.USER_AGENT), ""));
    }

    private String userOf(HttpServletRequest request) {
        User user = RequestUser.of(request);
        try {
            return user.equals(User.ANONYMOUS) ? "" : runner.nameOf(user, request);
        } catch (ShardgateException malformed) {
            return "";
        }
    }

    private static @Nullable StatementFacts statementOf(HttpServletRequest request, Map<String, String> parameters) {
        String path = pathOf(request);
        if (path.equals("/")) {
            return StatementFacts.unparsed(
                    parameters.getOrDefault("query", ""),
                    parameters.getOrDefault("database", Schema.DEFAULT_DATABASE),
                    parameters);
        }
        Matcher rows = ROWS_ROUTE.matcher(path);
        return rows.matches() && request.getMethod().equals("POST")
                ? StatementFacts.insert(new TableName(decoded(rows.group(1)), decoded(rows.group(2))), () -> parameters)
                : null;
    }

    private static String queryIdOf(HttpServletRequest request, Map<String, String> parameters) {
        String given = parameters.getOrDefault("query_id", request.getHeader("X-ClickHouse-Query-Id"));
        return given == null || given.isEmpty() ? QueryOrigin.newQueryId() : given;
    }

    private static boolean isBrowser(HttpServletRequest request) {
        String agent = request.getHeader(HttpHeaders.USER_AGENT);
        return agent != null && agent.startsWith("Mozilla/");
    }

    private static boolean hasCredentials(HttpServletRequest request, Map<String, String> parameters) {
        return parameters.containsKey("user")
                || parameters.containsKey("password")
                || Stream.of(
                                HttpHeaders.AUTHORIZATION,
                                "X-ClickHouse-User",
                                "X-ClickHouse-Key",
                                InternalRoutes.SECRET_HEADER)
                        .anyMatch(header -> request.getHeader(header) != null);
    }

    /** A request whose URL is malformed is logged too. */
    private static Map<String, String> parametersOf(HttpServletRequest request) {
        try {
            return QueryString.parse(request);
        } catch (ShardgateException malformed) {
            return Map.of();
        }
    }

    private static String decoded(String segment) {
        try {
            return UriUtils.decode(segment, UTF_8);
        } catch (IllegalArgumentException malformed) {
            return segment;
        }
    }

    private static String pathOf(HttpServletRequest request) {
        return request.getRequestURI().substring(request.getContextPath().length());
    }
}
