package io.shardgate.http;

import io.shardgate.interpreter.Interpreter;
import io.shardgate.interpreter.Session;
import io.shardgate.io.DataFolder;
import io.shardgate.settings.RequestLimits;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.nio.file.Path;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestMethod;
import org.springframework.web.bind.annotation.RestController;

/** ClickHouse's HTTP interface. */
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
                request.queryId().map(HeaderText::shortened).orElseGet(HeaderText::randomId));
        // The session is held first, so that it cannot expire during a slow upload.
        try (SessionStore.Handle session = request.sessionIn(sessions);
                SpooledRequestBody upload =
                        receiver.receive(servletRequest, request.compressions(), request.queryId())) {
            Session start = request.over(session.session());
            try (ClickHouseResponse reply = new ClickHouseResponse(request, session, upload, scratch)) {
                interpreter.run(request.script(upload.open(), limits.statementBytes()), start, reply);
                reply.send(response, start.settings());
            }
        }
    }
}
