package io.shardgate.local.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.protocol.HttpStatuses;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say which server to ask, and the requests to it. */
final class ServerConnection {
    /** The detail of a failure that has the server's own number, which {@link ErrorCode} may lack. */
    static final String CODE = "code";

    private static final Pattern EXCEPTION = Pattern.compile(
            "(?:Code: \\d+\\. DB::\\w*Exception: )?(.*?)(?: \\([A-Z_0-9]+\\))?(?: \\(version [^\\n]*\\))?\\s*",
            Pattern.DOTALL);
    private static final String CODE_HEADER = "X-ClickHouse-Exception-Code";
    private static final int MAX_ERROR_BYTES = 16 << 10;
    private static final Set<Integer> PROXY_OUTAGES = Set.of(429, 502, 503, 504);

    @Option(
            names = "--url",
            paramLabel = "URL",
            defaultValue = "${env:SHARDGATE_URL:-http://127.0.0.1:8123}",
            description = "The gateway (default: $SHARDGATE_URL, or else http://127.0.0.1:8123).")
    private String url = "";

    @Option(
            names = "--user",
            paramLabel = "NAME",
            defaultValue = "${env:SHARDGATE_USER:-}",
            description = "The user (default: $SHARDGATE_USER). The password is read from $SHARDGATE_PASSWORD.")
    private String user = "";

    @Option(names = "--database", paramLabel = "NAME", description = "The database of tables that name none.")
    private String database = "default";

    @Option(names = "--set", paramLabel = "SETTING=VALUE", description = "A setting. May be repeated.")
    private Map<String, String> settings = new LinkedHashMap<>();

    private @Nullable HttpClient client;

    String url() {
        return url;
    }

    String database() {
        return database;
    }

    Map<String, String> settings() {
        return settings;
    }

    /** A request whose parameters come after the settings, and so replace them. */
    HttpRequest.Builder request(Map<String, String> parameters) {
        Map<String, String> all = new LinkedHashMap<>(settings);
        all.put("database", database);
        all.putAll(parameters);
        String query = all.entrySet().stream()
                .map(each -> URLEncoder.encode(each.getKey(), UTF_8) + "=" + URLEncoder.encode(each.getValue(), UTF_8))
                .collect(joining("&"));
        HttpRequest.Builder request;
        try {
            request = HttpRequest.newBuilder(URI.create(url + (url.endsWith("/") ? "?" : "/?") + query));
        } catch (IllegalArgumentException malformed) {
            throw ErrorCode.BAD_ARGUMENTS.exception(
                    "--url must look like http://host:8123, and '" + url + "' does not", malformed);
        }
        if (!user.isEmpty()) {
            String credentials = user + ":" + requireNonNullElse(System.getenv("SHARDGATE_PASSWORD"), "");
            request.header("Authorization", "Basic " + Base64.getEncoder().encodeToString(credentials.getBytes(UTF_8)));
        }
        return request;
    }

    /** Returns a successful response, and throws any other as the server's error. */
    HttpResponse<InputStream> send(HttpRequest request) {
        try {
            HttpResponse<InputStream> response = client().send(request, HttpResponse.BodyHandlers.ofInputStream());
            if (response.statusCode() != 200
                    || response.headers().firstValue(CODE_HEADER).isPresent()) {
                throw refusal(response);
            }
            return response;
        } catch (ConnectException refused) {
            throw ErrorCode.NETWORK_ERROR.exception(
                    "Nothing answers at " + url + ". Start a cluster with ./shardgate up, or give --url", refused);
        } catch (IOException lost) {
            throw ErrorCode.NETWORK_ERROR.exception("No answer came from " + url + ": " + lost, lost);
        } catch (InterruptedException interrupt) {
            throw Deadline.interrupted(interrupt);
        }
    }

    private ShardgateException refusal(HttpResponse<InputStream> response) throws IOException {
        try (InputStream body = response.body()) {
            Matcher exception = EXCEPTION.matcher(new String(body.readNBytes(MAX_ERROR_BYTES), UTF_8));
            String code = response.headers().firstValue(CODE_HEADER).orElse("");
            if (exception.matches() && code.matches("\\d{1,9}")) {
                return ErrorCode.of(Integer.parseInt(code))
                        .exception(exception.group(1))
                        .withDetail(CODE, code)
                        .withKind(HttpStatuses.kindOf(response.statusCode()));
            }
            ErrorCode guess =
                    PROXY_OUTAGES.contains(response.statusCode()) ? ErrorCode.NETWORK_ERROR : ErrorCode.BAD_ARGUMENTS;
            return guess.exception(
                    url + " answered with status " + response.statusCode() + ", and not as a gateway does");
        }
    }

    private HttpClient client() {
        if (client == null) {
            client = HttpClient.newBuilder()
                    .version(HttpClient.Version.HTTP_1_1)
                    .connectTimeout(Duration.ofSeconds(10))
                    .build();
        }
        return client;
    }
}
