package io.shardgate.local.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ErrorKind;
import io.shardgate.error.ShardgateException;
import io.shardgate.protocol.HttpStatuses;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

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

    @Option(
            names = "--ca-certificate",
            paramLabel = "FILE",
            defaultValue = "${env:SHARDGATE_CA_CERTIFICATE:-}",
            description =
                    "The authorities to trust for https, in PEM (default: $SHARDGATE_CA_CERTIFICATE, or else Java's).")
    private String caCertificate = "";

    @Option(names = "--database", paramLabel = "NAME", description = "The database of tables that name none.")
    private String database = "default";

    @Option(names = "--set", paramLabel = "SETTING=VALUE", description = "A setting. May be repeated.")
    private Map<String, String> settings = new LinkedHashMap<>();

    private @Nullable HttpClient client;
    private volatile boolean hasAnswered;

    String url() {
        return url;
    }

    String database() {
        return database;
    }

    Map<String, String> settings() {
        return settings;
    }

    /** Whether the server has answered any request, if only with an error. */
    boolean hasAnswered() {
        return hasAnswered;
    }

    /** A request whose parameters come after the settings, and so replace them. */
    HttpRequest.Builder request(Map<String, String> parameters) {
        Map<String, String> all = new LinkedHashMap<>(settings);
        all.put("database", database);
        all.putAll(parameters);
        return request("/", all);
    }

    HttpRequest.Builder request(String route, Map<String, String> parameters) {
        String query = parameters.entrySet().stream()
                .map(each -> URLEncoder.encode(each.getKey(), UTF_8) + "=" + URLEncoder.encode(each.getValue(), UTF_8))
                .collect(joining("&"));
        HttpRequest.Builder request;
        try {
            request = HttpRequest.newBuilder(URI.create(url.replaceFirst("/$", "") + route + "?" + query));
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

    /** As {@link #call(HttpRequest)}, for a request without a body. */
    InputStream call(String method, String route, Map<String, String> parameters) {
        return call(request(route, parameters)
                .method(method, HttpRequest.BodyPublishers.noBody())
                .build());
    }

    /** Returns the body of a successful response. If that is cut off, it fails as the network does and not as a disk. */
    InputStream call(HttpRequest request) {
        return new FilterInputStream(send(request).body()) {
            @Override
            public int read(byte[] buffer, int offset, int length) {
                try {
                    return super.read(buffer, offset, length);
                } catch (IOException lost) {
                    throw ErrorCode.NETWORK_ERROR.exception("The answer from " + url + " was cut off: " + lost, lost);
                }
            }
        };
    }

    /** Returns a successful response, and throws any other as the server's error. */
    HttpResponse<InputStream> send(HttpRequest request) {
        try {
            HttpResponse<InputStream> response = client().send(request, HttpResponse.BodyHandlers.ofInputStream());
            hasAnswered = true;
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
            Matcher exception = EXCEPTION.matcher(messageIn(body.readNBytes(MAX_ERROR_BYTES), response));
            String code = response.headers().firstValue(CODE_HEADER).orElse("");
            if (exception.matches() && code.matches("\\d{1,9}")) {
                ShardgateException refusal = ErrorCode.of(Integer.parseInt(code))
                        .exception(exception.group(1))
                        .withDetail(CODE, code)
                        .withKind(HttpStatuses.kindOf(response.statusCode()));
                String seconds = response.headers().firstValue("Retry-After").orElse("");
                return refusal.kind() == ErrorKind.THROTTLED && seconds.matches("\\d{1,9}")
                        ? refusal.withRetryAfter(Long.parseLong(seconds))
                        : refusal;
            }
            ErrorCode guess =
                    PROXY_OUTAGES.contains(response.statusCode()) ? ErrorCode.NETWORK_ERROR : ErrorCode.BAD_ARGUMENTS;
            return guess.exception(
                    url + " answered with status " + response.statusCode() + ", and not as a gateway does");
        }
    }

    /** The REST routes answer with an RFC 9457 problem, and the others with ClickHouse's text. */
    private static String messageIn(byte[] body, HttpResponse<?> response) {
        boolean isProblem =
                response.headers().firstValue("Content-Type").orElse("").startsWith("application/problem+json");
        try {
            return isProblem ? JsonMapper.shared().readTree(body).path("detail").asString("") : new String(body, UTF_8);
        } catch (JacksonException cutOff) {
            return new String(body, UTF_8);
        }
    }

    private synchronized HttpClient client() {
        if (client == null) {
            HttpClient.Builder builder =
                    HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(Duration.ofSeconds(10));
            client = (caCertificate.isEmpty() ? builder : builder.sslContext(trusting(Path.of(caCertificate)))).build();
        }
        return client;
    }

    private static SSLContext trusting(Path authorities) {
        try (InputStream in = Files.newInputStream(authorities)) {
            KeyStore trusted = KeyStore.getInstance(KeyStore.getDefaultType());
            trusted.load(null, null);
            for (Certificate each : CertificateFactory.getInstance("X.509").generateCertificates(in)) {
                trusted.setCertificateEntry("authority-" + trusted.size(), each);
            }
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(trusted);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, trust.getTrustManagers(), null);
            return context;
        } catch (IOException | GeneralSecurityException unreadable) {
            throw ErrorCode.BAD_ARGUMENTS.exception(
                    "--ca-certificate " + authorities + " cannot be read: " + unreadable, unreadable);
        }
    }
}
