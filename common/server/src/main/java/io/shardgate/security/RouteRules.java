package io.shardgate.security;

import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.springframework.http.server.PathContainer;
import org.springframework.http.server.RequestPath;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;

/** What each route needs. Paths are matched as Spring MVC matches them, and one that is not listed needs an admin. */
final class RouteRules {
    enum Need {
        NOTHING,
        /** Anyone gets an answer, and a user may get more. */
        OPTIONAL_USER,
        CLUSTER_SECRET,
        ANY_USER,
        DESCRIBE,
        INSERT,
        READ,
        ADMIN
    }

    private record Rule(Predicate<String> method, PathPattern path, Need need) {}

    private static final Predicate<String> POST = "POST"::equals;
    static final Predicate<String> GET = Set.of("GET", "HEAD")::contains;

    /** The first that matches applies. */
    private static final List<Rule> RULES = List.of(
            rule(POST, "/api/v1/tables/*/*/rows", Need.INSERT),
            // The interpreter asks more of each statement.
            rule(GET.or(POST), "/", Need.DESCRIBE),
            rule(method -> true, "/internal/**", Need.CLUSTER_SECRET),
            rule(GET, "/ping", Need.NOTHING),
            rule(GET, "/actuator/health/**", Need.OPTIONAL_USER),
            rule(GET, "/actuator/prometheus", Need.ANY_USER),
            rule(GET, "/v3/api-docs", Need.ANY_USER),
            rule(GET, "/api/v1/inserts/*", Need.DESCRIBE),
            rule(GET, "/api/v1/tables", Need.DESCRIBE),
            rule(GET, "/api/**", Need.READ),
            rule(GET, "/console/**", Need.READ),
            rule(GET, "/actuator/queue", Need.READ));

    private RouteRules() {}

    static Need needOf(HttpServletRequest request) {
        String method = request.getMethod();
        PathContainer path = RequestPath.parse(request.getRequestURI(), request.getContextPath())
                .pathWithinApplication();
        boolean isPing = GET.test(method) && path.value().equals("/") && request.getQueryString() == null;
        if (isPing) {
            return Need.NOTHING;
        }
        for (Rule rule : RULES) {
            if (rule.method().test(method) && rule.path().matches(path)) {
                return rule.need();
            }
        }
        return Need.ADMIN;
    }

    private static Rule rule(Predicate<String> method, String pattern, Need need) {
        return new Rule(method, PathPatternParser.defaultInstance.parse(pattern), need);
    }
}
