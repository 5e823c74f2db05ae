package io.shardgate.http;

import io.shardgate.interpreter.Interpreter;
import io.shardgate.interpreter.Session;
import io.shardgate.io.DataFolder;
import io.shardgate.settings.RequestLimits;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.nio.file.Path;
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
    private final Interpreter interpreter;
    private final RequestBodyReceiver receiver;
    private final RequestLimits limits;
    private final Path scratch;
    private final SessionStore sessions = new SessionStore(System::nanoTime);

    ClickHouseController(
            Interpreter interpreter, RequestBodyReceiver receiver, RequestLimits limits, DataFolder folder) {
        this.interpreter = interpreter;
        this.receiver = receiver;
        this.limits = limits;
        scratch = folder.scratch();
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
        // The session is opened before the body is received, so that it cannot expire during a slow upload.
        try (SessionStore.Handle session = request.openSession(sessions);
                SpooledRequestBody body = receiver.receive(servletRequest, request.compressions(), request.queryId())) {
            Session start = request.applyTo(session.session());
            request.takeParametersOf(start);
            try (ClickHouseResponse answer = new ClickHouseResponse(request, session, body, scratch)) {
                interpreter.run(request.script(body.open(), limits.statementBytes()), start, answer);
                if (request.closesSession()) {
                    session.end();
                }
                answer.send(response, start.settings());
            }
        }
    }

    /** A query ID need not be secret, so this avoids the lock of the secure generator in {@link UUID#randomUUID}. */
    private static String randomQueryId() {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        return new UUID(random.nextLong(), random.nextLong()).toString();
    }
}
