package io.shardgate.security;

import static org.springframework.security.web.servlet.util.matcher.PathPatternRequestMatcher.pathPattern;

import io.shardgate.auth.Permission;
import jakarta.servlet.http.HttpServletRequest;
import java.util.stream.Stream;
import org.springframework.http.HttpMethod;
import org.springframework.security.authorization.AuthorizationManager;
import org.springframework.security.web.access.intercept.RequestMatcherDelegatingAuthorizationManager;
import org.springframework.security.web.util.matcher.AndRequestMatcher;
import org.springframework.security.web.util.matcher.AnyRequestMatcher;
import org.springframework.security.web.util.matcher.OrRequestMatcher;
import org.springframework.security.web.util.matcher.RequestMatcher;

/** The authorization rules of the HTTP routes, on the main port and on the management port alike. */
final class RouteRules {
    static final RequestMatcher GET_OR_HEAD =
            request -> request.getMethod().equals("GET") || request.getMethod().equals("HEAD");

    /** The routes between the cluster's processes, which take the cluster secret and no user. */
    static final RequestMatcher INTERNAL = pathPattern("/internal/**");

    /** The routes that only say "Ok.". They answer anyone, even a caller whose credentials are wrong. */
    static final RequestMatcher PING = new OrRequestMatcher(
            get("/ping"), new AndRequestMatcher(get("/"), request -> request.getQueryString() == null));

    private RouteRules() {}

    /**
     * Returns the rules for all other routes. The first rule that matches applies, so the inserts come first. A route
     * that is not listed needs all tables, and also {@code admin} unless it is a GET under {@code /api}. At {@code /},
     * the interpreter checks each statement.
     */
    static AuthorizationManager<HttpServletRequest> forUsers() {
        var rules = RequestMatcherDelegatingAuthorizationManager.builder();
        rules.add(post("/"), RouteRule.onOwnTables(Permission.DESCRIBE));
        rules.add(post("/api/v1/tables/{database}/{table}/rows"), RouteRule.onTableInPath(Permission.INSERT));
        rules.add(get("/", "/api/v1/tables", "/api/v1/inserts/*"), RouteRule.onOwnTables(Permission.DESCRIBE));
        rules.add(get("/api/v1/failures", "/api/v1/queries"), RouteRule.onOwnTables(Permission.DESCRIBE));
        rules.add(pathPattern(HttpMethod.DELETE, "/api/v1/queries/*"), RouteRule.onOwnTables(Permission.DESCRIBE));

        rules.requestMatchers(get("/actuator/health/**")).permitAll();
        rules.requestMatchers(get("/v3/api-docs")).authenticated();
        rules.add(get("/actuator/prometheus"), RouteRule.ANY_USER_WITH_ALL_TABLES);
        rules.add(get("/console/**", "/api/v1/overview", "/api/v1/cluster"), RouteRule.onOwnTables(Permission.READ));
        rules.add(
                get("/api/v1/queues", "/api/v1/parked/**", "/api/v1/kafka/consumers"),
                RouteRule.onOwnTables(Permission.READ));
        rules.add(pathPattern("/api/v1/parked/**"), RouteRule.onOwnTables(Permission.ADMINISTER));
        rules.add(post("/api/v1/queues/{database}/{table}/*"), RouteRule.onTableInPath(Permission.ADMINISTER));
        rules.add(get("/api/v1/skipped/**"), RouteRule.onOwnTables(Permission.DESCRIBE));
        rules.add(pathPattern(HttpMethod.DELETE, "/api/v1/skipped/**"), RouteRule.onOwnTables(Permission.ADMINISTER));
        rules.add(get("/api/v1/backups/**"), RouteRule.onAllTables(Permission.ADMINISTER));
        rules.add(get("/api/**", "/actuator/queue"), RouteRule.onAllTables(Permission.READ));
        rules.add(AnyRequestMatcher.INSTANCE, RouteRule.onAllTables(Permission.ADMINISTER));
        return rules.build();
    }

    private static RequestMatcher post(String pattern) {
        return pathPattern(HttpMethod.POST, pattern);
    }

    private static RequestMatcher get(String... patterns) {
        return new AndRequestMatcher(
                GET_OR_HEAD,
                new OrRequestMatcher(Stream.of(patterns)
                        .<RequestMatcher>map(pattern -> pathPattern(pattern))
                        .toList()));
    }
}
