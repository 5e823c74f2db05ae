package io.shardgate.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.shardgate.binary.ByteWriter;
import io.shardgate.client.InternalRoutes;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ErrorKind;
import io.shardgate.error.ShardgateException;
import io.shardgate.protocol.FailureCodec;
import io.shardgate.protocol.HttpStatuses;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.MediaType;
import org.springframework.http.ProblemDetail;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;

/**
 * Turns every failure into an HTTP response. The path decides the form: an RFC 9457 problem under {@code /api}, a
 * binary failure under {@code /internal}, and ClickHouse's error text everywhere else.
 */
@RestControllerAdvice
public class ErrorResponseAdvice {
    private static final Logger LOG = LoggerFactory.getLogger(ErrorResponseAdvice.class);
    private static final String RETRY_AFTER_SECONDS = "1";

    private final Meter.MeterProvider<Counter> failures;

    /** Tomcat needs this advice before the rest of the process exists. */
    private final ObjectProvider<RequestTracking> tracking;

    ErrorResponseAdvice(MeterRegistry meters, ObjectProvider<RequestTracking> tracking) {
        this.tracking = tracking;
        failures = Counter.builder("shardgate.http.failures")
                .description("Requests that were answered with an error")
                .withRegistry(meters);
    }

    @ExceptionHandler({RuntimeException.class, IOException.class})
    @Nullable
    ResponseEntity<Object> render(Exception thrown, HttpServletRequest request, HttpServletResponse response) {
        if (response.isCommitted()) {
            LOG.debug("A client left before its answer was complete", thrown);
            return null;
        }
        ShardgateException failure = ShardgateException.of(thrown);
        try {
            tracking.ifAvailable(log -> log.failed(request, failure));
        } catch (RuntimeException bug) {
            // A handler that throws leaves the response as it is, and a filter's refusal would go out as an empty 200.
            LOG.error("A failed request could not be logged", bug);
        }
        return answer(failure, request.getRequestURI());
    }

    /** Counts a failure that a client of either protocol is sent, and logs it if it is a bug. */
    public void count(ShardgateException failure) {
        failures.withTag("error", failure.code().name()).increment();
        if (failure.code() == ErrorCode.LOGICAL_ERROR) {
            LOG.error("A request failed unexpectedly", failure);
        }
    }

    /** Counts the failure, and returns the response in the form that callers of this path expect. */
    public ResponseEntity<Object> answer(ShardgateException failure, String path) {
        count(failure);
        ResponseEntity.BodyBuilder reply = ResponseEntity.status(HttpStatuses.of(failure.kind()))
                .header(
                        "X-ClickHouse-Exception-Code",
                        Integer.toString(failure.code().number()));
        if (failure.retryAfter().isPresent()) {
            reply.header(
                    HttpHeaders.RETRY_AFTER,
                    Long.toString(failure.retryAfter().get().toSeconds()));
        } else if (failure.kind() == ErrorKind.UNAVAILABLE) {
            reply.header(HttpHeaders.RETRY_AFTER, RETRY_AFTER_SECONDS);
        }
        if (path.startsWith("/api/")) {
            return reply.contentType(MediaType.APPLICATION_PROBLEM_JSON).body(problem(failure));
        }
        if (path.startsWith(InternalRoutes.PREFIX)) {
            ByteWriter bytes = new ByteWriter();
            FailureCodec.write(failure, bytes);
            return reply.contentType(MediaType.valueOf(InternalRoutes.FAILURE_TYPE))
                    .body(bytes.toBytes());
        }
        return reply.contentType(new MediaType(MediaType.TEXT_PLAIN, UTF_8)).body(failure.describe() + "\n");
    }

    private static ProblemDetail problem(ShardgateException failure) {
        ProblemDetail problem = ProblemDetail.forStatusAndDetail(
                HttpStatusCode.valueOf(HttpStatuses.of(failure.kind())), failure.message());
        problem.setTitle(failure.code().name());
        problem.setProperty("code", failure.code().number());
        failure.details().forEach(problem::setProperty);
        return problem;
    }
}
