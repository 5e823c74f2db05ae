package io.shardgate.http;

import io.shardgate.querylog.QueryOrigin;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestMethod;
import org.springframework.web.bind.annotation.RestController;

/** Serves ClickHouse's HTTP interface: SQL at {@code /}, and {@code /ping}. */
@RestController
public class ClickHouseController {
    private final StatementRunner runner;
    private final RequestTracking tracking;

    ClickHouseController(StatementRunner runner, RequestTracking tracking) {
        this.tracking = tracking;
        this.runner = runner;
    }

    @GetMapping("/ping")
    void ping(HttpServletResponse response) throws IOException {
        response.setContentType(MediaType.TEXT_PLAIN_VALUE);
        response.getOutputStream().print("Ok.\n");
    }

    @RequestMapping(
            path = "/",
            method = {RequestMethod.GET, RequestMethod.POST})
    void run(HttpServletRequest servletRequest, HttpServletResponse response) throws IOException {
        ClickHouseRequest request = new ClickHouseRequest(servletRequest);
        if (request.isPing()) {
            ping(response);
            return;
        }
        String queryId = request.queryId().orElseGet(QueryOrigin::newQueryId);
        response.setHeader("X-ClickHouse-Query-Id", HeaderText.shortened(queryId));
        tracking.trackStatements(request, queryId, tracker -> {
            runner.run(request, response, tracker);
            return response;
        });
    }
}
