package io.shardgate.gateway.clickhouse.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.auth.Credentials;
import io.shardgate.gateway.clickhouse.proxy.access.Caller;
import io.shardgate.gateway.clickhouse.proxy.upstream.Call;
import io.shardgate.http.ClickHouseRequest;
import io.shardgate.http.MultipartFields;
import io.shardgate.http.QueryString;
import io.shardgate.interpreter.Session;
import io.shardgate.io.Spool;
import jakarta.servlet.http.Part;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpHeaders;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.io.entity.EntityTemplate;

/**
 * Turns a client's request into a call to ClickHouse. What the gateway has acted on is sent once and as the gateway
 * read it, so that ClickHouse cannot read it otherwise. The client's credentials are never copied.
 */
final class ForwardedCalls {

    private static final Set<String> REPLACED_PARAMETERS = Set.of(
            "user",
            "password",
            Caller.ROLE,
            "query",
            "query_id",
            "database",
            "session_id",
            "session_timeout",
            "session_check",
            "close_session");

    /** These would not fit a statement that is cut out of a script, whose results the gateway joins. */
    private static final Set<String> WHOLE_REQUEST_PARAMETERS = Set.of("compress", "decompress", "wait_end_of_query");

    private static final List<String> HEADERS = List.of(
            HttpHeaders.USER_AGENT,
            HttpHeaders.REFERER,
            "traceparent",
            "tracestate",
            "X-ClickHouse-Format",
            "X-ClickHouse-Quota");

    private ForwardedCalls() {}

    /** The whole request, which has one statement. Its body goes as it came, and so will the response. */
    static Call ofRequest(RequestContext context, Credentials login, Spool body) {
        ClickHouseRequest request = context.request();
        MultipartFields form = request.form();
        Call call;
        if (form.fields().isEmpty() && form.files().isEmpty()) {
            call = start(context, login, new EntityTemplate(body.size(), null, null, body::copyTo), name -> true);
            copyHeader(request, HttpHeaders.CONTENT_ENCODING, call);
            if (!request.query().isEmpty()) {
                call.parameter("query", request.query());
            }
        } else {
            call = start(context, login, formOf(request), name -> !name.startsWith(Session.PARAMETER_PREFIX));
        }
        copyHeader(request, HttpHeaders.ACCEPT_ENCODING, call);
        if (request.closesSession() && context.session().home() != null) {
            call.parameter("close_session", "1");
        }
        return call;
    }

    /** One statement of a script. Its result is not compressed, and begins only once it is known to be whole. */
    static Call ofStatement(RequestContext context, Credentials login, byte[] text) {
        context.request().form().checkHasNoFiles();
        return start(context, login, new ByteArrayEntity(text, null), name -> !WHOLE_REQUEST_PARAMETERS.contains(name))
                .parameter("wait_end_of_query", "1");
    }

    private static Call start(RequestContext context, Credentials login, HttpEntity body, Predicate<String> isWanted) {
        ClickHouseRequest request = context.request();
        Call call = new Call(request.isReadOnly() ? "GET" : "POST", login, body);
        parametersOf(request).forEach((name, value) -> {
            boolean isOverridden = request.settings().containsKey(name)
                    && !context.givenSettings().containsKey(name);
            if (!REPLACED_PARAMETERS.contains(name) && !isOverridden && isWanted.test(name)) {
                call.parameter(name, value);
            }
        });
        context.caller().roles().forEach(role -> call.parameter(Caller.ROLE, role));
        HEADERS.forEach(name -> copyHeader(request, name, call));
        return call.header("X-Forwarded-For", request.servletRequest().getRemoteAddr());
    }

    private static Map<String, String> parametersOf(ClickHouseRequest request) {
        Map<String, String> parameters = new LinkedHashMap<>();
        QueryString.forEach(request.servletRequest(), parameters::put);
        parameters.putAll(request.form().fields());
        return parameters;
    }

    private static void copyHeader(ClickHouseRequest request, String name, Call call) {
        String value = request.servletRequest().getHeader(name);
        if (value != null) {
            call.header(name, value);
        }
    }

    /** Tomcat has taken the form apart. This one has its query, its query parameters and its external tables. */
    private static HttpEntity formOf(ClickHouseRequest request) {
        String boundary = UUID.randomUUID().toString();
        Map<String, String> fields = parametersOf(request);
        fields.keySet().removeIf(name -> !name.startsWith(Session.PARAMETER_PREFIX));
        fields.put("query", request.query());
        return new EntityTemplate(-1, ContentType.parse("multipart/form-data; boundary=" + boundary), null, out -> {
            for (Map.Entry<String, String> field : fields.entrySet()) {
                writePart(
                        boundary,
                        field.getKey(),
                        "",
                        new ByteArrayInputStream(field.getValue().getBytes(UTF_8)),
                        out);
            }
            for (Part file : request.form().files()) {
                try (InputStream content = file.getInputStream()) {
                    writePart(boundary, file.getName(), "; filename=\"table\"", content, out);
                }
            }
            out.write(("--" + boundary + "--\r\n").getBytes(UTF_8));
        });
    }

    private static void writePart(
            String boundary, String name, String attributes, InputStream content, OutputStream out) throws IOException {
        String plainName = name.replaceAll("[\"\\\\\\p{Cntrl}]", "_");
        out.write(("--" + boundary + "\r\nContent-Disposition: form-data; name=\"" + plainName + "\"" + attributes
                        + "\r\n\r\n")
                .getBytes(UTF_8));
        content.transferTo(out);
        out.write("\r\n".getBytes(UTF_8));
    }
}
