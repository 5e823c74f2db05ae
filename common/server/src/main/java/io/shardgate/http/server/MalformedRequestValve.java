package io.shardgate.http.server;

import static java.util.Objects.requireNonNullElse;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.http.ErrorResponseAdvice;
import io.shardgate.protocol.HttpStatuses;
import java.io.IOException;
import java.io.Writer;
import org.apache.catalina.connector.Request;
import org.apache.catalina.connector.Response;
import org.apache.catalina.valves.ErrorReportValve;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import tools.jackson.databind.json.JsonMapper;

/** Gives a request that Tomcat cannot parse the same kind of error as the routes give, in place of an HTML page. */
public final class MalformedRequestValve extends ErrorReportValve {
    private final ErrorResponseAdvice errors;
    private final JsonMapper json;

    public MalformedRequestValve(ErrorResponseAdvice errors, JsonMapper json) {
        this.errors = errors;
        this.json = json;
    }

    @Override
    protected void report(Request request, Response response, @Nullable Throwable thrown) {
        HttpStatus status = HttpStatus.resolve(response.getStatus());
        if (status == null
                || !status.is4xxClientError()
                || response.getContentWritten() > 0
                || !response.setErrorReported()) {
            return;
        }
        // Tomcat's own message may quote the URL, and with it a password.
        ShardgateException failure = ErrorCode.BAD_ARGUMENTS
                .exception("The request cannot be read as HTTP (" + status.getReasonPhrase() + "). Percent-encode the"
                        + " URL, and keep it and the headers within server.max-http-request-header-size. Send long SQL"
                        + " in the body")
                .withKind(HttpStatuses.kindOf(status.value()));
        boolean isRest = requireNonNullElse(request.getRequestURI(), "").startsWith("/api/");
        ResponseEntity<Object> answer = errors.answer(failure, isRest ? "/api/" : "/");
        answer.getHeaders().toSingleValueMap().forEach(response::setHeader);
        try {
            Writer out = response.getReporter();
            if (out != null) {
                out.write(answer.getBody() instanceof String text ? text : json.writeValueAsString(answer.getBody()));
                response.finishResponse();
            }
        } catch (IOException clientLeft) {
            getContainer().getLogger().debug("A client left before its refusal was complete", clientLeft);
        }
    }
}
