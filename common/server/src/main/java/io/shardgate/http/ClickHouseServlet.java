package io.shardgate.http;

import io.shardgate.querylog.QueryOrigin;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.function.Supplier;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.web.servlet.HandlerExceptionResolver;

/**
 * Serves ClickHouse's HTTP interface: SQL at {@code /}, and {@code /ping}. It is no controller, because it needs nothing
 * of Spring MVC, whose dispatch is a tenth of what a small insert costs a gateway.
 */
public final class ClickHouseServlet extends HttpServlet {
    /** The pattern that matches {@code /} and nothing below it. */
    public static final String ROOT = "";

    public static final String PING = "/ping";

    private static final long serialVersionUID = 1;

    private final transient Supplier<StatementRunner> runner;
    private final transient Supplier<RequestTracking> tracking;
    private final transient HandlerExceptionResolver errors;

    public ClickHouseServlet(
            Supplier<StatementRunner> runner, Supplier<RequestTracking> tracking, HandlerExceptionResolver errors) {
        this.runner = runner;
        this.tracking = tracking;
        this.errors = errors;
    }

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        if (request.getServletPath().equals(PING)) {
            ping(response);
        } else {
            serve(request, response);
        }
    }

    @Override
    protected void doPost(HttpServletRequest request, HttpServletResponse response) throws IOException {
        if (request.getServletPath().equals(PING)) {
            response.sendError(HttpServletResponse.SC_METHOD_NOT_ALLOWED);
        } else {
            serve(request, response);
        }
    }

    private void serve(HttpServletRequest request, HttpServletResponse response) throws IOException {
        try {
            run(new ClickHouseRequest(request), response);
        } catch (IOException | RuntimeException failure) {
            if (!response.isCommitted()) {
                response.setHeader(HttpHeaders.CONTENT_TYPE, null);
                response.resetBuffer();
            }
            if (errors.resolveException(request, response, null, failure) == null) {
                throw failure;
            }
        }
    }

    private void run(ClickHouseRequest request, HttpServletResponse response) throws IOException {
        if (request.isPing()) {
            ping(response);
            return;
        }
        String queryId = request.queryId().orElseGet(QueryOrigin::newQueryId);
        response.setHeader("X-ClickHouse-Query-Id", HeaderText.shortened(queryId));
        tracking.get().trackStatements(request, queryId, tracker -> {
            runner.get().run(request, response, tracker);
            return response;
        });
    }

    private static void ping(HttpServletResponse response) throws IOException {
        response.setContentType(MediaType.TEXT_PLAIN_VALUE);
        response.getOutputStream().print("Ok.\n");
    }
}
