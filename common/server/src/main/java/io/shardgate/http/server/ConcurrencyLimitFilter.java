package io.shardgate.http.server;

import io.shardgate.error.ErrorCode;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.web.servlet.HandlerExceptionResolver;

/**
 * Refuses a request when its kind has used up its {@link ThreadQuotas quota} of Tomcat's threads. Pings and health
 * probes are never refused.
 */
public final class ConcurrencyLimitFilter extends HttpFilter {
    private static final long serialVersionUID = 1;

    /** None of these routes reads a body, so a client cannot stall them. */
    private static final Set<String> PROBES =
            Set.of("/ping", "/actuator/health/liveness", "/actuator/health/readiness");

    private final transient ThreadQuotas quotas;
    private final transient HandlerExceptionResolver errors;
    private final AtomicInteger running = new AtomicInteger();

    public ConcurrencyLimitFilter(ThreadQuotas quotas, HandlerExceptionResolver errors) {
        this.quotas = quotas;
        this.errors = errors;
    }

    @Override
    protected void doFilter(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        String uri = request.getRequestURI();
        String path = uri.substring(request.getContextPath().length());
        if (isProbe(request, path)) {
            chain.doFilter(request, response);
            return;
        }
        int limit = path.equals("/") || path.startsWith("/api/v1/tables/") ? quotas.statements() : quotas.requests();
        if (!tryEnter(limit)) {
            errors.resolveException(
                    request,
                    response,
                    null,
                    ErrorCode.TOO_MANY_SIMULTANEOUS_QUERIES.exception("This process is busy with " + limit
                            + " requests, and did not run this one. Send it again. If that many are usual, and none is"
                            + " a stalled upload, raise server.tomcat.threads.max"));
            return;
        }
        try {
            chain.doFilter(request, response);
        } finally {
            running.decrementAndGet();
        }
    }

    private static boolean isProbe(HttpServletRequest request, String path) {
        if (!request.getMethod().equals("GET") && !request.getMethod().equals("HEAD")) {
            return false;
        }
        // A GET of / is a ping only if it has no statement, which may come in the URL or in a form.
        return PROBES.contains(path)
                || (path.equals("/") && request.getQueryString() == null && request.getContentType() == null);
    }

    private boolean tryEnter(int limit) {
        for (int count = running.get(); count < limit; count = running.get()) {
            if (running.compareAndSet(count, count + 1)) {
                return true;
            }
        }
        return false;
    }
}
