package io.shardgate.http;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.web.HttpRequestHandler;
import org.springframework.web.servlet.HandlerExceptionResolver;

/**
 * Serves the few routes that rows take, ahead of Spring MVC: finding a controller and binding its arguments costs as much
 * as parsing and routing a small insert. Failures are rendered as everywhere else.
 */
public final class DirectRoutes extends HttpFilter {
    private static final long serialVersionUID = 1;

    private final transient Map<String, HttpRequestHandler> handlers = new HashMap<>();
    private final transient HandlerExceptionResolver failures;

    public DirectRoutes(List<DirectRoute> routes, HandlerExceptionResolver failures) {
        routes.forEach(route -> handlers.put(route.path(), route.handler()));
        this.failures = failures;
    }

    @Override
    protected void doFilter(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        HttpRequestHandler handler = request.getMethod().equals("POST")
                ? handlers.get(request.getRequestURI()
                        .substring(request.getContextPath().length()))
                : null;
        if (handler == null) {
            chain.doFilter(request, response);
            return;
        }
        try {
            handler.handleRequest(request, response);
        } catch (IOException | RuntimeException failure) {
            if (!response.isCommitted()) {
                response.resetBuffer();
            }
            if (failures.resolveException(request, response, null, failure) == null) {
                throw failure;
            }
        }
    }
}
