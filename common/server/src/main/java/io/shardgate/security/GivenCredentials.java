package io.shardgate.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.auth.Credentials;
import io.shardgate.error.ErrorCode;
import io.shardgate.http.HeaderText;
import io.shardgate.http.QueryString;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Base64;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;

/** Finds credentials in the forms that ClickHouse's clients send. */
final class GivenCredentials {
    private static final String BASIC = "Basic ";
    private static final String DEFAULT_USER = "default";

    private GivenCredentials() {}

    static Optional<Credentials> of(HttpServletRequest request) {
        return of(HeaderText.textOf(request, "X-ClickHouse-User"), HeaderText.textOf(request, "X-ClickHouse-Key"))
                .or(() -> Optional.ofNullable(request.getHeader(HttpHeaders.AUTHORIZATION))
                        .map(GivenCredentials::ofBasic))
                .or(() -> {
                    Map<String, String> parameters = QueryString.of(request);
                    return of(parameters.get("user"), parameters.get("password"));
                });
    }

    private static Optional<Credentials> of(@Nullable String name, @Nullable String password) {
        return name == null && password == null
                ? Optional.empty()
                : Optional.of(new Credentials(
                        Objects.requireNonNullElse(name, DEFAULT_USER), Objects.requireNonNullElse(password, "")));
    }

    private static Credentials ofBasic(String authorization) {
        String pair = authorization.regionMatches(true, 0, BASIC, 0, BASIC.length())
                ? decode(authorization.substring(BASIC.length()).strip())
                : "";
        int colon = pair.indexOf(':');
        if (colon < 0) {
            throw ErrorCode.AUTHENTICATION_FAILED.exception(
                    "Authorization must be Basic, with name:password in Base64");
        }
        return new Credentials(pair.substring(0, colon), pair.substring(colon + 1));
    }

    private static String decode(String base64) {
        try {
            return new String(Base64.getDecoder().decode(base64), UTF_8);
        } catch (IllegalArgumentException malformed) {
            return "";
        }
    }
}
