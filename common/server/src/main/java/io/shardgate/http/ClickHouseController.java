package io.shardgate.http;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestMethod;
import org.springframework.web.bind.annotation.RestController;

/** Serves ClickHouse's HTTP interface: SQL at {@code /}, and {@code /ping}. */
@RestController
public class ClickHouseController {
    private final StatementRunner runner;

    ClickHouseController(StatementRunner runner) {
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
        response.setHeader(
                "X-ClickHouse-Query-Id",
                request.queryId().map(HeaderText::shortened).orElseGet(ClickHouseController::randomQueryId));
        runner.run(request, response);
    }

    /** A query ID need not be secret, so this avoids the lock of the secure generator in {@link UUID#randomUUID}. */
    private static String randomQueryId() {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        return new UUID(random.nextLong(), random.nextLong()).toString();
    }
}
